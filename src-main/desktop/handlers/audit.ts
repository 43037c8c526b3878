import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { InputError } from '../../../src-shared/failure.ts';
import type { auditCommands } from '../../../src-shared/ipc/audit.ts';
import type { JobOptions } from '../../host/audit.ts';
import type { TraceViewer } from '../../host/trace-viewer.ts';
import type { Desktop, Handlers } from '../desktop.ts';

const JSON_LINES = { name: 'JSON Lines', extensions: ['jsonl', 'ndjson', 'json'] };
const ANY_FILE = { name: 'All files', extensions: ['*'] };

const audit = (): Promise<typeof import('../../host/audit.ts')> => import('../../host/audit.ts');
const record = (): Promise<typeof import('../../host/record-standing.ts')> =>
  import('../../host/record-standing.ts');
const rehearsals = (): Promise<typeof import('../../host/rehearsal.ts')> =>
  import('../../host/rehearsal.ts');

/** The window shows one trace at a time, and knows it only by this id. */
let openTrace: { id: string; viewer: TraceViewer } | undefined;

function viewerOf(traceId: string): TraceViewer {
  if (openTrace?.id === traceId) return openTrace.viewer;
  throw new InputError('unknown_trace', 'That trace is no longer open. Open it again.');
}

function asJob<Result>(
  { jobs }: Desktop,
  jobId: string,
  label: string,
  work: (job: JobOptions) => Promise<Result>,
): Promise<Result> {
  return jobs.run(jobId, ({ signal, report }) => {
    report({ label });
    return work({ signal, onProgress: (progress) => report({ label, ...progress }) });
  });
}

async function chooseFile(
  { dialogs }: Desktop,
  title: string,
  filter = JSON_LINES,
): Promise<string | undefined> {
  return (await dialogs.open({ title, properties: ['openFile'], filters: [filter, ANY_FILE] }))[0];
}

function chooseTarget(
  { dialogs }: Desktop,
  title: string,
  defaultPath: string,
): Promise<string | null> {
  const extension = defaultPath.slice(defaultPath.lastIndexOf('.') + 1);
  return dialogs.save({
    title,
    defaultPath,
    filters: [{ name: extension.toUpperCase(), extensions: [extension] }],
  });
}

export const auditHandlers: Handlers<typeof auditCommands> = {
  'audit.verify': ({ agentId, jobId }, desktop) =>
    asJob(desktop, jobId, 'Checking every hash…', async (job) =>
      (await audit()).verifyAgent(await desktop.harness.agent(agentId), job),
    ),

  async 'audit.verifyFile'({ jobId }, desktop) {
    const path = await chooseFile(desktop, 'Check an exported deal');
    if (!path) return null;
    const verification = await asJob(desktop, jobId, 'Checking every hash…', async (job) =>
      (await audit()).verifyExport(path, job),
    );
    return { name: basename(path), verification };
  },

  'audit.previewDeal': async ({ agentId, ...choice }, { harness }) =>
    (await audit()).previewDeal(await harness.agent(agentId), choice),

  async 'audit.exportDeal'({ agentId, jobId, ...choice }, desktop) {
    const { dealFileName, exportDeal } = await audit();
    const agent = await desktop.harness.agent(agentId);
    const path = await chooseTarget(desktop, 'Export the deal', dealFileName(choice));
    if (!path) return null;
    return asJob(desktop, jobId, 'Writing and checking the export…', (job) =>
      exportDeal(agent, choice, path, job),
    );
  },

  async 'audit.exportCsv'({ agentId, table }, desktop) {
    const path = await chooseTarget(desktop, `Export ${table}`, `${table}.csv`);
    if (path) await (await audit()).exportTable(await desktop.harness.agent(agentId), table, path);
    return path;
  },

  async 'audit.exportTrace'({ agentId, runId }, desktop) {
    const path = await chooseTarget(
      desktop,
      'Export the run as a trace',
      `run-${runId.replace(/\W/g, '').slice(0, 8)}.jsonl`,
    );
    if (path) await (await audit()).exportTrace(await desktop.harness.agent(agentId), runId, path);
    return path;
  },

  'audit.replaySteps': async ({ agentId, runId }, { harness }) =>
    (await audit()).replaySteps(await harness.agent(agentId), runId),

  'audit.evaluate': ({ agentId, days, jobId }, desktop) =>
    asJob(desktop, jobId, 'Going through the record…', async (job) =>
      (await audit()).evaluateAgent(await desktop.harness.agent(agentId), { days }, job),
    ),

  async 'trace.open'({ jobId }, desktop) {
    const path = await chooseFile(desktop, 'Open a trace');
    if (!path) return null;
    const { TraceViewer } = await import('../../host/trace-viewer.ts');
    const viewer = await asJob(desktop, jobId, 'Reading the trace…', (job) =>
      TraceViewer.open(path, job),
    );
    await openTrace?.viewer.close();
    openTrace = { id: randomUUID(), viewer };
    return { id: openTrace.id, name: viewer.name, ...viewer.report };
  },
  'trace.page': ({ traceId, query }) => viewerOf(traceId).page(query),
  'trace.detail': ({ traceId, seq }) => viewerOf(traceId).detail(seq),

  'rehearsal.estimate': async ({ agentIds, wants }, { harness }) =>
    (await rehearsals()).estimateRehearsal(
      await Promise.all(agentIds.map((id) => harness.agent(id))),
      wants,
    ),

  'rehearsal.run': ({ agentIds, wants, jobId }, { harness, jobs }) =>
    jobs.run(jobId, async ({ signal, report }) => {
      const agents = await Promise.all(agentIds.map((id) => harness.agent(id)));
      return (await rehearsals()).rehearse(agents, { wants, signal, onProgress: report });
    }),

  'record.sources': async (_args, { harness }) => (await record()).recordSources(harness),

  'record.view': ({ source, jobId }, desktop) =>
    asJob(desktop, jobId, 'Fetching and scoring the record…', async (job) =>
      (await record()).viewRecord(desktop.harness, source, job),
    ),

  async 'record.openFile'({ jobId }, desktop) {
    const path = await chooseFile(desktop, 'Open published rows', {
      name: 'deals.csv or receipts.jsonl',
      extensions: ['csv', 'jsonl'],
    });
    if (!path) return null;
    const view = await asJob(desktop, jobId, 'Scoring the rows…', async (job) =>
      (await record()).viewRecordFile(desktop.harness, path, job),
    );
    return { name: basename(path), view };
  },

  'record.checkReceipt': async ({ agentId, want, round }, { harness }) =>
    (await record()).checkReceipt(await harness.agent(agentId), want, round),
};
