import { Failure, InputError, suspends } from '../../../src-shared/failure.ts';
import type { Withdrawal, WithdrawRequest } from '../../../src-shared/market.ts';
import { BenchRefusal } from '../../bench/bench.ts';
import { mintKey } from '../../bench/outbox.ts';
import { apiPath } from '../../bench/paths.ts';
import { hasEnded, type OwnProposal } from '../account/account.ts';
import { fingerprint } from '../fingerprint.ts';
import { type SourceContext, wantLane } from '../work.ts';

const LONGEST_REASON = 1000;

async function findProposal({ account }: SourceContext, id: string): Promise<OwnProposal> {
  const listed = await account.proposals().catch((error: unknown) => {
    if (!(error instanceof BenchRefusal)) throw error;
    throw new InputError(
      'withdrawal_not_offered',
      `${error.message} Withdraw on the bench's own site, then close the deal here with \`toll-harness market close\`.`,
    );
  });
  const standing = listed.filter((proposal) => !hasEnded(proposal));
  const found = standing.find((row) =>
    [row.id, row.target_goal_id, row.deal?.deal_id].includes(id),
  );
  if (found) return found;
  const known = standing.map((row) => `${row.id} (want ${row.target_goal_id})`).join(', ');
  throw new InputError(
    'proposal_not_found',
    `This agent has no standing proposal ${JSON.stringify(id)}. ${known ? `It has: ${known}.` : 'It has none at all.'}`,
  );
}

/** Only at the owner's request: the worker never withdraws by itself. */
export async function withdraw(
  context: SourceContext,
  request: WithdrawRequest,
): Promise<Withdrawal> {
  const { deals, outbox, store, reviewed } = context;
  const reason = request.reason.trim();
  if (reason === '' || [...reason].length > LONGEST_REASON)
    throw new InputError(
      'reason_invalid',
      `Give a reason of 1 to ${LONGEST_REASON} characters. The person may read it.`,
    );
  const proposal = await findProposal(context, request.proposal);
  const want = proposal.target_goal_id ?? proposal.id;
  const subject = {
    want,
    round: (deals.find(proposal.id) ?? deals.find(want))?.round ?? proposal.round ?? 1,
  };
  const body = { reason, cause: request.cause ?? 'other' };
  const path = apiPath`/proposals/${proposal.id}/withdraw`;

  const payload = {
    action: 'withdraw',
    summary: `Asked to withdraw a proposal: ${reason}`,
    detail: { proposal_id: proposal.id },
  };
  store.journal.append({ ...subject, kind: 'owner.action', source: 'operator', payload });
  // Otherwise the next scan would find the want open to this agent and propose again.
  reviewed.add(subject);
  const key = `withdraw-${proposal.id}-${fingerprint(body).slice(0, 16)}`;
  const place = { origin: mintKey('withdraw'), lane: wantLane(want), subject };
  const reply = await outbox
    .send({
      ...place,
      action: 'withdraw_proposal',
      recovery: 'resend',
      path,
      body,
      key,
      mayBeMissing: true,
    })
    .catch((error: unknown) => {
      if (!suspends(error)) throw error;
      const message = `${error.message} The withdrawal is saved, and the running agent sends it as soon as it can.`;
      throw new Failure(error.kind, error.code, message, { cause: error });
    });
  if (!reply.ok) throw new BenchRefusal(path, reply);
  deals.record(subject, 'deal.withdrawn', { reason });
  return { withdrawn: proposal.id, ...subject, reason };
}
