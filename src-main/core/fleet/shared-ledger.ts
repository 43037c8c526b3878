import type { WantRound } from '../../../src-shared/market.ts';
import { logged } from '../../system/log.ts';
import type { FleetLedger, LedgerOptions, LocalLedger } from './ledger.ts';
import type { Slot } from './postgres.ts';
import { PRACTICE_BENCH, type SharedFleet } from './shared-fleet.ts';

/** A slot is taken on this machine and then in the fleet's database, if there is one. */
export function sharedLedger(
  local: LocalLedger,
  shared: SharedFleet,
  { bench, agentId, limit }: LedgerOptions,
): FleetLedger {
  const isShared = (): boolean => bench !== PRACTICE_BENCH && shared.isJoined();
  const slotOf = ({ want, round }: WantRound): Slot => [bench, want, round, agentId];
  const hasSlot = async (want: WantRound, take: boolean): Promise<boolean> =>
    !isShared() || shared.use((database) => database.hasSlot(slotOf(want), limit(), take));

  return {
    whyUnreachable: () => (shared.problem && isShared() ? shared.problem : undefined),
    hasRoom: async (want) => local.hasRoom(want) && hasSlot(want, false),
    async reserve(want) {
      if (!local.reserve(want)) return false;
      const isOurs = await hasSlot(want, true);
      if (!isOurs) local.release(want);
      return isOurs;
    },
    confirm: (want) => local.confirm(want),
    release(want) {
      // A slot that stays taken only errs on the side of the cap.
      if (local.release(want) && isShared())
        shared.use((database) => database.release(slotOf(want))).catch(logged('Releasing a slot'));
    },
  };
}
