import type { JsonObject } from '../../../../src-shared/json.ts';
import type { State } from '../../../runtime/storage.ts';
import { remainingMs, type Wait } from '../../../system/wait.ts';

/** Released versions stored no start. */
type Rest = Pick<Wait, 'until'> & Partial<Wait>;

export function lasts(rest: Rest, now: number): boolean {
  return remainingMs({ from: -Infinity, ...rest }, now) > 0;
}

/** What the harness keeps about a step between tries and across restarts. */
export interface StepMemory {
  step: string;
  /** Fingerprints of the words sent and the bodies refused since the outside input was `since`. */
  sent?: { since: string; said: string[]; refused: string[] };
  /** Cards that the bench dropped from the last hand-in. */
  cardsDropped?: JsonObject;
  /** The agent asked the person something, and leaves the step until they move or time is up. */
  resting?: { since: string } & Rest;
  /** Messages that the bench still listed as owed after a reply had named them. */
  left?: { ids: unknown[] } & Rest;
}

const keyOf = (deal: string): string => `attention.step:${deal}`;

/** One memory a deal: that of an earlier step is forgotten. */
export function recall(state: State, at: { deal: string; step: string }): StepMemory {
  const kept = state.get<StepMemory>(keyOf(at.deal));
  return kept?.step === at.step ? kept : { step: at.step };
}

export function remember(
  state: State,
  at: { deal: string; step: string },
  change: Partial<StepMemory>,
): void {
  state.set(keyOf(at.deal), { ...recall(state, at), ...change });
}
