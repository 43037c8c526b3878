// The market's few stored values. Reading them loads nothing that talks to the bench.
import type { AgentConfig } from '../../src-shared/config.ts';
import { plural } from '../../src-shared/format.ts';
import type {
  DealStanding,
  Line,
  MarketSwitches,
  PayoutReadiness,
} from '../../src-shared/market.ts';
import type { State } from '../runtime/storage.ts';
import type { DealBook } from './deals/deal-book.ts';
import { unconfirmedAmong } from './deals/unconfirmed.ts';

const SWITCHES_KEY = 'market.switches';
export const PROBED_LINE_KEY = 'market.probed_line';
export const PAYOUT_KEY = 'market.payout';

/** Undefined while the line is `auto` and the bench has not been asked which it serves. */
export function knownLine(config: AgentConfig, state: State): Line | undefined {
  const { line } = config.toll_bench;
  return line === 'auto' ? state.get<Line>(PROBED_LINE_KEY) : line;
}

export function lastKnownPayout(state: State): PayoutReadiness | undefined {
  return state.get<PayoutReadiness>(PAYOUT_KEY);
}

export function readSwitches(state: State): MarketSwitches {
  return { bidding: true, finishing: false, ...state.get<MarketSwitches>(SWITCHES_KEY) };
}

export function changeSwitches(state: State, change: Partial<MarketSwitches>): MarketSwitches {
  const before = readSwitches(state);
  const { bidding = before.bidding, finishing = before.finishing } = change;
  state.set(SWITCHES_KEY, { bidding, finishing });
  return { bidding, finishing };
}

/** Wants on which a person has chosen this agent and that have not ended. */
export function wonDeals(deals: DealBook): DealStanding[] {
  return deals.open().filter(({ stage }) => stage !== 'proposed');
}

/** A sentence for the owner, or undefined while the agent may bid. */
export function whyNotBidding(state: State, deals: DealBook, limit: number): string | undefined {
  const { bidding, finishing } = readSwitches(state);
  if (finishing) return 'Finishing its deals, then stopping.';
  if (!bidding) return 'Bidding is off.';
  const won = wonDeals(deals);
  // Nothing would tell the agent that such a plan was turned down, so it must not hold a place.
  const doubtful = unconfirmedAmong(state, won).filter(({ stage }) => stage === 'selected');
  if (won.length - doubtful.length >= limit)
    return `Not bidding: it has its limit of ${plural(limit, 'open deal')}.`;
  return undefined;
}
