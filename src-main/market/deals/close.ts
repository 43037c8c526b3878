import { InputError } from '../../../src-shared/failure.ts';
import type { DealStanding } from '../../../src-shared/market.ts';
import { isProposalOf, hasEnded } from '../account/account.ts';
import type { SourceContext } from '../work.ts';

const LONGEST_WAIT_MS = 10_000;

/** Closes a deal in the agent's own record. The bench is told nothing. */
export async function closeDeal(context: SourceContext, id: string): Promise<DealStanding> {
  const { deals, account, store } = context;
  const open = deals.open();
  const deal = open.findLast(({ want, proposalId, dealId }) =>
    [want, proposalId, dealId].includes(id),
  );
  if (!id || !deal) {
    const known = open.map(({ want }) => want).join(', ');
    throw new InputError(
      'deal_not_found',
      `This agent has no open deal ${JSON.stringify(id)}. ${known ? `It has: ${known}.` : 'It has none at all.'}`,
    );
  }
  const listed = await account.proposalsOrNone(new AbortController().signal, LONGEST_WAIT_MS);
  if (listed.some((proposal) => isProposalOf(deal, proposal) && !hasEnded(proposal)))
    throw new InputError(
      'deal_still_open',
      'The bench lists this deal as open, so a person may be waiting on it. To leave it, withdraw it.',
    );
  const { want, round } = deal;
  store.database.transaction(() => {
    const payload = { action: 'close_deal', summary: 'Closed a deal that the bench does not list' };
    store.journal.append({ want, round, kind: 'owner.action', source: 'operator', payload });
    deals.close(deal, { by: 'owner', reason: 'You closed it.' });
  });
  return deals.standing(deal) ?? deal;
}
