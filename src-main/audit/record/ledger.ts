import canonicalize from 'canonicalize';
import type { LedgerCheck } from '../../../src-shared/audit-record.ts';
import { sha256 } from '../../runtime/event-hash.ts';
import { readJsonLines } from '../files/json-lines.ts';
import type { Input } from '../files/lines.ts';

/** All that can honestly be said of any ledger but the Practice Bench's. */
export const UNKNOWN_RECIPE: LedgerCheck = {
  status: 'cannot_check',
  message: 'Cannot check the ledger’s hashes: the bench does not publish how it makes them.',
};

/** The Practice Bench's recipe is known, because it is ours. */
export async function checkPracticeLedger(input: Input): Promise<LedgerCheck> {
  let previous: unknown = null;
  for await (const { number, value } of readJsonLines(input, () => undefined)) {
    const { event_hash: hash, ...envelope } = value;
    if (envelope.prev_hash !== previous || sha256(canonicalize(envelope) ?? '') !== hash)
      return {
        status: 'mismatch',
        message: `Entry ${number} of the practice ledger does not match its hash.`,
      };
    previous = hash;
  }
  return { status: 'verified', message: 'The practice ledger’s hashes check out.' };
}
