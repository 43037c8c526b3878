import { Failure, InputError } from '../../src-shared/failure.ts';
import type { AnyControl, ControlCall } from '../runtime/control.ts';
import { refuse } from './decision.ts';

/**
 * Lets `limit` calls through, failed ones included. The count covers a run with its sub-agents and
 * survives a restart; one instance in several slots is one budget. Around whole runs, which have no
 * run above them to count in, it counts all the runs that this instance has seen.
 */
export function maxCalls(limit: number, message?: string): AnyControl {
  if (!Number.isInteger(limit) || limit < 0) {
    throw new InputError('bad_limit', `maxCalls needs a whole number of 0 or more, not ${limit}.`);
  }
  let wholeRuns = 0;
  const count = (call: ControlCall, add: number): number =>
    call.boundary === 'run' && !call.run.parent ? (wholeRuns += add) : call.run.tally(control, add);

  const control: AnyControl = {
    name: 'maxCalls',
    async wrap(call, next) {
      if (count(call, 0) >= limit) {
        throw refuse(
          call,
          control.name,
          'max_calls',
          message ?? `The limit of ${limit} calls is used up.`,
        );
      }
      count(call, 1);
      const { run } = call;
      if (call.boundary === 'model') {
        const left = (): number => limit - run.tally(control, 0);
        run.announceLimit(control, { unit: 'calls', total: limit, left });
      }
      try {
        return await next(call);
      } catch (error) {
        // Held for the owner, it will come round again as the same call.
        if (error instanceof Failure && error.kind === 'needs-owner') count(call, -1);
        throw error;
      }
    },
  };
  return control;
}
