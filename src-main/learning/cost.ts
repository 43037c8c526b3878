import type { JournalEvent } from '../../src-shared/events/index.ts';
import { addSpend, NO_SPEND, type SpendTotal } from '../../src-shared/model.ts';
import { isSpendEvent, spendOfCall } from '../../src-shared/spend.ts';

/** What the model calls among these events cost. */
export function spendOf(events: readonly JournalEvent[]): SpendTotal {
  return events
    .filter(isSpendEvent)
    .map(({ payload }) => spendOfCall(payload))
    .reduce(addSpend, NO_SPEND);
}
