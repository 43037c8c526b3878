import { getHeapStatistics } from 'node:v8';
import { logged } from '../system/log.ts';

const GLANCE_MS = 10_000;
const WORTH_COLLECTING_BYTES = 8 * 2 ** 20;

const heapBytes = (): number => getHeapStatistics().total_heap_size;

/** The inspector's is the only collection on offer that also shrinks the heap. It opens no port. */
async function collectGarbage(): Promise<void> {
  const { Session } = await import('node:inspector/promises');
  const session = new Session();
  session.connect();
  try {
    await session.post('HeapProfiler.collectGarbage');
  } finally {
    session.disconnect();
  }
}

/**
 * Left to itself, V8 keeps the heap of a busy spell for minutes. A collection holds up the process,
 * so it waits for two glances in a row at which nobody would notice.
 */
export function giveBackMemoryAtRest(isAtRest: () => Promise<boolean>): void {
  let restingBytes = heapBytes();
  let wasAtRest = false;
  async function glance(): Promise<void> {
    restingBytes = Math.min(restingBytes, heapBytes());
    const couldCollect = heapBytes() > restingBytes + WORTH_COLLECTING_BYTES && (await isAtRest());
    if (couldCollect && wasAtRest) {
      await collectGarbage();
      restingBytes = heapBytes();
    }
    wasAtRest = couldCollect;
  }
  setInterval(() => void glance().catch(logged('Giving back memory')), GLANCE_MS).unref();
}
