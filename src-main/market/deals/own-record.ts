import type { JsonObject } from '../../../src-shared/json.ts';
import { withoutEmpty } from '../../bench/wire.ts';
import type { SourceContext } from '../work.ts';

const DEALS_COUNTED = 50;
/** The upper ends of the ranges of stated odds that are told apart. */
const ODDS_BANDS = [0.5, 0.8, 1];

interface EndedDeal {
  delivered: boolean;
  /** 0 when none were stated. */
  odds: number;
  priceCents: number | undefined;
  /** Undefined when no call had a known price. */
  usd: number | undefined;
  calls: number;
}

function mean(values: (number | undefined)[], digits: number): number | undefined {
  const known = values.filter((value) => value !== undefined);
  const sum = known.reduce((total, value) => total + value, 0);
  return known.length > 0 ? Number((sum / known.length).toFixed(digits)) : undefined;
}

function endedDeals({ journal, spend }: SourceContext['store']): EndedDeal[] {
  const ends = journal.read({ kinds: ['deal.ended'], newestFirst: true, limit: DEALS_COUNTED });
  return ends.map(({ want, round, payload }) => {
    const deal = { want: want ?? '', round: round ?? 1 };
    const [proposed] = journal.read({ ...deal, kinds: ['deal.proposed'], limit: 1 });
    const { usd, calls, unpricedCalls } = spend.total(deal);
    return {
      delivered: payload.resolution === 'delivered',
      odds: proposed?.payload.odds ?? 0,
      priceCents: proposed?.payload.ask_cents,
      usd: calls > unpricedCalls ? usd : undefined,
      calls,
    };
  });
}

function outcomes(deals: EndedDeal[]): JsonObject {
  return { deals: deals.length, delivered: deals.filter(({ delivered }) => delivered).length };
}

function figuresOf(deals: EndedDeal[]): JsonObject {
  const average = (field: 'priceCents' | 'usd' | 'calls', digits: number): number | undefined =>
    mean(
      deals.map((deal) => deal[field]),
      digits,
    );
  const bands = ODDS_BANDS.map((top, index) =>
    deals.filter(({ odds }) => odds > (ODDS_BANDS[index - 1] ?? 0) && odds <= top),
  );
  return withoutEmpty({
    ...outcomes(deals),
    by_stated_odds: bands
      .filter((band) => band.length > 0)
      .map((band) => ({
        mean_odds: mean(
          band.map(({ odds }) => odds),
          2,
        ),
        ...outcomes(band),
      })),
    mean_price_cents: average('priceCents', 0),
    mean_model_cost_usd: average('usd', 4),
    mean_model_calls: average('calls', 0),
  });
}

/** How the agent's bids and deals have gone. Numbers only, so that no customer's words reach another. */
export function ownRecord({ store }: SourceContext): JsonObject | undefined {
  const counts = store.database.get<{ proposals: number; selected: number }>(
    `SELECT total(kind = 'deal.proposed') AS proposals, total(kind = 'deal.selected') AS selected
     FROM deal_milestones`,
  );
  if (!counts?.proposals && !counts?.selected) return undefined;
  const ended = endedDeals(store);
  return { ...counts, ...(ended.length > 0 && { last_ended: figuresOf(ended) }) };
}
