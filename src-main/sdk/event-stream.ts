import type { JournalEvent } from '../../src-shared/events/index.ts';
import { Wakeup } from '../system/wakeup.ts';
import type { Storage } from '../runtime/storage.ts';

/** The events of a run and its sub-agents after `afterSeq`, in order, until `finished` aborts. */
export async function* followRun(
  storage: Storage,
  runId: string,
  afterSeq: number,
  finished: AbortSignal,
): AsyncGenerator<JournalEvent> {
  const family = new Set([runId]);
  const wakeup = new Wakeup();
  const unsubscribe = storage.onChange(wakeup.wake);
  try {
    for (let cursor = afterSeq, last = false; !last; await wakeup.wait(Infinity, finished)) {
      last = finished.aborted;
      for (const event of storage.journal.read({ after: cursor })) {
        cursor = event.seq;
        if (event.run && event.parent_run && family.has(event.parent_run)) family.add(event.run);
        if (event.run && family.has(event.run)) yield event;
      }
    }
  } finally {
    unsubscribe();
  }
}
