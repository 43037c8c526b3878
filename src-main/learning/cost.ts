import type { JournalEvent } from '../../src-shared/events/index.ts';
import { addSpend, NO_SPEND, type SpendTotal } from '../../src-shared/model.ts';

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
