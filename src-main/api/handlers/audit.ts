import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { InputError } from '../../../src-shared/failure.ts';
import type { auditCommands } from '../../../src-shared/ipc/audit.ts';
import type { TraceViewer } from '../../audit/trace-viewer.ts';
import type { Desktop, Handlers } from '../../desktop/desktop.ts';

const JSON_LINES = { name: 'JSON Lines', extensions: ['jsonl', 'ndjson', 'json'] };

const audit = (): Promise<typeof import('../../audit/audit.ts')> => import('../../audit/audit.ts');

/** The window shows one trace at a time, and knows it only by this id. */
let openTrace: { id: string; viewer: TraceViewer } | undefined;

function viewerOf(traceId: string): TraceViewer {
  if (openTrace?.id === traceId) return openTrace.viewer;
  throw new InputError('unknown_trace', 'That trace is no longer open. Open it again.');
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
    desktop.jobs.runAs(jobId, 'Checking every hash…', async (job) =>
      (await audit()).verifyAgent(await desktop.harness.agent(agentId), job),
    ),

  async 'audit.verifyFile'({ jobId }, desktop) {
    const path = await desktop.dialogs.openOne('Check an exported deal', JSON_LINES);
    if (!path) return null;
    const verification = await desktop.jobs.runAs(jobId, 'Checking every hash…', async (job) =>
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
    return desktop.jobs.runAs(jobId, 'Writing and checking the export…', (job) =>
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
    desktop.jobs.runAs(jobId, 'Going through the record…', async (job) =>
      (await audit()).evaluateAgent(await desktop.harness.agent(agentId), { days }, job),
    ),

  async 'trace.open'({ jobId }, desktop) {
    const path = await desktop.dialogs.openOne('Open a trace', JSON_LINES);
    if (!path) return null;
    const { TraceViewer } = await import('../../audit/trace-viewer.ts');
    const viewer = await desktop.jobs.runAs(jobId, 'Reading the trace…', (job) =>
      TraceViewer.open(path, job),
    );
    await openTrace?.viewer.close();
    openTrace = { id: randomUUID(), viewer };
    return { id: openTrace.id, name: viewer.name, ...viewer.report };
  },
  'trace.page': ({ traceId, query }) => viewerOf(traceId).page(query),
  'trace.detail': ({ traceId, seq }) => viewerOf(traceId).detail(seq),
};
