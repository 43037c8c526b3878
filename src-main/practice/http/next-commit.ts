import type { Market } from '../state/market.ts';

/** Resolves at the next change, after `ms`, or when the caller has gone, whichever is first. */
export function nextCommit(market: Market, ms: number, gone: AbortSignal): Promise<void> {
  if (gone.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const timer = setTimeout(finish, ms);
    const stopListening = market.onCommit(finish);
    gone.addEventListener('abort', finish);

    function finish(): void {
      clearTimeout(timer);
      stopListening();
      gone.removeEventListener('abort', finish);
      resolve();
    }
  });
}
