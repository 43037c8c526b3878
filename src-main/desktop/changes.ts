import type { Scope } from '../../src-shared/ipc/bridge.ts';

/** Quick enough to look live, and slow enough that a busy agent does not keep the window busy. */
const BATCH_MS = 100;

/** Gathers changed scopes and hands them over in batches, one batch at a time. */
export function batchChanges(
  handle: (scopes: Scope[]) => Promise<void>,
): (...scopes: Scope[]) => void {
  const pending = new Set<Scope>();
  let scheduled = false;

  function schedule(): void {
    if (scheduled || pending.size === 0) return;
    scheduled = true;
    setTimeout(() => {
      const scopes = [...pending];
      pending.clear();
      void handle(scopes).finally(() => {
        scheduled = false;
        schedule();
      });
    }, BATCH_MS);
  }

  return (...scopes) => {
    scopes.forEach((scope) => pending.add(scope));
    schedule();
  };
}
