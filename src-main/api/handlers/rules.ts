import type { rulesCommands } from '../../../src-shared/ipc/rules.ts';
import type { Handlers } from '../handler.ts';

const learning = () => import('../../learning/index.ts');

export const rulesHandlers: Handlers<typeof rulesCommands> = {
  'rules.overview': async ({ agentId }, { harness }) =>
    (await learning()).learningOverview(await harness.agent(agentId)),
  'rules.detail': async ({ agentId, ruleId }, { harness }) =>
    (await learning()).ruleDetail(await harness.agent(agentId), ruleId),
  'rules.switchRule': async ({ agentId, ruleId, on }, { harness }) =>
    (await learning()).switchRule(await harness.agent(agentId), ruleId, on),
  'rules.switchLearning': async ({ agentId, on }, { harness }) =>
    (await learning()).switchLearning(await harness.agent(agentId), on),
};
