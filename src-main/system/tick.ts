// Waking an idle process costs more than looking for a change does, so all who look share one timer.
const TICK_MS = 1000;

const listeners = new Set<() => void>();
let timer: NodeJS.Timeout | undefined;
let sleepers = 0;

/** Calls `listener` every second, without keeping the process alive. Returns the way to stop. */
export function onTick(listener: () => void): () => void {
  listeners.add(listener);
  timer ??= setInterval(() => [...listeners].forEach((call) => call()), TICK_MS).unref();
  return () => {
    listeners.delete(listener);
    if (listeners.size > 0) return;
    clearInterval(timer);
    timer = undefined;
  };
}

/** Resolves after `count` ticks, or as soon as the signal aborts. It keeps the process alive. */
export function ticks(count: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) return resolve();
    let left = count;
    const end = (): void => {
      if (--sleepers === 0) timer?.unref();
      signal.removeEventListener('abort', end);
      stopListening();
      resolve();
    };
    const stopListening = onTick(() => --left === 0 && end());
    signal.addEventListener('abort', end);
    sleepers += 1;
    timer?.ref();
  });
}
