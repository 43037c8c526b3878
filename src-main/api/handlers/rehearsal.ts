import type { rehearsalCommands } from '../../../src-shared/ipc/rehearsal.ts';
import type { Handlers } from '../handler.ts';

const rehearsals = (): Promise<typeof import('../../rehearsal/index.ts')> =>
  import('../../rehearsal/index.ts');

export const rehearsalHandlers: Handlers<typeof rehearsalCommands> = {
  'rehearsal.estimate': async ({ agentIds, wants }, { harness }) =>
    (await rehearsals()).estimateRehearsal(
      await Promise.all(agentIds.map((id) => harness.agent(id))),
      wants,
    ),

  'rehearsal.start': ({ agentIds, wants }, { api }) => void api.rehearsals.start(agentIds, wants),
  'rehearsal.status': (_args, { api }) => api.rehearsals.status(),
  'rehearsal.cancel': (_args, { api }) => api.rehearsals.cancel(),

  'rehearsal.run': ({ agentIds, wants, jobId }, { api, client }) =>
    client.jobs.run(jobId, ({ signal, report }) => {
      const result = api.rehearsals.start(agentIds, wants, report);
      const cancel = (): void => void api.rehearsals.cancel();
      signal.addEventListener('abort', cancel);
      return result.finally(() => signal.removeEventListener('abort', cancel));
    }),
};
