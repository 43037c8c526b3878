import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  DEAL_EVENT_KINDS,
  type DealSummary,
  type DealView,
  dealView,
  summaryAfter,
} from '../../src-shared/deal-view.ts';
import type { Journal } from '../runtime/journal.ts';

const BATCH = 100;

const folded = new WeakMap<Journal, { through: number; deals: Map<string, DealSummary> }>();

export function dealId(want: string, round: number | null): string {
  return `${round}:${want}`;
}

/** Every deal by `dealId`. Only new events are read, in batches that let other work run between. */
export async function dealSummaries(journal: Journal): Promise<ReadonlyMap<string, DealSummary>> {
  const fold = folded.get(journal) ?? { through: 0, deals: new Map<string, DealSummary>() };
  folded.set(journal, fold);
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

export function readDeal(
  journal: Journal,
  want: string,
  round: number | null,
): DealView | undefined {
  const events = journal.read({ want, kinds: DEAL_EVENT_KINDS });
  return dealView(events.filter((event) => event.round === round));
}
