import type { overviewCommands } from '../../../src-shared/ipc/overview.ts';
import { readOverview } from '../overview.ts';
import type { Handlers } from '../handler.ts';

export const overviewHandlers: Handlers<typeof overviewCommands> = {
  'overview.get': async ({ agentId }, { harness, api }) =>
    readOverview(await harness.agent(agentId), api.deals),

  async 'overview.setSwitches'({ agentId, ...change }, { harness }) {
    (await harness.agent(agentId)).market.setSwitches(change);
  },

  async 'goals.run'({ agentId, goal }, { harness }) {
    const agent = await harness.agent(agentId);
    agent.start();
    return agent.goals.start(goal);
  },

  'goals.cancel': async ({ agentId, runId }, { harness }) =>
    (await harness.agent(agentId)).goals.cancel(runId),
  'goals.wake': async ({ agentId, runId }, { harness }) =>
    (await harness.agent(agentId)).goals.wake(runId),
};
