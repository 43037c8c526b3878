import { basename } from 'node:path';
import type { recordCommands } from '../../../src-shared/ipc/record.ts';
import { ANY_FILE } from '../client-files.ts';
import type { Handlers } from '../handler.ts';

const record = (): Promise<typeof import('../record-standing.ts')> =>
  import('../record-standing.ts');

export const recordHandlers: Handlers<typeof recordCommands> = {
  'record.sources': async (_args, { harness }) => (await record()).recordSources(harness),

  'record.view': ({ source, jobId }, { harness, client }) =>
    client.jobs.runAs(jobId, 'Fetching and scoring the record…', async (job) =>
      (await record()).viewRecord(harness, source, job),
    ),

  async 'record.openFile'({ jobId }, { harness, client }) {
    const types = [{ name: 'deals.csv or receipts.jsonl', extensions: ['csv', 'jsonl'] }, ANY_FILE];
    const [path] = await client.files.pick({ title: 'Open published rows', what: 'file', types });
    if (!path) return null;
    const view = await client.jobs.runAs(jobId, 'Scoring the rows…', async (job) =>
      (await record()).viewRecordFile(harness, path, job),
    );
    return { name: basename(path), view };
  },

  'record.checkReceipt': async ({ agentId, want, round }, { harness }) =>
    (await record()).checkReceipt(await harness.agent(agentId), want, round),
};
