import { type JsonObject, object, rows } from '../../../../src-shared/json.ts';
import type { WantRound } from '../../../../src-shared/market.ts';
import { recordAnswers } from '../../deals/answers.ts';
import type { DealSubject } from '../../deals/deal-book.ts';
import { deadlineAfter } from '../../deals/deal-facts.ts';
import type { SourceContext } from '../../work.ts';
import { number, text, withoutEmpty } from '../../../bench/wire.ts';
import type { StepAddress } from './forms.ts';
import {
  owedMessages,
  personMessages,
  stepOf,
  type StepView,
  wordsOf,
} from '../../deals/step-view.ts';

function actSummary(act: JsonObject): string {
  const named = [act.subject, act.summary, act.title, act.words, act.what, act.body_text];
  return named.map(text).find(Boolean) ?? `${text(act.kind) ?? 'email'} act`;
}

/** An act is recorded once in each state that it reaches. */
export function recordAct(
  { deals }: SourceContext,
  subject: DealSubject,
  step: string,
  act: JsonObject,
): void {
  const id = text(act.act_id);
  if (!id) return;
  // A reply says `held` for what the step's list calls `pending`.
  const state = (text(act.state) ?? text(act.status) ?? 'held').replace('pending', 'held');
  const payload = {
    step_id: step,
    act_id: id,
    kind: text(act.kind) ?? 'email',
    state,
    summary: actSummary(act),
    ...withoutEmpty({ note: text(act.note) ?? text(act.error) }),
  };
  deals.record(subject, 'deal.act', payload, `${id}:${state}`);
}

function recordEarlierSteps(context: SourceContext, subject: WantRound, view: StepView): void {
  for (const earlier of rows(view.earlier_steps)) {
    const id = text(earlier.step_id);
    if (!id) continue;
    const step = { step_id: id, number: number(earlier.number) ?? 0 };
    context.deals.record(subject, 'deal.step_opened', {
      ...step,
      title: text(earlier.title) ?? '',
    });
    for (const act of rows(earlier.act_results)) recordAct(context, subject, id, act);
    context.deals.record(subject, 'deal.step_approved', step);
  }
}

/** Records what the bench's account of a step shows to have happened. Seeing it again adds nothing. */
export function recordMilestones(
  context: SourceContext,
  subject: WantRound,
  at: StepAddress,
  view: StepView,
): void {
  const { deals } = context;
  const step = stepOf(view);
  const { signed_at, timeline_days } = object(view.deal);
  // Without the time of the signing, the deadline is left to the agent's list of proposals.
  const deadline = text(signed_at)
    ? deadlineAfter(text(signed_at), number(timeline_days), context.clock.now())
    : null;
  deals.record(subject, 'deal.signed', { deal_id: at.deal, deadline });
  recordAnswers(deals, subject, view.the_person_said);
  recordEarlierSteps(context, subject, view);
  const opened = {
    step_id: at.step,
    number: number(step.number) ?? 0,
    title: text(step.title) ?? '',
  };
  deals.record(subject, 'deal.step_opened', opened);

  for (const act of rows(view.acts)) recordAct(context, subject, at.step, act);
  for (const [index, back] of rows(view.work_sent_back).entries()) {
    const reason = text(back.reason) ?? 'No reason was given.';
    deals.record(
      subject,
      'deal.sent_back',
      { step_id: at.step, reason },
      `${at.step}:${text(back.receipt_id) ?? index}`,
    );
  }
  recordMessages(context, subject, at.step, view);
  // The bench shows a step's replies only while that step is open.
  for (const reply of [...rows(view.inbound_replies), ...rows(view.owed_replies)]) {
    const words = wordsOf(reply) ?? text(reply.body_text) ?? text(reply.snippet);
    if (!words) continue;
    const payload = { step_id: at.step, from: text(reply.from) ?? '', text: words };
    deals.record(subject, 'deal.outside_reply', payload, text(reply.id));
  }
}

export function recordMessages(
  { deals }: SourceContext,
  subject: WantRound,
  step: string,
  view: StepView,
): void {
  const messages = [...personMessages(view), ...owedMessages(view).map(({ row }) => row)];
  for (const message of messages) {
    const words = wordsOf(message);
    if (!words) continue;
    const payload = {
      step_id: text(message.step_id) ?? step,
      who: 'person',
      text: words,
    } as const;
    deals.record(
      subject,
      'deal.message',
      payload,
      `person:${text(message.id ?? message.message_id) ?? words}`,
    );
  }
}
