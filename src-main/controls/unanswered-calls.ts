import { codeOf } from '../../src-shared/failure.ts';
import { ModelFault } from '../runtime/metering.ts';
import type { State } from '../runtime/storage.ts';

export interface CallSize {
  usd: number;
  tokens: number;
}

const KEY = 'spend.unanswered';

/** False for a call that never reached the model: offline, rate-limited or signed out. */
export function mayBeBilled(error: unknown, signal: AbortSignal): boolean {
  const timedOut = ['no_reply', 'timeout'].includes(codeOf(error) ?? '');
  return signal.aborted || timedOut || error instanceof ModelFault;
}

/** The guessed size of one day's calls that brought no reply, and so reported no cost. */
export function unansweredOn(state: State, day: number): CallSize {
  const stored = state.get<CallSize & { day: number }>(KEY);
  return stored?.day === day ? stored : { usd: 0, tokens: 0 };
}

export function addUnanswered(state: State, day: number, call: CallSize): void {
  const { usd, tokens } = unansweredOn(state, day);
  state.set(KEY, { day, usd: usd + call.usd, tokens: tokens + Math.round(call.tokens) });
}
