import { unlessAborted } from '../system/abort.ts';
import type { AnyControl } from '../runtime/control.ts';
import type { RunHandle } from '../runtime/run-handle.ts';
import { recordDecision } from './decision.ts';

function isWithin(run: RunHandle | undefined, holder: RunHandle | undefined): boolean {
  return run !== undefined && (run === holder || isWithin(run.parent, holder));
}

/**
 * One call at a time, in order of arrival, among all that share this instance in this process.
 * A call made inside the holder's own call passes, since it would otherwise wait for ever.
 */
export function lock(): AnyControl {
  let queue: Promise<unknown> = Promise.resolve();
  let holder: RunHandle | undefined;
  let inLine = 0;
  return {
    name: 'lock',
    async wrap(call, next) {
      if (isWithin(call.run, holder)) return next(call);
      if (inLine > 0)
        recordDecision(call, 'lock', 'wait', 'Waiting for another call that holds the lock.');
      const ahead = queue;
      const done = Promise.withResolvers<void>();
      queue = Promise.all([ahead, done.promise]);
      inLine += 1;
      try {
        await unlessAborted(ahead, call.signal);
        holder = call.run;
        return await next(call);
      } finally {
        if (holder === call.run) holder = undefined;
        inLine -= 1;
        done.resolve();
      }
    },
  };
}
