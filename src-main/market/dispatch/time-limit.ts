import { Failure } from '../../../src-shared/failure.ts';
import type { RunControl } from '../../runtime/control.ts';

const TICK_MS = 1000;

/** Counts ticks, so that neither a sleeping machine nor a wait for the owner uses up the time. */
export function timeLimit(limitMs: number): RunControl {
  const control: RunControl = {
    name: 'time-limit',
    async wrap(call, next) {
      const overrun = new AbortController();
      const tickMs = Math.min(TICK_MS, limitMs);
      let usedMs = 0;
      call.run.announceLimit(control, { unit: 'ms', total: limitMs, left: () => limitMs - usedMs });
      const timer = setInterval(() => {
        if (!call.run.isOffTheClock()) usedMs += tickMs;
        if (usedMs >= limitMs)
          overrun.abort(new Failure('attempt', 'time_limit', 'The agent ran out of time.'));
      }, tickMs);
      try {
        return await next({ ...call, signal: AbortSignal.any([call.signal, overrun.signal]) });
      } catch (error) {
        throw overrun.signal.aborted ? overrun.signal.reason : error;
      } finally {
        clearInterval(timer);
      }
    },
  };
  return control;
}
