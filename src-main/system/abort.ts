/** How long a call that was told to stop may take to finish by itself before it is left behind. */
const GRACE_MS = 250;

/** The result of `work`, unless the signal aborts and `work` does not heed it. */
export function unlessAborted<Result>(
  work: Result | Promise<Result>,
  signal: AbortSignal,
): Result | Promise<Result> {
  if (!(work instanceof Promise)) return work;
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const giveUp = (): void => {
      timer = setTimeout(() => reject(signal.reason), GRACE_MS);
    };
    if (signal.aborted) giveUp();
    else signal.addEventListener('abort', giveUp, { once: true });
    void work.then(resolve, reject).finally(() => {
      clearTimeout(timer);
      signal.removeEventListener('abort', giveUp);
    });
  });
}

/** Stops waiting for work that cannot itself be cancelled. */
export function untilAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason as Error);
    if (signal.aborted) abort();
    else signal.addEventListener('abort', abort, { once: true });
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

export interface TimeLimit {
  /** Aborts when the time is up, or with the caller's own signal. */
  signal: AbortSignal;
  isUp(): boolean;
  /** Call it when the work is over. */
  lift(): void;
}

/**
 * For calls that are made all day. `AbortSignal.any` over `AbortSignal.timeout` does the same, but
 * the Node inside Electron keeps every such signal that `fetch` has listened to.
 */
export function timeLimit(ms: number, outer?: AbortSignal): TimeLimit {
  const controller = new AbortController();
  const passOn = (): void => controller.abort(outer?.reason);
  let isUp = false;
  const timer = setTimeout(() => {
    isUp = true;
    controller.abort(new DOMException('The time limit passed.', 'TimeoutError'));
  }, ms).unref();
  if (outer?.aborted) passOn();
  else outer?.addEventListener('abort', passOn);
  return {
    signal: controller.signal,
    isUp: () => isUp,
    lift() {
      clearTimeout(timer);
      outer?.removeEventListener('abort', passOn);
    },
  };
}
