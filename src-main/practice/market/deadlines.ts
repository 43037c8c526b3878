/** What time does on its own: drafts expire, waits end, approvals are deemed, deals run out. */
import { closeDraft } from '../plans/draft.ts';
import type { Market } from '../state/market.ts';
import type { Want } from '../state/model.ts';
import { activeDeal, dueAt, openStep, selectedProposal, waitingHandIn } from '../state/queries.ts';
import { approveHandIn, resolveDeal } from '../steps/progress.ts';
import { DAY } from '../values.ts';

const PERSON_HAS = 14 * DAY;

export function nextDeadline(want: Want): number | null {
  if (want.status === 'planning') return selectedProposal(want)?.draft?.expiresAt ?? null;
  const deal = activeDeal(want);
  if (!deal) return null;
  if (deal.clock.turn === 'human') return deal.clock.since + PERSON_HAS;
  return openStep(deal)?.wait?.until ?? dueAt(deal);
}

function expire(market: Market, want: Want): void {
  const proposal = selectedProposal(want);
  const deal = activeDeal(want);
  const step = openStep(deal);
  if (!deal || !step) {
    if (proposal) closeDraft(market, want, proposal, 'The draft expired after 24 hours.');
  } else if (deal.clock.turn === 'outside') step.wait = null;
  else if (deal.clock.turn === 'agent')
    resolveDeal(market, want, deal, 'failed', 'The deal ran out of time.');
  else if (waitingHandIn(step)) approveHandIn(market, want, deal, step, { cause: 'deemed' });
  else resolveDeal(market, want, deal, 'lapsed', 'The person did not answer for 14 days.');
}

export function applyDeadlines(market: Market): void {
  for (const { id } of market.rows<{ id: string }>(
    'SELECT id FROM wants WHERE due_at <= ?',
    market.now(),
  )) {
    market.transact(() => expire(market, market.want(id)));
  }
}
