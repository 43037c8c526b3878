import { basename } from 'node:path';
import type { auditCommands } from '../../../src-shared/ipc/audit.ts';
import { ANY_FILE, type FileType } from '../client-files.ts';
import type { Handlers } from '../handler.ts';

const JSON_LINES = [{ name: 'JSON Lines', extensions: ['jsonl', 'ndjson', 'json'] }, ANY_FILE];

const audit = (): Promise<typeof import('../../audit/audit.ts')> => import('../../audit/audit.ts');

function fileNamed(
  name: string,
  title: string,
): { name: string; title: string; types: FileType[] } {
  const extension = name.slice(name.lastIndexOf('.') + 1);
  return { name, title, types: [{ name: extension.toUpperCase(), extensions: [extension] }] };
}

export const auditHandlers: Handlers<typeof auditCommands> = {
  'audit.verify': ({ agentId, jobId }, { harness, client }) =>
    client.jobs.runAs(jobId, 'Checking every hash…', async (job) =>
      (await audit()).verifyAgent(await harness.agent(agentId), job),
    ),

  async 'audit.verifyFile'({ jobId }, { client }) {
    const title = 'Check an exported deal';
    const [path] = await client.files.pick({ title, what: 'file', types: JSON_LINES });
    if (!path) return null;
    const verification = await client.jobs.runAs(jobId, 'Checking every hash…', async (job) =>
      (await audit()).verifyExport(path, job),
    );
    return { name: basename(path), verification };
  },

  'audit.previewDeal': async ({ agentId, ...choice }, { harness }) =>
    (await audit()).previewDeal(await harness.agent(agentId), choice),

  async 'audit.exportDeal'({ agentId, jobId, ...choice }, { harness, client }) {
    const { dealExportPaths, dealFileName, exportDeal } = await audit();
    const agent = await harness.agent(agentId);
    const written = (path: string): string[] => Object.values(dealExportPaths(path));
    return client.files.save(
      { ...fileNamed(dealFileName(choice), 'Export the deal'), written },
      (path) =>
        client.jobs.runAs(jobId, 'Writing and checking the export…', (job) =>
          exportDeal(agent, choice, path, job),
        ),
    );
  },

  'audit.exportCsv': ({ agentId, table }, { harness, client }) =>
    client.files.save(fileNamed(`${table}.csv`, `Export ${table}`), async (path) => {
      await (await audit()).exportTable(await harness.agent(agentId), table, path);
      return path;
    }),

  'audit.exportTrace'({ agentId, runId }, { harness, client }) {
    const name = `run-${runId.replace(/\W/g, '').slice(0, 8)}.jsonl`;
    return client.files.save(fileNamed(name, 'Export the run as a trace'), async (path) => {
      await (await audit()).exportTrace(await harness.agent(agentId), runId, path);
      return path;
    });
  },

  'audit.replaySteps': async ({ agentId, runId }, { harness }) =>
    (await audit()).replaySteps(await harness.agent(agentId), runId),

  'audit.evaluate': ({ agentId, days, jobId }, { harness, client }) =>
    client.jobs.runAs(jobId, 'Going through the record…', async (job) =>
      (await audit()).evaluateAgent(await harness.agent(agentId), { days }, job),
    ),

  async 'trace.open'({ jobId }, { client }) {
    const [path] = await client.files.pick({
      title: 'Open a trace',
      what: 'file',
      types: JSON_LINES,
    });
    if (!path) return null;
    const { TraceViewer } = await import('../../audit/trace-viewer.ts');
    const viewer = await client.jobs.runAs(jobId, 'Reading the trace…', (job) =>
      TraceViewer.open(path, job),
    );
    return { id: await client.keepTrace(viewer), name: viewer.name, ...viewer.report };
  },
  'trace.page': ({ traceId, query }, { client }) => client.trace(traceId).page(query),
  'trace.detail': ({ traceId, seq }, { client }) => client.trace(traceId).detail(seq),
};
