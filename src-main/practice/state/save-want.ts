import { nextDeadline } from '../market/deadlines.ts';
import { proposalListing } from '../market/listings.ts';
import { wantSummary } from '../person/views.ts';
import { runClock } from '../steps/progress.ts';
import type { Market } from './market.ts';
import type { Want } from './model.ts';
import { activeDeal } from './queries.ts';

/** Lists are derived here, once, so that reading them never opens a finished want. */
export function saveWant(market: Market, want: Want): void {
  want.updatedAt = market.now();
  const deal = activeDeal(want);
  if (deal) runClock(deal, want.updatedAt);
  market.run(
    `INSERT INTO wants (id, live, due_at, summary, document) VALUES (?, ?, ?, ?, ?)
     ON CONFLICT (id) DO UPDATE SET live = excluded.live, due_at = excluded.due_at,
       summary = excluded.summary, document = excluded.document`,
    want.id,
    Number(want.status !== 'delivered' && want.status !== 'closed'),
    nextDeadline(want),
    JSON.stringify(wantSummary(want)),
    JSON.stringify(want),
  );
  for (const proposal of want.proposals) {
    market.run(
      `INSERT INTO proposals (id, want_id, agent_id, deal_id, version, listing) VALUES (?, ?, ?, ?, 1, ?)
       ON CONFLICT (id) DO UPDATE SET deal_id = excluded.deal_id, listing = excluded.listing,
         version = version + 1 WHERE listing != excluded.listing`,
      proposal.id,
      want.id,
      proposal.agentId,
      want.deals.find(({ proposalId }) => proposalId === proposal.id)?.id ?? null,
      JSON.stringify(proposalListing(want, proposal)),
    );
  }
}
