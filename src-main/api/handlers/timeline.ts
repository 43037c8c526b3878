import type { timelineCommands } from '../../../src-shared/ipc/timeline.ts';
import type { Handlers } from '../handler.ts';
import { operatorStatus } from '../operator-status.ts';

export const timelineHandlers: Handlers<typeof timelineCommands> = {
  'timeline.page': async ({ agentId, query }, { harness }) =>
    (await harness.agent(agentId)).timeline.page(query),
  'timeline.detail': async ({ agentId, seq, brief }, { harness }) =>
    (await harness.agent(agentId)).timeline.detail(seq, { brief }),

  'operator.status': async ({ agentId, ...query }, { harness }) =>
    operatorStatus(await harness.agent(agentId), query),

  async 'operator.message'({ agentId, runId, message }, { harness }) {
    return (await (await harness.agent(agentId)).operator.message(runId, message)).seq;
  },
};
