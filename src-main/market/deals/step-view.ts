import { type JsonObject, object, rows } from '../../../src-shared/json.ts';
import { number, omit, pick, text } from '../../bench/wire.ts';

/** The bench's current-step reply. */
export type StepView = JsonObject;

export interface OwedMessage {
  /** As the bench wrote it, since an id may be a number. */
  id: unknown;
  stepId: string | undefined;
  row: JsonObject;
}

const PULSE_LEAD_MS = 90_000;

export const stepOf = (view: StepView): JsonObject => object(view.current_step);

export const submissionOf = (view: StepView): JsonObject => object(view.submission);

/** The bench does not document which key holds a message's text, so the likely ones are tried. */
export function wordsOf(message: JsonObject): string | undefined {
  return ['text', 'body', 'message', 'words', 'content']
    .map((key) => text(message[key]))
    .find(Boolean);
}

export const personMessages = (view: StepView): JsonObject[] =>
  rows(object(view.step_thread).messages).filter(({ who }) => who !== 'agent');

/** The person's unanswered messages, oldest first: those on this step, then those on others. */
export function owedMessages(view: StepView): OwedMessage[] {
  const thread = object(view.step_thread);
  // A bench that does not list its unanswered messages still counts them.
  const unread = number(thread.unread_from_person) ?? 0;
  const fallback = unread > 0 ? personMessages(view).slice(-unread) : [];
  const here = rows(thread.unanswered_messages ?? fallback);
  const stepId = text(stepOf(view).id);
  return [...here, ...rows(thread.unanswered_elsewhere)].map((row) => ({
    id: row.id ?? row.message_id,
    stepId: text(row.step_id) ?? stepId,
    row,
  }));
}

export const owedReplies = (view: StepView): JsonObject[] =>
  rows(view.owed_replies).filter((reply) => !reply.answered_at);

export const owesAnswer = (view: StepView): boolean =>
  owedMessages(view).length > 0 || owedReplies(view).length > 0;

/** Whether the step's next move is the agent's. Unanswered messages need a reply either way. */
export function isAgentsTurn(view: StepView): boolean {
  const turn = view.turn ?? submissionOf(view).turn;
  if (turn == null) {
    if (view.current_step == null) return false;
    return (text(stepOf(view).state) ?? 'agent_working') === 'agent_working';
  }
  return (text(turn) ?? text(object(turn).whose_turn) ?? text(object(turn).party)) === 'agent';
}

export function isPulseDue(view: StepView, now: number): boolean {
  const pulse = object(view.latest_work_pulse);
  const dueAt = Date.parse(String(pulse.next_due_at));
  return pulse.overdue === true || Number.isNaN(dueAt) || dueAt - now <= PULSE_LEAD_MS;
}

export function needsFinalPulse(view: StepView): boolean {
  return (
    submissionOf(view).completion_recorded_on_outcome !== true &&
    number(object(view.latest_work_pulse).progress_percent) !== 100
  );
}

export const hasApprovedOutsideAct = (view: StepView): boolean =>
  rows(view.acts).some(({ kind, state }) => kind === 'outside' && state === 'approved');

/** The states that an act can reach with no decision by the person. */
const UNDECIDED: unknown[] = ['pending', 'held', 'failed', 'stopped'];

/**
 * What a person wrote or sent back, and how far a loop has come. `heard` counts their messages so
 * far: the bench stops showing one once it is answered, but the step is not as it was before.
 */
export function certainInput(view: StepView, heard: number): JsonObject {
  return {
    heard,
    step: pick(stepOf(view), ['id', 'rounds_used', 'har_responses']),
    loop: pick(object(stepOf(view).repeats), ['current']),
  };
}

/** The parts of a step that only someone other than the agent changes. */
export function outsideInput(view: StepView, heard: number): JsonObject {
  const decided = rows(view.acts).filter(({ state }) => !UNDECIDED.includes(state));
  return {
    ...certainInput(view, heard),
    owed_messages: owedMessages(view).map(({ id }) => id),
    owed_replies: owedReplies(view).map(({ id }) => id),
    inbound_replies: rows(view.inbound_replies).length,
    acts: decided.map((act) => pick(act, ['act_id', 'state', 'note'])),
    drafts_sent_back: view.drafts_sent_back,
    work_sent_back: view.work_sent_back_count ?? rows(view.work_sent_back).length,
    grants: object(view.access).grants,
    materials: view.released_materials_count ?? rows(view.released_materials).length,
  };
}

/** What makes a step new work for the loop guard. */
export function stateOfStep(view: StepView, heard: number): JsonObject {
  return {
    ...outsideInput(view, heard),
    // The agent's own uploads, and its report that it is running or parked, make no work new.
    current_step: omit(stepOf(view), ['worker_status', 'file_receipts']),
    deal: view.deal,
    acts: rows(view.acts).map((act) => pick(act, ['act_id', 'state', 'note'])),
  };
}
