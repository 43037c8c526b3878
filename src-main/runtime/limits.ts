import { callsNearlyOut, timeNearlyOut } from './prompts/limits.ts';

/** Something that will end a run when it is used up. Calls are model calls. */
export interface Limit {
  unit: 'calls' | 'ms';
  total: number;
  left(): number;
}

const SHARE_OF_TIME = 0.2;
const SHARE_OF_CALLS = 0.1;
/** Enough to write a file, hand it in and mend one refusal. */
const FEWEST_CALLS = 3;
const MOST_CALLS = 10;

function isNearlyOut({ unit, total, left }: Limit): boolean {
  if (unit === 'ms') return left() <= total * SHARE_OF_TIME;
  const calls = Math.min(MOST_CALLS, Math.max(FEWEST_CALLS, total * SHARE_OF_CALLS));
  return left() <= calls && left() < total;
}

/** What the model should hear now, by a key under which it is said only once in a wake. */
export function limitWarnings(limits: readonly Limit[]): Map<string, string> {
  const least = (unit: Limit['unit']): number =>
    Math.min(...limits.filter((it) => it.unit === unit && isNearlyOut(it)).map((it) => it.left()));
  const [calls, ms] = [least('calls'), least('ms')];
  const warnings = new Map<string, string>();
  if (calls > 0 && calls < Infinity)
    warnings.set(calls === 1 ? 'last-call' : 'calls', callsNearlyOut(calls));
  if (ms < Infinity) warnings.set('time', timeNearlyOut(ms));
  return warnings;
}
