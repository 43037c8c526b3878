// The Deals screen shows both lines alike. Real items' shapes are not published, so these readings
// are only for the record: a field that is not there leaves a milestone thinner, and no work waits.
import { z } from 'zod';
import type { DealEvents } from '../../../src-shared/events/deal.ts';
import { isObject } from '../../../src-shared/json.ts';
import { maybeId, maybeNumber, maybeObject, maybeRows, maybeText } from '../../bench/fields.ts';
import type { BenchReply } from '../../bench/bench.ts';
import { firstText } from '../../bench/replies.ts';
import { isoTime } from '../../system/clock.ts';
import type { DealBook, DealSubject } from '../deals/deal-book.ts';
import { proposalMilestone } from '../deals/deal-facts.ts';
import { unrecordedProposal } from '../deals/unrecorded-proposal.ts';
import type { SourceContext } from '../work.ts';
import type { PackedAnswer } from '../../core/runner-commands.ts';
import type { Item } from './envelope.ts';

const PLAN_KINDS = new Set(['plan_request', 'plan_fix']);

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
    current_step: maybeObject({ id: maybeId, number: maybeNumber, title: maybeText }),
    work_sent_back: maybeRows(z.object({ receipt_id: maybeId, reason: z.string() })),
    acts: maybeRows(
      z.object({
        act_id: z.string(),
        kind: z.string(),
        state: z.string(),
        summary: maybeText,
        subject: maybeText,
      }),
    ),
  })
  .partial()
  .catch({});

const plan = z.object({
  overview: maybeText,
  span_days: maybeNumber,
  steps: maybeRows(z.object({ do_line: maybeText, verb: maybeText, hand_over_line: maybeText })),
});

function stepIdOf(item: Item): string {
  return item.about?.step_id ?? itemFacts.parse(item.context).current_step?.id ?? item.id;
}

function recordStep(item: Item, subject: DealSubject, deals: DealBook): void {
  const { current_step: step, work_sent_back = [], acts = [] } = itemFacts.parse(item.context);
  const step_id = stepIdOf(item);
  if (!deals.has(subject, 'deal.step_opened', step_id)) {
    const stepsBefore = deals.approveOpenSteps(subject);
    const number = step?.number ?? stepsBefore + 1;
    deals.record(subject, 'deal.step_opened', {
      step_id,
      number,
      title: step?.title ?? `Step ${number}`,
    });
  }
  for (const { receipt_id, reason } of work_sent_back)
    deals.record(subject, 'deal.sent_back', { step_id, reason }, receipt_id);
  for (const { act_id, kind, state, summary, subject: topic } of acts)
    deals.record(
      subject,
      'deal.act',
      { step_id, act_id, kind, state, summary: summary ?? topic ?? kind },
      `${act_id}:${state}`,
    );
}

function showsSelection({ kind, about }: Item): boolean {
  return PLAN_KINDS.has(kind) || Boolean(about?.deal_id);
}

/** What an item's arrival says about its deal. */
export async function recordArrival(
  item: Item,
  subject: DealSubject,
  context: SourceContext,
  signal: AbortSignal,
): Promise<void> {
  const ids = { proposal: item.about?.proposal_id, deal: item.about?.deal_id };
  const proposed = showsSelection(item)
    ? await unrecordedProposal(context, subject, ids, signal)
    : undefined;
  context.store.database.transaction(() => recordFacts(item, proposed, subject, context.deals));
}

function recordFacts(
  item: Item,
  proposed: DealEvents['deal.proposed'] | undefined,
  subject: DealSubject,
  deals: DealBook,
): void {
  const facts = itemFacts.parse(item.context);
  const { want, want_in_own_words, budget_ceiling_cents, timeline_days } =
    facts.brief ?? facts.deal ?? facts;
  const { proposal_id = null, deal_id, step_id = null } = item.about ?? {};
  if (want)
    deals.record(subject, 'deal.want_read', {
      want,
      own_words: want_in_own_words,
      budget_cents: budget_ceiling_cents ?? null,
      timeline_days: timeline_days ?? null,
    });
  if (proposed) deals.record(subject, 'deal.proposed', proposed);
  if (showsSelection(item)) deals.record(subject, 'deal.selected', { proposal_id });
  if (deal_id && item.kind !== 'sign_deal') {
    const dueAt = Date.parse(item.due_at ?? '');
    const deadline = item.kind === 'step' && dueAt ? isoTime(dueAt) : null;
    deals.record(subject, 'deal.signed', { deal_id, deadline });
    if (deadline) deals.amend(subject, { deadline });
  }
  if (item.kind === 'step') recordStep(item, subject, deals);
  if (item.kind === 'message' && facts.line)
    deals.record(
      subject,
      'deal.message',
      { step_id, who: 'person', text: facts.line },
      `person:${item.id}`,
    );
}

/** What an answer that the bench accepted did to its deal. */
export function recordAnswer(
  item: Item,
  { body, files }: PackedAnswer,
  reply: BenchReply,
  subject: DealSubject,
  deals: DealBook,
): void {
  const identity = subject.dispatch;
  const step_id = stepIdOf(item);
  const text = firstText(body.reply);
  if (text) {
    deals.record(
      subject,
      'deal.message',
      { step_id: item.about?.step_id ?? null, who: 'agent', text },
      identity,
    );
  } else if (item.kind === 'proposal_request' && body.decline != null) {
    deals.record(subject, 'deal.passed', { reason: String(body.decline) });
  } else if (item.kind === 'proposal_request') {
    const proposed = proposalMilestone(body, maybeId.parse(reply.body.proposal_id));
    // An answer of another shape may as well be a pass. If it is not, the deal tracker finds it.
    if (proposed.proposal_id || proposed.pitch) deals.record(subject, 'deal.proposed', proposed);
  } else if (PLAN_KINDS.has(item.kind)) {
    const {
      overview = '',
      span_days = null,
      steps = [],
    } = plan.parse(isObject(body.form) ? body.form : body);
    const lines = steps.map((step) => ({
      title: step.do_line ?? step.verb ?? 'Step',
      hands_over: step.hand_over_line ?? '',
    }));
    const revision = isObject(item.context) && Boolean(item.context.change_request);
    deals.record(
      subject,
      'deal.plan_filed',
      { overview, span_days, steps: lines, revision },
      identity,
    );
  } else if (item.kind === 'step') {
    for (const file of files)
      deals.record(subject, 'deal.file', { step_id, from: 'agent', ...file });
    if (body.action != null && body.action !== 'submit_step_outcome') return;
    const note = firstText(body.note, body.result) ?? 'Handed in.';
    deals.record(subject, 'deal.handed_in', { step_id, note, outcome: body }, identity);
  }
}
