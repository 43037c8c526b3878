import { z } from 'zod';
import { oneLine } from '../../../src-shared/format.ts';
import { maybeId, maybeNumber, maybeObject, maybeRows, maybeText } from '../../bench/fields.ts';
import { firstText } from '../../bench/replies.ts';
import type { PackedAnswer } from '../../core/runner-commands.ts';
import type { DealSubject } from '../deals/deal-book.ts';
import type { SourceContext } from '../work.ts';
import type { Item } from './envelope.ts';

const LONGEST_TITLE = 200;
const FINISHED = /^(done|complete|deliver|finish|submit)/i;

const stepFacts = z
  .object({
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

/**
 * Where the bench names no step, every item is more of the same work until a hand-in is accepted.
 * The one after that may be the next step or the last one sent back, so it shows no approval.
 */
function openUnnamedStep(
  item: Item,
  subject: DealSubject,
  { deals, store }: SourceContext,
): string {
  const { want, round } = subject;
  const newest = { want, round, newestFirst: true, limit: 1 };
  const [opened] = store.journal.read({ ...newest, kinds: ['deal.step_opened'] });
  const [handedIn] = store.journal.read({ ...newest, kinds: ['deal.handed_in'] });
  if (opened && opened.payload.step_id !== handedIn?.payload.step_id) return opened.payload.step_id;
  const number = (opened?.payload.number ?? 0) + 1;
  const step_id = `asked-${number}`;
  const title = oneLine(firstText(item.do)?.split('\n', 1)[0] ?? 'Work on the deal', LONGEST_TITLE);
  deals.record(subject, 'deal.step_opened', { step_id, number, title, unnumbered: true });
  return step_id;
}

/** Records what a `step` item says about its step, and returns the id that the step is kept under. */
export function recordStep(item: Item, subject: DealSubject, context: SourceContext): string {
  const { deals } = context;
  const { current_step: step, work_sent_back = [], acts = [] } = stepFacts.parse(item.context);
  const step_id = item.about?.step_id ?? step?.id ?? openUnnamedStep(item, subject, context);
  if (!deals.has(subject, 'deal.step_opened', step_id)) {
    const stepsBefore = deals.approveOpenSteps(subject);
    const number = step?.number ?? stepsBefore + 1;
    const title = step?.title ?? `Step ${number}`;
    deals.record(subject, 'deal.step_opened', { step_id, number, title });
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
  return step_id;
}

/** An accepted answer is a hand-in unless it says that it is some other move. */
export function recordStepAnswer(
  step_id: string,
  { body, files }: PackedAnswer,
  subject: DealSubject,
  { deals }: SourceContext,
): void {
  for (const { at, ...file } of files)
    deals.record(subject, 'deal.file', { step_id, from: 'agent', ...file });
  const status = firstText(body.status) ?? 'done';
  const text = firstText(
    body.reply,
    body.question,
    /question|input|^ask/i.test(status) && body.result,
  );
  if (text)
    deals.record(subject, 'deal.message', { step_id, who: 'agent', text }, subject.dispatch);
  const action = body.action ?? 'submit_step_outcome';
  if (text || action !== 'submit_step_outcome' || !FINISHED.test(status)) return;
  const note = firstText(body.note, body.result) ?? 'Handed in.';
  deals.record(subject, 'deal.handed_in', { step_id, note, outcome: body }, subject.dispatch);
}
