// What counts as spend, and what holds it.
import type { JournalEvent } from './events/index.ts';
import type { MeteredCall } from './events/run.ts';
import { addSpend, NO_SPEND, type SpendTotal } from './model.ts';

const SPEND_KINDS = ['model.response', 'model.side_call', 'model.unanswered'] as const;

/** Each attempt that may be billed is exactly one of these events. */
export type SpendEvent = JournalEvent<(typeof SPEND_KINDS)[number]>;

export function isSpendEvent(event: { kind: string }): event is SpendEvent {
  return (SPEND_KINDS as readonly string[]).includes(event.kind);
}

/** One attempt as a total. An imported call may lack any of its fields. */
export function spendOfCall(call: Partial<MeteredCall>): SpendTotal {
  const { cost, guessed } = call;
  const usage = call.estimated_usage ?? call.usage;
  const whole = (tokens = 0): number => Math.round(tokens) || 0;
  const [inputTokens, outputTokens] = [whole(usage?.input_tokens), whole(usage?.output_tokens)];
  const usd = Number(cost?.usd) || 0;
  const estimated = cost?.basis === 'subscription_estimate';
  return addSpend(NO_SPEND, {
    calls: 1,
    unpricedCalls: Number(typeof cost?.usd !== 'number'),
    usd,
    estimated,
    inputTokens,
    cachedInputTokens: whole(usage?.cached_input_tokens),
    outputTokens,
    subscriptionUsd: estimated ? usd : 0,
    ...(guessed && { guessedUsd: usd, guessedTokens: inputTokens + outputTokens }),
  });
}

/** True when a subscription covers all of it. */
export function isUnbilled({ estimated, usd, subscriptionUsd = 0 }: SpendTotal): boolean {
  return estimated && usd - subscriptionUsd < 1e-9;
}

export type Cap = 'day_usd' | 'day_tokens' | 'deal_usd' | 'all_agents_day_usd';

/** One cap, and how much of it is used: in tokens for `day_tokens`, and otherwise in dollars. */
export interface CapUse {
  cap: Cap;
  limit: number;
  used: number;
}

/** The share of each daily cap that bids leave for deals, unless the owner sets another. */
export const RESERVE_PERCENT = 30;

/** For a model with no price. */
export const PROPOSED_DAY_CAP_TOKENS = 5_000_000;
