import type { Scope } from '../../src-shared/ipc/bridge.ts';

/** Quick enough to look live. */
const FIRST_BATCH_MS = 100;
/** While changes keep coming: slow enough that a busy agent does not keep the window busy. */
const NEXT_BATCH_MS = 300;

/** Gathers changed scopes and hands them over in batches, one batch at a time. */
export function batchChanges(
  handle: (scopes: Scope[]) => Promise<void>,
): (...scopes: Scope[]) => void {
  const pending = new Set<Scope>();
  let scheduled = false;
  let lastBatchAt = -Infinity;

  function schedule(): void {
    if (scheduled || pending.size === 0) return;
    scheduled = true;
    const waitMs = Math.max(FIRST_BATCH_MS, lastBatchAt + NEXT_BATCH_MS - performance.now());
    setTimeout(() => {
      const scopes = [...pending];
      pending.clear();
      lastBatchAt = performance.now();
      void handle(scopes).finally(() => {
        scheduled = false;
        schedule();
      });
    }, waitMs);
  }

  return (...scopes) => {
    scopes.forEach((scope) => pending.add(scope));
    schedule();
  };
}
