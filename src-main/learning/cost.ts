import type { JournalEvent } from '../../src-shared/events/index.ts';
import type { SpendTotal } from '../../src-shared/model.ts';

export const NO_SPEND: SpendTotal = {
  calls: 0,
  unpricedCalls: 0,
  usd: 0,
  estimated: false,
  inputTokens: 0,
  cachedInputTokens: 0,
  outputTokens: 0,
};

export function addSpend(a: SpendTotal, b: SpendTotal): SpendTotal {
  return {
    calls: a.calls + b.calls,
    unpricedCalls: a.unpricedCalls + b.unpricedCalls,
    usd: a.usd + b.usd,
    estimated: a.estimated || b.estimated,
    inputTokens: a.inputTokens + b.inputTokens,
    cachedInputTokens: a.cachedInputTokens + b.cachedInputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
  };
}

/** What the model calls among these events cost. */
export function spendOf(events: readonly JournalEvent[]): SpendTotal {
  return events
    .filter((event) => event.kind === 'model.response' || event.kind === 'model.side_call')
    .map(({ payload: { cost, usage: reported, estimated_usage: usage = reported } }) => ({
      calls: 1,
      unpricedCalls: Number(cost.usd === null),
      usd: cost.usd ?? 0,
      estimated: cost.basis === 'subscription_estimate',
      inputTokens: usage.input_tokens,
      cachedInputTokens: usage.cached_input_tokens,
      outputTokens: usage.output_tokens,
    }))
    .reduce(addSpend, NO_SPEND);
}
