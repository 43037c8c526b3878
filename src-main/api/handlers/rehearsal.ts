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

  'rehearsal.run': ({ agentIds, wants, jobId }, { harness, client }) =>
    client.jobs.run(jobId, async ({ signal, report }) => {
      const agents = await Promise.all(agentIds.map((id) => harness.agent(id)));
      return (await rehearsals()).rehearse(agents, { wants, signal, onProgress: report });
    }),
};
