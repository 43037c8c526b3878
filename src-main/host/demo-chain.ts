import { CHAIN_START, hashHeader, hashPayload } from '../runtime/event-hash.ts';
import type { Journal } from '../runtime/journal.ts';

/** True when every event follows from the one before it and holds the payload that it hashed. */
export function chainHolds(journal: Journal): boolean {
  let previous = CHAIN_START;
  for (const event of journal.read({})) {
    const payloadHash = hashPayload(event.salt, JSON.stringify(event.payload));
    if (
      event.prev_hash !== previous ||
      event.payload_hash !== payloadHash ||
      event.hash !== hashHeader(event)
    )
      return false;
    previous = event.hash;
  }
  return previous === journal.head().hash;
}
