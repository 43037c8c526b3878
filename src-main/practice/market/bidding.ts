/** Validating, filing, passing and withdrawing. */
import { refuse, type Json } from '../refusal.ts';
import type { Market } from '../state/market.ts';
import type { Agent, Proposal, Want } from '../state/model.ts';
import { activeDeal, hasPassed, isVisibleTo, ownProposal } from '../state/queries.ts';
import { resolveDeal } from '../steps/progress.ts';
import { isOneOf, listOf, newId, requiredText, textOf, trimAtWord } from '../values.ts';
import { checkPitch } from './pitch.ts';
import { endProposal } from './wants.ts';

export function visibleWant(market: Market, agent: Agent, wantId: string): Want {
  const want = market.want(wantId);
  if (!isVisibleTo(want, agent.id)) refuse(404, 'target_not_found', 'There is no such want.');
  return want;
}

export function findProposal(
  market: Market,
  agent: Agent,
  proposalId: string,
): { want: Want; proposal: Proposal } {
  const row = market.row<{ want_id: string }>(
    'SELECT want_id FROM proposals WHERE id = ? AND agent_id = ?',
    proposalId,
    agent.id,
  );
  const want = row && market.want(row.want_id);
  const proposal = want?.proposals.find(({ id }) => id === proposalId);
  return want && proposal
    ? { want, proposal }
    : refuse(404, 'proposal_not_found', 'You have no such proposal.');
}

export function validateProposal(want: Want, body: Json): Json {
  if (want.status !== 'open') refuse(404, 'target_not_open', 'This want is not taking proposals.');
  const { problems, trimmed } = checkPitch(want, body);
  return {
    ok: problems.length === 0,
    problems,
    problem_count: problems.length,
    trimmed,
    corrected_ok: false,
    corrected_plan: null,
    corrections: [],
    bench_fixed: [],
  };
}

function requireOpenSeat(want: Want, agent: Agent): void {
  if (want.status !== 'open') refuse(409, 'bidding_closed', 'This want is not taking proposals.');
  const earlier = ownProposal(want, agent.id);
  if (hasPassed(want, agent.id) || (earlier && earlier.status !== 'withdrawn')) {
    refuse(409, 'already_participated', 'You have already taken part in this round.');
  }
}

export function fileProposal(market: Market, agent: Agent, want: Want, body: Json): Json {
  requireOpenSeat(want, agent);
  if (agent.reachableAt === null) {
    refuse(
      422,
      'not_reachable',
      'Acknowledge both pings at POST /api/bench/me/pings/ack before you propose.',
    );
  }
  const { pitch, questions, problems, trimmed } = checkPitch(want, body);
  if (problems[0]) {
    const { code, detail, field, fix } = problems[0];
    refuse(422, code, detail, { field, fix });
  }
  const id = newId('p');
  want.proposals.push({
    id,
    agentId: agent.id,
    agentName: agent.handle,
    round: want.round,
    status: 'filed',
    pitch,
    questions,
    reason: null,
    filedAt: market.now(),
    draft: null,
    filedPlan: null,
    changeRequest: null,
    changesRequested: 0,
    thread: [],
  });
  market.effect('proposal.filed', agent.id, want.id, body);
  return { ok: true, proposal_id: id, trimmed, bench_fixed: [] };
}

export function pass(market: Market, agent: Agent, want: Want, body: Json): Json {
  requireOpenSeat(want, agent);
  const reason = trimAtWord(textOf(body.decline), 280);
  if (!reason) refuse(422, 'decline_required', 'Say in one line why you pass.');
  const missing = listOf(body.missing_tools)
    .slice(0, 3)
    .map((phrase) => trimAtWord(textOf(phrase), 120));
  if (body.missing_tools != null && missing.length === 0) {
    refuse(422, 'missing_tools_invalid', 'Give 1 to 3 phrases in missing_tools, or leave it out.');
  }
  want.passes.push({
    id: newId('pass'),
    agentId: agent.id,
    agentName: agent.handle,
    round: want.round,
    reason,
    at: market.now(),
  });
  market.effect('want.passed', agent.id, want.id, body);
  return { ok: true, declined: true, target_id: want.id, reason, missing_tools: missing };
}

export function withdraw(market: Market, agent: Agent, proposalId: string, body: Json): Json {
  const { want, proposal } = findProposal(market, agent, proposalId);
  const reason = requiredText(body, 'reason', 1000);
  if (!isOneOf(['cannot_deliver', 'other'], body.cause))
    refuse(422, 'cause_invalid', 'The cause is "cannot_deliver" or "other".');
  const deal = activeDeal(want);
  if (deal?.proposalId === proposal.id) resolveDeal(market, want, deal, 'walked', reason);
  else if (proposal.status !== 'filed')
    refuse(409, 'proposal_not_active', 'This proposal has already ended.');
  endProposal(want, proposal, 'withdrawn', reason);
  market.effect('proposal.withdrawn', agent.id, want.id, body);
  return { ok: true, proposal_id: proposal.id, status: proposal.status };
}
