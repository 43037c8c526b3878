import type { appCommands } from '../../../src-shared/ipc/app.ts';
import type { Handlers } from '../handler.ts';

export const appHandlers: Handlers<typeof appCommands> = {
  async 'app.setDayCap'({ usd }, { harness, api }) {
    await harness.setAllAgentsCap(usd ?? undefined);
    api.changed('app');
  },

  'app.showHome': (_args, { harness, client }) => client.files.reveal(harness.machine.home),
  'app.cancelJob': ({ jobId }, { client }) => client.jobs.cancel(jobId),
};
