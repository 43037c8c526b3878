import type { DealEvents } from '../../../src-shared/events/deal.ts';
import type { WantRound } from '../../../src-shared/market.ts';
import type { OwnProposal } from '../account/account.ts';
import { proposalMilestone } from './deal-facts.ts';
import type { SourceContext } from '../work.ts';

/** Work waits on this read, which is only for the record. */
const LONGEST_WAIT_MS = 2000;

/**
 * The chosen proposal, if the journal never saw it filed, as when another program made it. The bench
 * is asked only before the selection is recorded; after that the deal tracker catches up.
 */
export async function unrecordedProposal(
  { account, deals }: SourceContext,
  subject: WantRound,
  ids: { proposal?: string; deal?: string },
  signal: AbortSignal,
): Promise<DealEvents['deal.proposed'] | undefined> {
  if (deals.has(subject, 'deal.proposed') || deals.has(subject, 'deal.selected')) return undefined;
  const isChosen = ({ id, deal }: OwnProposal): boolean =>
    id === ids.proposal || (ids.deal !== undefined && deal?.deal_id === ids.deal);
  // A proposal cannot change once it is filed, so an earlier reading serves as well as a new one.
  const chosen =
    account.lastProposals.find(isChosen) ??
    (await account.proposalsOrNone(signal, LONGEST_WAIT_MS)).find(isChosen);
  return chosen && proposalMilestone(chosen, chosen.id);
}
