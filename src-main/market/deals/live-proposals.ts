import { hasEnded, type OwnProposal } from '../account/account.ts';
import type { DealBook } from './deal-book.ts';

/** By the list that it was worked out from, which stays the same object while the bench says 304. */
const worked = new WeakMap<OwnProposal[], { open: string; live: OwnProposal[] }>();

/**
 * The bench lists every proposal that the agent ever made. These are the ones that can still be
 * news: those that stand, those of an open deal, and a deal that the journal took for closed.
 */
export function liveProposals(all: OwnProposal[], deals: DealBook): OwnProposal[] {
  const openIds = deals
    .open()
    .flatMap(({ want, proposalId, dealId }) => [want, proposalId, dealId]);
  const open = JSON.stringify(openIds);
  const known = worked.get(all);
  if (known?.open === open) return known.live;

  const isOpen = new Set<unknown>(openIds.filter(Boolean));
  const isClosed = new Set<unknown>(deals.closedWants());
  const live = all.filter((row) => {
    const ids = [row.id, row.target_goal_id, row.deal?.deal_id];
    const hadDeal = row.deal?.deal_id !== undefined;
    return !hasEnded(row) || ids.some((id) => isOpen.has(id) || (hadDeal && isClosed.has(id)));
  });
  worked.set(all, { open, live });
  return live;
}
