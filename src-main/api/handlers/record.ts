import { basename } from 'node:path';
import type { recordCommands } from '../../../src-shared/ipc/record.ts';
import type { Handlers } from '../../desktop/desktop.ts';

const record = (): Promise<typeof import('../record-standing.ts')> =>
  import('../record-standing.ts');

export const recordHandlers: Handlers<typeof recordCommands> = {
  'record.sources': async (_args, { harness }) => (await record()).recordSources(harness),

  'record.view': ({ source, jobId }, desktop) =>
    desktop.jobs.runAs(jobId, 'Fetching and scoring the record…', async (job) =>
      (await record()).viewRecord(desktop.harness, source, job),
    ),

  async 'record.openFile'({ jobId }, desktop) {
    const path = await desktop.dialogs.openOne('Open published rows', {
      name: 'deals.csv or receipts.jsonl',
      extensions: ['csv', 'jsonl'],
    });
    if (!path) return null;
    const view = await desktop.jobs.runAs(jobId, 'Scoring the rows…', async (job) =>
      (await record()).viewRecordFile(desktop.harness, path, job),
    );
    return { name: basename(path), view };
  },

  'record.checkReceipt': async ({ agentId, want, round }, { harness }) =>
    (await record()).checkReceipt(await harness.agent(agentId), want, round),
};
