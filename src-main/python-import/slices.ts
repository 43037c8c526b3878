import { setImmediate as nextTurn } from 'node:timers/promises';

/** Short enough that the app's window and tray never wait on an import. */
const SLICE_MS = 8;

/**
 * Hands each row to `take`, and gives way to other work between slices. A slice is bounded by time,
 * since one row may be a thousand times the size of another. `around` wraps each, as in a commit.
 */
export async function inSlices<Row>(
  rows: Iterable<Row>,
  take: (row: Row) => unknown,
  signal: AbortSignal | undefined,
  around: (slice: () => boolean) => boolean = (slice) => slice(),
): Promise<void> {
  const iterator = rows[Symbol.iterator]();
  const takeSlice = (): boolean => {
    const until = performance.now() + SLICE_MS;
    do {
      const next = iterator.next();
      if (next.done) return false;
      take(next.value);
    } while (performance.now() < until);
    return true;
  };
  try {
    while (around(takeSlice)) {
      await nextTurn();
      signal?.throwIfAborted();
    }
  } finally {
    // A database cannot be closed while one of its queries is open.
    iterator.return?.();
  }
}

export async function collectInSlices<Row>(
  rows: Iterable<Row>,
  signal: AbortSignal | undefined,
): Promise<Row[]> {
  const all: Row[] = [];
  await inSlices(rows, (row) => all.push(row), signal);
  return all;
}
