import type { JsonObject } from '../json.ts';

export type LearningEntryType =
  | 'notice'
  | 'recovery'
  | 'skip'
  | 'health'
  | 'repair_finished'
  | 'repair_failed'
  | 'rule_add'
  | 'rule_promote'
  | 'rule_retest'
  | 'rule_retire'
  | 'rule_switch'
  | 'evalset_capture'
  | 'regression';

export interface LearningEvents {
  'learning.entry': { type: LearningEntryType; summary: string; detail?: JsonObject };
}
