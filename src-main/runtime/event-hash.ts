import { hash } from 'node:crypto';
import type { EventHeader } from '../../src-shared/events/index.ts';

/** What the first event has in place of a previous hash. */
export const CHAIN_START = '0'.repeat(64);

export function sha256(data: string | Uint8Array): string {
  return hash('sha256', data, 'hex');
}

/** The salt keeps a withheld payload from being guessed from its hash. */
export function hashPayload(salt: string, payloadJson: string): string {
  return sha256(salt + payloadJson);
}

/** SHA-256 of the header's RFC 8785 form, which for this flat shape is JSON with sorted keys. */
export function hashHeader(header: EventHeader): string {
  return sha256(
    JSON.stringify({
      dispatch: header.dispatch,
      format: header.format,
      kind: header.kind,
      marks: header.marks,
      parent_run: header.parent_run,
      payload_hash: header.payload_hash,
      prev_hash: header.prev_hash,
      round: header.round,
      run: header.run,
      run_seq: header.run_seq,
      seq: header.seq,
      source: header.source,
      time: header.time,
      want: header.want,
    }),
  );
}
