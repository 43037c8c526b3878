/** The moves that keep a step going without handing it in. */
import { refuse, type Json } from '../refusal.ts';
import { openItems, owedMessages, owedReplies, roundsUsed } from '../state/queries.ts';
import { DAY, isOneOf, newId, optionalText, requiredText, textOf } from '../values.ts';
import { checkContent, hasBareLink } from './content-rules.ts';
import { requireAgentsTurn, requireNoOwedReply, type StepPlace } from './place.ts';
import { resolveDeal } from './progress.ts';
import { liveParts, PULSE_CADENCE, pulseRow, threadView, waitView } from './step-parts.ts';
import { WAIT_KINDS } from './schemas.ts';

function record({ market, want, deal, step }: StepPlace, kind: string, body: Json): void {
  market.effect(kind, deal.agentId, want.id, { step_id: step.id, ...body });
}

/** Only a reply that names a message clears it, together with all before it. */
export function postMessage(place: StepPlace, body: Json): Json {
  const { market, deal, step } = place;
  const text = requiredText(body, 'reply', 4000);
  checkContent('reply', text);
  const named = [body.answering ?? []].flat();
  if (!named.every((id) => step.thread.some((message) => message.id === id))) {
    refuse(422, 'answering_unknown', 'answering names a message that is not on this step.', {
      field: 'answering',
    });
  }
  const answered = owedMessages(
    step.thread.slice(0, step.thread.findLastIndex(({ id }) => named.includes(id)) + 1),
  );
  for (const message of answered) message.owed = false;
  const id = newId('m');
  step.thread.push({ id, who: 'agent', text, at: market.now(), owed: false });
  record(place, 'message.posted', body);
  const { unanswered_messages, unread_from_person } = threadView(deal, step);
  return {
    ok: true,
    message: { id },
    answered: answered.map((message) => message.id),
    answering_key_read: named.length > 0 ? 'answering' : null,
    unanswered_messages,
    unread_from_person,
  };
}

export function checkIn(place: StepPlace, body: Json): Json {
  const { market, deal, step } = place;
  requireAgentsTurn(step);
  const lines = {
    changed: requiredText(body, 'changed', 280),
    now: requiredText(body, 'now', 280),
    next: requiredText(body, 'next', 280),
  };
  const blocker = optionalText(body, 'blocker', 280);
  for (const [field, text] of Object.entries({ ...lines, blocker: blocker ?? '' })) {
    checkContent(field, text);
    if (hasBareLink(text))
      refuse(422, 'link_in_check_in', 'A check-in carries no links.', { field });
  }
  const percent = body.progress_percent;
  if (!isOneOf(PULSE_CADENCE.checkpoints, percent))
    refuse(422, 'progress_invalid', 'progress_percent is 0, 25, 50, 75 or 100.');
  const last = step.pulses.at(-1);
  const sameRound = last && last.at > (step.handIns.at(-1)?.at ?? 0);
  if (
    sameRound &&
    percent <= last.percent &&
    !blocker &&
    !pulseRow(step, last, market.now()).overdue
  ) {
    refuse(
      422,
      'ask_not_open',
      'Nothing has moved. Hand in the work, or report progress or a blocker.',
    );
  }
  const pulse = { id: newId('w'), percent, now: lines.now, blocker, at: market.now() };
  step.pulses.push(pulse);
  step.wait = null;
  record(place, 'check-in.posted', body);
  return { ok: true, work_pulse: pulseRow(step, pulse, market.now()), ...liveParts(deal, step) };
}

export function declareWait(place: StepPlace, body: Json): Json {
  const { market, step } = place;
  if (body.end === true) {
    step.wait = null;
  } else {
    requireAgentsTurn(step);
    requireNoOwedReply(step);
    if (!isOneOf(WAIT_KINDS, body.on))
      refuse(422, 'wait_invalid', `on is one of ${WAIT_KINDS.join(', ')}.`, { field: 'on' });
    const until = body.until == null ? market.now() + 3 * DAY : Date.parse(textOf(body.until));
    if (!(until > market.now() && until <= market.now() + 7 * DAY))
      refuse(422, 'wait_invalid', 'until is an ISO date within the next 7 days.', {
        field: 'until',
      });
    step.wait = {
      on: body.on,
      who: requiredText(body, 'who', 280),
      what: requiredText(body, 'what', 280),
      until,
    };
  }
  record(place, step.wait ? 'wait.declared' : 'wait.ended', body);
  return { ok: true, waiting_outside: waitView(step) };
}

export function dismissReply(place: StepPlace, replyId: unknown, body: Json): Json {
  requiredText(body, 'reason', 280);
  const reply =
    owedReplies(place.step).find(({ id }) => id === replyId) ??
    refuse(404, 'reply_not_owed', 'No such reply is owed.');
  reply.answeredAt = place.market.now();
  record(place, 'reply.dismissed', body);
  return { ok: true };
}

export function reportStatus(place: StepPlace, body: Json): Json {
  if (!isOneOf(['running', 'parked'], body.state))
    refuse(422, 'state_invalid', 'state is "running" or "parked".');
  const round = roundsUsed(place.step);
  if (body.round !== round) refuse(409, 'stale_round', `This step is in round ${round}.`);
  const reason = optionalText(body, 'reason', 280);
  place.step.parkedReason = body.state === 'parked' ? (reason ?? 'No reason was given.') : null;
  record(place, `worker.${body.state}`, body);
  return { ok: true };
}

export function skipItem(place: StepPlace, body: Json): Json {
  requireAgentsTurn(place.step);
  requiredText(body, 'reason', 280);
  const open = openItems(place.step);
  const item =
    open.find((each) => each.item === body.repeat_item) ??
    refuse(422, 'repeat_item_not_open', 'Name one of the open items.', {
      open_items: open.map((each) => each.item),
    });
  item.status = 'skipped';
  record(place, 'item.skipped', body);
  return { ok: true };
}

export function failStep(place: StepPlace, body: Json): Json {
  const reason = requiredText(body, 'reason', 1000);
  record(place, 'step.failed', body);
  resolveDeal(place.market, place.want, place.deal, 'failed', reason);
  return { ok: true };
}
