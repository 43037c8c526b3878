/** The pieces of a step that several replies share. */
import type { Json } from '../refusal.ts';
import type { Act, Deal, Message, Pulse, Step } from '../state/model.ts';
import { owedMessages, owedReplies } from '../state/queries.ts';
import { iso, isoOrNull, MINUTE } from '../values.ts';

export const PULSE_CADENCE = { every_minutes: 30, checkpoints: [0, 25, 50, 75, 100] };

export const stepDoor = (deal: Deal, step: Step): string =>
  `/api/bench/deals/${deal.id}/steps/${step.id}`;

export const messageRow = ({ id, who, text, at }: Message): Json => ({
  id,
  who,
  text,
  posted_at: iso(at),
});

export function pulseRow(step: Step, pulse: Pulse, now: number): Json {
  const due = pulse.at + PULSE_CADENCE.every_minutes * MINUTE;
  return {
    id: pulse.id,
    step_id: step.id,
    progress_percent: pulse.percent,
    blocker: pulse.blocker,
    posted_at: iso(pulse.at),
    next_due_at: iso(due),
    overdue: now > due && !step.wait,
  };
}

function unansweredRows(deal: Deal, step: Step): Json[] {
  return owedMessages(step.thread).map((message) => ({
    ...messageRow(message),
    step_id: step.id,
    answer_with: { call: `POST ${stepDoor(deal, step)}/messages`, answering: message.id },
  }));
}

/** `messages` holds only what the person wrote since the agent last spoke. */
export function threadView(deal: Deal, step: Step): Json {
  const unread = step.thread.slice(step.thread.findLastIndex(({ who }) => who === 'agent') + 1);
  return {
    messages: unread.map(messageRow),
    unread_from_person: unread.length,
    unanswered_messages: unansweredRows(deal, step),
    unanswered_elsewhere: deal.steps
      .filter((other) => other !== step)
      .flatMap((other) => unansweredRows(deal, other)),
    thread_count: step.thread.length,
    post_reply: `POST ${stepDoor(deal, step)}/messages`,
  };
}

export const waitView = ({ wait }: Step): Json | null =>
  wait && { ...wait, until: iso(wait.until) };

export function actRow(act: Act): Json {
  const ran = act.kind === 'calls' && act.state === 'executed';
  return {
    ...act.content,
    act_id: act.id,
    kind: act.kind,
    state: act.state,
    repeat_item: act.repeatItem,
    note: act.note,
    error: act.error,
    words: act.evidence ?? act.content.body_text ?? act.content.words ?? null,
    executed_at: isoOrNull(act.executedAt),
    read_results: ran
      ? [{ run: 1, ran: true, count: 0, items: [], facts: ['Practice: no real account was read.'] }]
      : [],
  };
}

export function liveParts(deal: Deal, step: Step): Json {
  return {
    pulse_cadence: PULSE_CADENCE,
    step_thread: threadView(deal, step),
    waiting_outside: waitView(step),
    inbound_replies: step.replies.map(({ id, from, text, at }) => ({
      id,
      from,
      text,
      received_at: iso(at),
    })),
    owed_replies: owedReplies(step).map(({ id, from, text }) => ({
      id,
      from,
      snippet: text,
      answered_at: null,
      answer_with: { kind: 'email', in_reply_to: id, body_text: '' },
    })),
    acts: step.acts.map(actRow),
    drafts_sent_back: step.acts
      .filter(({ kind, state }) => kind === 'email' && state === 'sent_back')
      .map(({ id, note }) => ({ approval_id: id, sent_back_reason: note })),
  };
}
