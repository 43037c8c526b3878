import type { WantRound } from '../../src-shared/market.ts';
import type { Subject } from '../../src-shared/run.ts';
import { sha256 } from './event-hash.ts';

/** The deal that a run or a piece of work belongs to. A sub-agent has its parent's subject. */
export function dealOf({ want, round = 1 }: Subject): WantRound | undefined {
  return want === undefined ? undefined : { want, round };
}

/** The name of the files folder that all of a deal's runs share, from its bid to its receipt. */
export function dealFolder({ want, round }: WantRound): string {
  return `deal-${sha256(`${want}:round:${round}`).slice(0, 24)}`;
}
