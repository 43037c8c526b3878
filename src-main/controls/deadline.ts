import { InputError } from '../../src-shared/failure.ts';
import type { Clock } from '../system/clock.ts';

/** A tick that comes later than this was slept through. */
const LONGEST_STALL_MS = 2000;

export function checkedSeconds(control: string, seconds: number): number {
  if (seconds > 0) return seconds;
  throw new InputError(
    'bad_limit',
    `${control} needs a number of seconds above 0, not ${seconds}.`,
  );
}

/** Resolves once `seconds` have passed with the machine awake and `counts()` true. */
export async function awakeFor(
  clock: Clock,
  seconds: number,
  signal: AbortSignal,
  counts = (): boolean => true,
  onTick?: (leftMs: number) => void,
): Promise<void> {
  let leftMs = seconds * 1000;
  const tickMs = Math.min(1000, Math.max(5, leftMs / 20));
  while (leftMs > 0) {
    const stepMs = Math.min(tickMs, leftMs);
    const before = clock.now();
    await clock.sleep(stepMs, signal);
    const passedMs = clock.now() - before;
    if (counts())
      leftMs -= passedMs > stepMs + LONGEST_STALL_MS ? stepMs : Math.max(stepMs, passedMs);
    onTick?.(leftMs);
  }
}
