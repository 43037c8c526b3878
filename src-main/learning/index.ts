export { spendOf } from './cost.ts';
export { compareCase, whyNotReplayable } from './eval-set.ts';
export {
  evalSet,
  learningJournal,
  learningOverview,
  learnOnce,
  learnWhileOn,
  ledgerOf,
  requireLearning,
  ruleDetail,
  scoreHistory,
  switchLearning,
  switchRule,
  toolsetOf,
  validateRules,
  withRules,
} from './learning.ts';
export { readSignals, type Signals } from './signals.ts';
