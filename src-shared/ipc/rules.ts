import { z } from 'zod';
import type { LearningOverview, RuleDetail } from '../learning.ts';
import { agentId, command, identifier } from './command.ts';

export const rulesCommands = {
  'rules.overview': command({ agentId }).returns<LearningOverview>(),
  'rules.detail': command({ agentId, ruleId: identifier }).returns<RuleDetail>(),
  'rules.switchRule': command({ agentId, ruleId: identifier, on: z.boolean() }).returns(),
  'rules.switchLearning': command({ agentId, on: z.boolean() }).returns(),
};
