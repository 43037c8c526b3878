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

/**
 * Whose a run's mail, logins and saved facts are: undefined for the owner's own work. Work from the
 * bench that names no want is still a stranger's, so it counts as a deal of its own.
 */
export function customerOf(subject: Subject): WantRound | undefined {
  const { dispatch } = subject;
  return dealOf(subject) ?? (dispatch ? { want: `dispatch:${dispatch}`, round: 0 } : undefined);
}

/** True for a customer that no later run will have. */
export const isOneOff = ({ want }: WantRound): boolean => want.startsWith('dispatch:');
