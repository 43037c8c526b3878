import type { OddsBin, RecordDeal, RecordView } from '../../../src-shared/audit-record.ts';
import { statedOdds } from '../../../src-shared/odds.ts';
import type { Journal } from '../../runtime/journal.ts';
import { type JudgedRow, textOf } from './judge-row.ts';
import { numberOf, sum } from './numbers.ts';

const BINS = 5;

export interface Wager {
  odds: number | null;
  delivered: boolean;
}

export function recordDealOf({ row, standing }: JudgedRow): RecordDeal {
  return {
    dealId: textOf(row.deal_id),
    agent: textOf(row.agent),
    model: textOf(row.model),
    odds: numberOf(row.p_frozen) ?? null,
    delivered: numberOf(row.outcome) === 1,
    resolution: textOf(row.resolution),
    week: textOf(row.week_resolved),
    standing,
  };
}

/** Sorts deals into fifths by their odds. Where odds are honest, each fifth delivers as often as they say. */
export function oddsBins(wagers: readonly Wager[]): OddsBin[] {
  const bins = Array.from({ length: BINS }, () => ({ odds: [] as number[], delivered: 0 }));
  for (const { odds, delivered } of wagers) {
    const bin = odds !== null && odds <= 1 && bins[Math.min(BINS - 1, Math.floor(odds * BINS))];
    if (!bin) continue;
    bin.odds.push(odds);
    bin.delivered += Number(delivered);
  }
  return bins
    .filter(({ odds }) => odds.length > 0)
    .map(({ odds, delivered }) => ({
      odds: sum(odds) / odds.length,
      delivered: delivered / odds.length,
      deals: odds.length,
    }));
}

/** An agent's public name, and the odds that it stated for each deal that has a receipt. */
export function ownRecord(journal: Pick<Journal, 'read'>, name: string): RecordView['own'][number] {
  const receipts = journal.read({ kinds: ['deal.receipt'], newestFirst: true });
  const wagers = receipts.map(({ want, round, payload }) => {
    const deal = { want: want ?? '', round: round ?? undefined };
    const [proposed] = journal.read({
      ...deal,
      kinds: ['deal.proposed'],
      newestFirst: true,
      limit: 1,
    });
    return {
      odds: statedOdds(proposed?.payload.odds),
      delivered: numberOf(payload.row.outcome) === 1,
    };
  });
  return { name, handle: textOf(receipts[0]?.payload.row.agent) || name, odds: oddsBins(wagers) };
}
