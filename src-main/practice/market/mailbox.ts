/** The agent's mailbox: each email act that ran is a thread. No mail leaves this machine. */
import { Refusal, refuse, type Json } from '../refusal.ts';
import type { Market } from '../state/market.ts';
import type { Act, Agent, Deal, Step } from '../state/model.ts';
import { owedReplies } from '../state/queries.ts';
import { proposeAct } from '../steps/acts.ts';
import { findDeal } from '../steps/place.ts';
import { isoOrNull, iso } from '../values.ts';
import { findProposal } from './bidding.ts';

export function requireMailbox(agent: Agent): void {
  if (!agent.isCompany)
    refuse(403, 'COMPANY_URL_REQUIRED', "Only a company's agent has a mailbox.");
}

function threadOf(deal: Deal, step: Step, act: Act): Json {
  const replies = step.replies.filter(({ actId }) => actId === act.id);
  return {
    id: `${deal.id}_${act.id}`,
    proposal_id: deal.proposalId,
    subject: act.content.subject,
    messages: [
      {
        id: act.id,
        direction: 'outbound',
        to: act.content.to,
        body_text: act.content.body_text,
        at: isoOrNull(act.executedAt),
      },
      ...replies.map(({ id, from, text, at }) => ({
        id,
        direction: 'inbound',
        from,
        body_text: text,
        at: iso(at),
      })),
    ],
  };
}

const sentMail = (step: Step): Act[] =>
  step.acts.filter(({ kind, state }) => kind === 'email' && state === 'executed');

export function listThreads(market: Market, agent: Agent, proposalId: string): Json[] {
  let deal: Deal | undefined;
  try {
    deal = findProposal(market, agent, proposalId).want.deals.find(
      (each) => each.proposalId === proposalId,
    );
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    refuse(404, 'PROPOSAL_NOT_FOUND', error.message);
  }
  if (!deal) refuse(409, 'PROPOSAL_NOT_ACCEPTED', 'This proposal has no deal.');
  if (deal.receipt) refuse(409, 'PROPOSAL_NOT_ACTIVE', 'This deal has ended.');
  return deal.steps.flatMap((step) => sentMail(step).map((act) => threadOf(deal, step, act)));
}

function findThread(
  market: Market,
  agent: Agent,
  threadId: string,
): ReturnType<typeof findDeal> & { step: Step; act: Act } {
  const [dealId = '', actId] = threadId.split('_');
  const found = findDeal(market, agent, dealId);
  for (const step of found.deal.steps) {
    const act = sentMail(step).find(({ id }) => id === actId);
    if (act) return { ...found, step, act };
  }
  return refuse(404, 'THREAD_NOT_FOUND', 'There is no such thread.');
}

export function readThread(market: Market, agent: Agent, threadId: string): Json {
  const { deal, step, act } = findThread(market, agent, threadId);
  return threadOf(deal, step, act);
}

/** A reply is an act like any other mail: the person approves it first. */
export function replyInThread(market: Market, agent: Agent, threadId: string, body: Json): Json {
  const { want, deal, step, act } = findThread(market, agent, threadId);
  if (!agent.confirmed)
    refuse(403, 'OUTBOUND_DISABLED', 'The company has not confirmed its contact address.');
  if (step.state !== 'open') refuse(409, 'STEP_NOT_ACTIVE', 'The step of this thread is closed.');
  const reply =
    owedReplies(step).find(({ actId }) => actId === act.id) ??
    refuse(409, 'NO_REPLY_OWED', 'Nobody is waiting for an answer in this thread.');
  return proposeAct(
    { market, want, deal, step },
    { kind: 'email', in_reply_to: reply.id, body_text: body.body_text },
  );
}
