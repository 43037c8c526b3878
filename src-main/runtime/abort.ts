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
