import type { JsonObject } from '../json.ts';

export interface LearningEvents {
  'learning.entry': { type: string; summary: string; detail?: JsonObject };
}
