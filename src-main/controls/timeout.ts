import type { AnyControl } from '../runtime/control.ts';
import { awakeFor, checkedSeconds } from './deadline.ts';
import { Refusal, refuse } from './decision.ts';

/** Cancels the call after `seconds`. Waiting for a person and a sleeping machine do not count. */
export function timeout(seconds: number): AnyControl {
  const reason = `Stopped at the time limit of ${checkedSeconds('timeout', seconds)} s.`;
  return {
    name: 'timeout',
    async wrap(call, next) {
      const finished = new AbortController();
      const expired = new AbortController();
      const total = seconds * 1000;
      let leftMs = total;
      if (call.boundary === 'run')
        call.run.announceLimit(finished, { unit: 'ms', total, left: () => leftMs });
      const counts = (): boolean => !call.run.isOffTheClock();
      awakeFor(call.run.clock, seconds, finished.signal, counts, (ms) => (leftMs = ms)).then(
        () => expired.abort(new Refusal('timeout', reason)),
        () => undefined,
      );
      try {
        return await next({ ...call, signal: AbortSignal.any([call.signal, expired.signal]) });
      } catch (error) {
        throw expired.signal.aborted && !call.signal.aborted
          ? refuse(call, 'timeout', 'timeout', reason)
          : error;
      } finally {
        finished.abort();
      }
    },
  };
}
