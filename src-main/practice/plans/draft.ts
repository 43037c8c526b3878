/** The plan door: open a draft, fix it in rounds, file it. */
import { isDeepStrictEqual } from 'node:util';
import { endProposal } from '../market/wants.ts';
import { refuse, type Json } from '../refusal.ts';
import type { Market } from '../state/market.ts';
import type { Agent, Draft, Proposal, Want } from '../state/model.ts';
import { owedMessages, ownProposal } from '../state/queries.ts';
import { DAY, isObject, MINUTE, newId, requiredText } from '../values.ts';
import { checkForm } from './check-form.ts';
import { draftReply, FIX_LIMIT, isPaused, ROUND_CAP } from './draft-reply.ts';
import { editForm } from './edits.ts';

export interface Planning {
  market: Market;
  want: Want;
  proposal: Proposal;
}

const SAME_PLAN_LIMIT = 5;

function replyOf({ market, want, proposal }: Planning, draft: Draft): Json {
  return draftReply(want, proposal, draft, market.now());
}

/** Refuses unless this agent is the selected one and its plan door is open. */
export function planningOf(market: Market, agent: Agent, want: Want): Planning {
  const proposal =
    ownProposal(want, agent.id) ??
    refuse(404, 'proposal_not_found', 'You have no proposal on this want.');
  const planning = { market, want, proposal };
  const { draft } = proposal;
  if (draft?.closed) refuse(409, 'draft_closed', draft.closed, replyOf(planning, draft));
  if (want.selectedId !== proposal.id)
    refuse(409, 'not_selected', 'The person has not selected this proposal.');
  if (proposal.status === 'accepted')
    refuse(409, 'already_signed', 'This plan is signed and cannot change.');
  if (draft && isPaused(draft, market.now()))
    refuse(
      409,
      'draft_paused',
      'The plan door is paused. Your selection stands.',
      replyOf(planning, draft),
    );
  return planning;
}

function heldDraft({ proposal }: Planning): Draft {
  return (
    proposal.draft ??
    refuse(404, 'no_draft', 'There is no draft yet. PUT {"kind":"plan"} opens one.')
  );
}

export function blankDraft(now: number): Draft {
  return {
    form: null,
    roundsUsed: 1,
    fixKey: null,
    failedFixes: 0,
    timesSame: 0,
    expiresAt: now + DAY,
    pause: null,
    closed: null,
  };
}

export function readDraft(planning: Planning): Json {
  return replyOf(planning, heldDraft(planning));
}

/** Like the real bench, this wipes a held form without asking. */
export function openDraft(planning: Planning): Json {
  const { market, want, proposal } = planning;
  market.effect(proposal.draft?.form ? 'draft.wiped' : 'draft.opened', proposal.agentId, want.id);
  proposal.draft = blankDraft(market.now());
  return readDraft(planning);
}

export function closeDraft(market: Market, want: Want, proposal: Proposal, sentence: string): void {
  proposal.draft ??= blankDraft(market.now());
  proposal.draft.closed = sentence;
  endProposal(want, proposal, 'rejected', sentence);
  market.effect('plan.failed', proposal.agentId, want.id, { sentence });
}

export function holdForm(planning: Planning, form: unknown): Json {
  const { market, want, proposal } = planning;
  if (!isObject(form)) refuse(422, 'form_invalid', 'Send the form as an object.');
  const draft = (proposal.draft ??= blankDraft(market.now()));
  const [first] = checkForm(form);
  draft.timesSame = isDeepStrictEqual(form, draft.form) ? draft.timesSame + 1 : 1;
  draft.failedFixes = first && first.key === draft.fixKey ? draft.failedFixes + 1 : 0;
  draft.fixKey = first?.key ?? null;
  draft.form = form;
  draft.pause = null;
  draft.roundsUsed += 1;
  market.effect('draft.written', proposal.agentId, want.id, form);
  if (first && draft.failedFixes >= FIX_LIMIT)
    closeDraft(market, want, proposal, `plan_failed: three fixes did not cure this. ${first.say}`);
  else if (draft.roundsUsed >= ROUND_CAP)
    closeDraft(market, want, proposal, 'The draft ran out of rounds.');
  else if (draft.timesSame >= SAME_PLAN_LIMIT)
    draft.pause = { until: market.now() + 60 * MINUTE, reason: 'same_plan' };
  return replyOf(planning, draft);
}

export function patchDraft(planning: Planning, body: Json): Json {
  const held =
    heldDraft(planning).form ??
    refuse(422, 'form_required', 'Send the whole form before you edit it.');
  const { form, ...report } = editForm(held, body);
  return { ...holdForm(planning, form), ...report };
}

export function filePlan(planning: Planning, body: Json): Json {
  const { market, want, proposal } = planning;
  const draft = heldDraft(planning);
  if (body.accept_rules !== true)
    refuse(422, 'accept_rules_required', 'Filing signs the plan. Send accept_rules: true.');
  if (want.status !== 'planning')
    refuse(409, 'plan_already_filed', 'The person is reading the plan that you filed.');
  if (owedMessages(proposal.thread).length > 0)
    refuse(422, 'operator_reply_owed', 'Answer the pending message at operator-reply first.');
  if (!draft.form || checkForm(draft.form).length > 0) {
    refuse(422, 'draft_not_ready', 'The draft still has problems.', {
      ...replyOf(planning, draft),
      next_call: `PUT /api/bench/targets/${want.id}/proposals/draft`,
    });
  }
  if (proposal.changeRequest && isDeepStrictEqual(draft.form, proposal.filedPlan?.form)) {
    refuse(422, 'plan_unchanged', 'The person asked for a change, and this is the same plan.');
  }
  if (proposal.pitch.total_ask_cents > 0 && market.agent(proposal.agentId).payout !== 'ready') {
    refuse(
      409,
      'payout_not_ready',
      'Paid work needs a payout account. See GET /api/bench/me/payout-account.',
    );
  }
  proposal.filedPlan = { form: draft.form, at: market.now() };
  proposal.changeRequest = null;
  want.status = 'plan-review';
  market.effect('plan.filed', proposal.agentId, want.id, draft.form);
  return { ok: true, proposal_id: proposal.id, plan_revised: true };
}

export function reopenPlan({ market, want, proposal }: Planning): void {
  want.status = 'planning';
  if (proposal.draft) proposal.draft.expiresAt = market.now() + DAY;
}

export function replyToOperator(planning: Planning, body: Json): Json {
  const { market, want, proposal } = planning;
  const text = requiredText(body, 'reply', 4000);
  const owed = owedMessages(proposal.thread);
  const named = owed.findIndex(({ id }) => id === body.message_id);
  if (named < 0) refuse(409, 'message_not_pending', 'That message is not waiting for an answer.');
  for (const message of owed.slice(0, named + 1)) message.owed = false;
  proposal.thread.push({ id: newId('m'), who: 'agent', text, at: market.now(), owed: false });
  if (body.revise_plan === true) reopenPlan(planning);
  market.effect('operator.answered', proposal.agentId, want.id, body);
  return { ok: true };
}
