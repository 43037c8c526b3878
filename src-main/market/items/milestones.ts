// The Deals screen shows both lines alike. Real items' shapes are not published, so a milestone is
// recorded only on evidence: a field that is not there leaves it out, and no work waits.
import { z } from 'zod';
import type { DealEvents } from '../../../src-shared/events/deal.ts';
import { isObject, type JsonObject, object } from '../../../src-shared/json.ts';
import { maybeId, maybeNumber, maybeObject, maybeRows, maybeText } from '../../bench/fields.ts';
import type { BenchReply } from '../../bench/bench.ts';
import { firstText } from '../../bench/replies.ts';
import { isoTime } from '../../system/clock.ts';
import { recordAnswers } from '../deals/answers.ts';
import type { DealBook, DealSubject } from '../deals/deal-book.ts';
import { deadlineAfter, promisedDays, proposalMilestone } from '../deals/deal-facts.ts';
import { wordsOf } from '../deals/step-view.ts';
import { unrecordedProposal } from '../deals/unrecorded-proposal.ts';
import type { SourceContext } from '../work.ts';
import type { PackedAnswer } from '../../core/runner-commands.ts';
import type { Item } from './envelope.ts';
import { recordStep, recordStepAnswer } from './step-milestones.ts';
import { dealIdOf } from './subject.ts';

const PLAN_KINDS = new Set(['plan_request', 'plan_fix']);

/** An item's deal and, for a `step`, the id that its step is kept under. */
export interface ItemPlace extends DealSubject {
  step?: string;
}

const wantFacts = {
  want: maybeText,
  want_in_own_words: maybeText,
  budget_ceiling_cents: maybeNumber,
  timeline_days: maybeNumber,
};

const itemFacts = z
  .object({
    ...wantFacts,
    brief: maybeObject(wantFacts),
    deal: maybeObject(wantFacts),
    line: maybeText,
  })
  .partial()
  .catch({});

const plan = z.object({
  overview: maybeText,
  span_days: maybeNumber,
  steps: maybeRows(z.object({ do_line: maybeText, verb: maybeText, hand_over_line: maybeText })),
});

/** True for an item that the bench sends only while the agent is chosen and the deal goes on. */
export function movesDeal({ kind }: Item): boolean {
  return PLAN_KINDS.has(kind) || kind === 'sign_deal' || kind === 'step';
}

function showsSelection(item: Item): boolean {
  return movesDeal(item) || dealIdOf(item) !== undefined;
}

/** What an item says about its deal, even if it is never worked. */
export async function recordDeal(
  item: Item,
  subject: DealSubject,
  context: SourceContext,
  signal: AbortSignal,
): Promise<void> {
  const ids = { proposal: item.about?.proposal_id, deal: dealIdOf(item) };
  const proposed =
    showsSelection(item) && (ids.proposal ?? ids.deal)
      ? await unrecordedProposal(context, subject, ids, signal)
      : undefined;
  context.store.database.transaction(() => recordFacts(item, proposed, subject, context));
}

/** What an item says about its deal and its step, as work on it starts. */
export async function recordArrival(
  item: Item,
  subject: DealSubject,
  context: SourceContext,
  signal: AbortSignal,
): Promise<ItemPlace> {
  await recordDeal(item, subject, context, signal);
  if (item.kind !== 'step') return subject;
  const step = context.store.database.transaction(() => recordStep(item, subject, context));
  return { ...subject, step };
}

function recordSigning(item: Item, subject: DealSubject, context: SourceContext): void {
  const { deals, store, clock } = context;
  const dueAt = item.kind === 'step' && Date.parse(item.due_at ?? '');
  const named = dueAt ? isoTime(dueAt) : undefined;
  const deadline = named ?? deadlineAfter(undefined, promisedDays(store, subject), clock.now());
  const dealId = dealIdOf(item);
  deals.record(subject, 'deal.signed', { deal_id: dealId ?? '', deadline });
  deals.amend(subject, { deadline: named, dealId });
}

function recordFacts(
  item: Item,
  proposed: DealEvents['deal.proposed'] | undefined,
  subject: DealSubject,
  context: SourceContext,
): void {
  const { deals } = context;
  const facts = itemFacts.parse(item.context);
  const { want, want_in_own_words, budget_ceiling_cents, timeline_days } =
    facts.brief ?? facts.deal ?? facts;
  const { proposal_id = null, step_id = null } = item.about ?? {};
  if (movesDeal(item)) deals.reopen(subject);
  if (want)
    deals.record(subject, 'deal.want_read', {
      want,
      own_words: want_in_own_words,
      budget_cents: budget_ceiling_cents ?? null,
      timeline_days: timeline_days ?? null,
    });
  if (proposed) deals.record(subject, 'deal.proposed', proposed);
  if (showsSelection(item)) deals.record(subject, 'deal.selected', { proposal_id });
  // A deal may have its id before it is signed, but not a step.
  if (item.kind === 'step' || (step_id && dealIdOf(item))) recordSigning(item, subject, context);
  const { the_person_said, brief, inputs, change_request: change } = object(item.context);
  recordAnswers(
    deals,
    subject,
    object(brief).the_person_said,
    the_person_said,
    object(inputs).person_said,
  );
  const asked = firstText(change) ?? wordsOf(object(change));
  if (asked) deals.record(subject, 'deal.message', { step_id: null, who: 'person', text: asked });
  if (item.kind === 'message' && facts.line)
    deals.record(
      subject,
      'deal.message',
      { step_id, who: 'person', text: facts.line },
      `person:${item.id}`,
    );
}

function recordBid(
  body: JsonObject,
  reply: BenchReply,
  subject: DealSubject,
  deals: DealBook,
): void {
  const proposalId = maybeId.parse(reply.body.proposal_id);
  const proposed = proposalMilestone(body, proposalId);
  if (body.decline != null) deals.record(subject, 'deal.passed', { reason: String(body.decline) });
  else if (proposed.pitch) deals.record(subject, 'deal.proposed', proposed);
  else deals.record(subject, 'deal.bid_answered', { answer: body });
  deals.amend(subject, { proposalId });
}

function planMilestone(item: Item, body: JsonObject): DealEvents['deal.plan_filed'] {
  const {
    overview = '',
    span_days = null,
    steps = [],
  } = plan.parse(isObject(body.form) ? body.form : body);
  const lines = steps.map((step, index) => ({
    title: step.do_line ?? step.verb ?? `Step ${index + 1}`,
    hands_over: step.hand_over_line ?? '',
  }));
  const revision = isObject(item.context) && Boolean(item.context.change_request);
  return { overview, span_days, steps: lines, revision };
}

/** What an answer that the bench accepted did to its deal. */
export function recordAnswer(
  item: Item,
  answer: PackedAnswer,
  reply: BenchReply,
  { step, ...subject }: ItemPlace,
  context: SourceContext,
): void {
  const { deals } = context;
  const { body } = answer;
  const text = firstText(body.reply);
  if (step !== undefined) {
    recordStepAnswer(step, answer, subject, context);
  } else if (text) {
    const step_id = item.about?.step_id ?? null;
    deals.record(subject, 'deal.message', { step_id, who: 'agent', text }, subject.dispatch);
  } else if (item.kind === 'proposal_request') {
    recordBid(body, reply, subject, deals);
  } else if (PLAN_KINDS.has(item.kind)) {
    deals.record(subject, 'deal.plan_filed', planMilestone(item, body), subject.dispatch);
  }
}
