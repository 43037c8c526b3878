import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  DEAL_EVENT_KINDS,
  type DealSummary,
  dealView,
  groupOf,
  summaryAfter,
  withOpenBid,
} from '../../src-shared/deal-view.ts';
import type { ArgsOf, ResultOf } from '../../src-shared/ipc/index.ts';
import type { DealStanding } from '../../src-shared/market.ts';
import type { Agent } from '../host/agent.ts';
import { ownerNotes } from '../market/index.ts';
import type { Journal } from '../runtime/journal.ts';

/** Small, since each event of a long journal can cost a read from the disk. */
const BATCH = 25;

export function dealId(want: string, round: number | null): string {
  return `${round}:${want}`;
}

/** Keeps each journal's deals in summary, so that only new events have to be read. */
export class DealSummaries {
  readonly #folded = new WeakMap<Journal, { through: number; deals: Map<string, DealSummary> }>();

  /** Every deal by `dealId`. Events are read in batches that let other work run between. */
  async of(journal: Journal): Promise<ReadonlyMap<string, DealSummary>> {
    const fold = this.#folded.get(journal) ?? { through: 0, deals: new Map<string, DealSummary>() };
    this.#folded.set(journal, fold);
    for (;;) {
      const events = journal.read({ kinds: DEAL_EVENT_KINDS, after: fold.through, limit: BATCH });
      for (const event of events) {
        fold.through = event.seq;
        if (event.want === null) continue;
        const id = dealId(event.want, event.round);
        fold.deals.set(id, summaryAfter(event, fold.deals.get(id)));
      }
      if (events.length < BATCH) return fold.deals;
      await nextTurn();
    }
  }
}

const standingOf = (deal: DealSummary, among: DealStanding[]): DealStanding | undefined =>
  among.find(({ want, round }) => want === deal.want && round === deal.round);

/** The bench may name a deadline, or move it, after the signing was recorded. */
function withDeadline<Deal extends DealSummary>(deal: Deal, open: DealStanding[]): Deal {
  return { ...deal, deadline: standingOf(deal, open)?.deadline ?? deal.deadline };
}

function openFirstThenNewest(a: DealSummary, b: DealSummary): number {
  const open = Number(groupOf(b.phase) === 'open') - Number(groupOf(a.phase) === 'open');
  return open || Number(b.updatedAt > a.updatedAt) - Number(b.updatedAt < a.updatedAt);
}

export async function listDeals(
  agent: Agent,
  summaries: DealSummaries,
  { groups, limit }: Omit<ArgsOf<'deals.list'>, 'agentId'>,
): Promise<ResultOf<'deals.list'>> {
  const deals = await summaries.of(agent.store.journal);
  const openBids = agent.market.openBids();
  const all = [...deals.values()].map((deal) => withOpenBid(deal, openBids));
  const counts = { open: 0, ended: 0, 'no-deal': 0 };
  for (const { phase } of all) counts[groupOf(phase)] += 1;
  const { open, payout } = agent.market.overview();
  const wanted = all.filter(({ phase }) => groups.includes(groupOf(phase)));
  return {
    deals: wanted
      .sort(openFirstThenNewest)
      .slice(0, limit)
      .map((deal) => withDeadline(deal, open)),
    more: wanted.length > limit,
    counts,
    earnedCents: all.reduce((sum, deal) => sum + deal.earnedCents, 0),
    payout,
  };
}

export function readDeal(
  { store, market }: Agent,
  want: string,
  round: number | null,
): ResultOf<'deals.get'> {
  const events = store.journal.read({ want, kinds: DEAL_EVENT_KINDS });
  const deal = dealView(events.filter((event) => event.round === round));
  if (!deal) return null;
  const cost = store.spend.total({ want, round: round ?? undefined });
  const isUnconfirmed = standingOf(deal, market.unconfirmedDeals()) !== undefined;
  const shown = withDeadline(withOpenBid(deal, market.openBids()), market.overview().open);
  const notes = ownerNotes(store, { want, round: round ?? 1 }).map(({ event, isRead }) => ({
    text: event.payload.message,
    time: event.time,
    isRead,
  }));
  return { ...shown, cost, isUnconfirmed, notes };
}
