// The owner hears of a task that the model cannot take in, for as long as that run is held.
import { codeOf, messageOf } from '../../src-shared/failure.ts';
import { WINDOW_TOO_SMALL } from '../runtime/context-budget.ts';
import type { RunControl } from '../runtime/control.ts';
import type { Storage } from '../runtime/storage.ts';

const KEY = 'rail:window';

const heldRun = ({ inbox }: Storage): string | null | undefined =>
  inbox.list().find(({ key }) => key === KEY)?.runId;

export function windowNotice(store: Storage): RunControl {
  return {
    name: 'window notice',
    async wrap(call, next) {
      try {
        const ending = await next(call);
        if (heldRun(store) === call.run.id) store.inbox.clear(KEY);
        return ending;
      } catch (error) {
        if (codeOf(error) === WINDOW_TOO_SMALL)
          store.inbox.raise({
            key: KEY,
            kind: 'sign-in',
            title: "A task is too large for the model's window",
            body: messageOf(error),
            needsOwner: true,
            runId: call.run.id,
            data: { code: WINDOW_TOO_SMALL },
          });
        throw error;
      }
    },
  };
}

/** Takes the notice down when its run was given up, as when the deal ended. */
export function reviewWindowNotice(store: Storage): void {
  const run = heldRun(store);
  if (run && store.runs.get(run)?.status !== 'running') store.inbox.clear(KEY);
}
