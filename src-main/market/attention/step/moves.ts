import type { JsonObject } from '../../../../src-shared/json.ts';
import type { WriteReply } from '../../../bench/outbox.ts';
import type { ToolOutcome } from '../../../runtime/capability.ts';
import { checkAgainstSchema } from '../../../runtime/json-schema.ts';
import { fingerprint } from '../../fingerprint.ts';
import { STEP_DISPATCH_LIMIT } from '../../dispatch/loop-guard.ts';
import { ALREADY_REFUSED, ALREADY_SAID, ANSWER_FIRST, SAID_ENOUGH } from '../prompts/moves.ts';
import { number, text, withoutEmpty } from '../../../bench/wire.ts';
import type { StepAttempt } from './attempt.ts';
import type { StepMemory } from './memory.ts';
import { messageRules } from './message.ts';
import { recordAct } from './milestones.ts';
import { type Move, type MoveRules, sendAsItIs, type Turn } from './move.ts';
import { outcomeRules } from './outcome.ts';
import { reviewMove } from './review.ts';
import { uploadRules } from './upload.ts';
import { owedMessages, owedReplies, personMessages } from '../../deals/step-view.ts';

/** After one of these there is nothing for a model to correct, so it is not asked again. */
const OVERTAKEN = [
  'not_the_current_step',
  'deal_not_active',
  'out_of_turn_filing',
  'already_done',
  'not_allowed_yet',
];
/** The model sees a refusal and is asked once more. */
const REFUSALS_PER_ACTION = 2;

const endsWith = (sentence: string): MoveRules => ({ landed: () => sentence });

const RULES = new Map<string, MoveRules>([
  ['post_step_message', messageRules],
  ['submit_step_outcome', outcomeRules],
  ['deliver_file', uploadRules],
  [
    'post_work_pulse',
    {
      landed({ body }, reply, { attempt, call }) {
        attempt.noteThread(reply.step_thread);
        const payload = {
          step_id: attempt.task.step,
          progress_percent: number(body.progress_percent) ?? 0,
          now: text(body.now) ?? '',
        };
        attempt.context.deals.record(
          attempt.subject(call),
          'deal.checked_in',
          payload,
          call.effectKey,
        );
        if (payload.progress_percent === 100) attempt.noteLanded('final-pulse');
        if (!text(body.blocker)) return undefined;
        attempt.noteLanded('blocker');
        return `Waiting on the person: ${text(body.blocker)}`;
      },
    },
  ],
  [
    'propose_act',
    {
      landed({ body }, reply, { attempt, call }) {
        recordAct(attempt.context, attempt.subject(call), attempt.task.step, { ...body, ...reply });
        return 'Put an act before the person.';
      },
    },
  ],
  [
    'wait_outside',
    {
      landed({ body }, _reply, { attempt, call }) {
        if (body.end === true) return 'Ended the wait.';
        const wait = {
          step_id: attempt.task.step,
          who: text(body.who) ?? 'someone outside',
          what: text(body.what) ?? '',
        };
        attempt.context.deals.record(attempt.subject(call), 'deal.waiting', wait, call.effectKey);
        return `Waiting on ${wait.who}.`;
      },
    },
  ],
  [
    'file_outside_evidence',
    {
      landed({ body }, reply, { attempt, call }) {
        recordAct(attempt.context, attempt.subject(call), attempt.task.step, {
          kind: 'outside',
          state: 'executed',
          ...body,
          ...reply,
        });
        return 'Filed the evidence of an outside act.';
      },
    },
  ],
  ['dismiss_reply', endsWith('Dismissed an outside reply.')],
  ['withdraw_act_declaration', endsWith('Withdrew a declared act.')],
  // The harness cannot tell what a `toll_bench.call` did, so the model says when it is finished.
  ['call', { landed: () => undefined }],
]);

function sentSoFar(attempt: StepAttempt): NonNullable<StepMemory['sent']> {
  const { sent } = attempt.memory;
  const since = attempt.outsideInput;
  return sent?.since === since ? sent : { since, said: [], refused: [] };
}

const bodyPrint = ({ path, body }: Move): string => fingerprint([path, body]);

function wordsPrint({ action, path, body }: Move): string | undefined {
  return action === 'post_step_message' ? fingerprint([path, text(body.reply)]) : undefined;
}

async function objectionTo(
  move: Move,
  rules: MoveRules,
  attempt: StepAttempt,
): Promise<string | undefined> {
  const { said, refused } = sentSoFar(attempt);
  if (said.includes(wordsPrint(move) ?? '')) return ALREADY_SAID;
  const isUnasked = move.action === 'post_step_message' && attempt.state.shown.length === 0;
  if (isUnasked && said.length >= STEP_DISPATCH_LIMIT) return SAID_ENOUGH;
  // The same path may name other bytes by now.
  if (move.action !== 'deliver_file' && refused.includes(bodyPrint(move))) return ALREADY_REFUSED;
  return (
    rules.objection?.(move, attempt) ?? (move.schema && checkAgainstSchema(move.schema, move.body))
  );
}

function refuse(
  { action }: Move,
  refusal: JsonObject,
  sentence: string,
  { attempt, call }: Turn,
): ToolOutcome {
  const output = { ...refusal, ok: false };
  const refused = { ...attempt.state.refused, [call.effectKey]: action };
  attempt.note({ refused });
  const times = Object.values(refused).filter((each) => each === action).length;
  if (times < REFUSALS_PER_ACTION) return { output };
  const reason = attempt.state.benchSaid ?? sentence;
  return { output, end: { status: 'failed', result: { reason } } };
}

/** Messages that came after the model read the step, a common reason for a refusal. */
async function newlyOwed({ attempt, call }: Turn): Promise<JsonObject> {
  const view = await attempt.reread(call.signal);
  if (!view) return {};
  const owed = owedMessages(view).map(({ row }) => row);
  const messages = owed.length > 0 && {
    owed_messages: owed,
    messages: personMessages(view),
    advice: ANSWER_FIRST,
  };
  return withoutEmpty({ ...messages, owed_replies: owedReplies(view) });
}

async function refusedByBench(move: Move, reply: WriteReply, turn: Turn): Promise<ToolOutcome> {
  const { attempt, call } = turn;
  const refusal = {
    code: reply.code,
    message: reply.sentence,
    ...reply.body,
    refused_by: 'the bench',
    status: reply.status,
  };
  const isDuplicate = move.action === 'propose_act' && reply.status === 409;
  if (isDuplicate || OVERTAKEN.includes(reply.code)) {
    const result = { overtaken: reply.sentence };
    return { output: { ...refusal, ok: false }, end: { status: 'completed', result } };
  }
  const unanswered = await newlyOwed(turn);
  const sent = sentSoFar(attempt);
  // The refusal may be that of a check-in ahead of the move, which then never left.
  if (attempt.dispatch.hasWritten(call.effectKey))
    attempt.remember({ sent: { ...sent, refused: [...sent.refused, bodyPrint(move)] } });
  attempt.note({ benchSaid: reply.sentence });
  attempt.dispatch.rememberRefusal({ action: move.action, ...refusal });
  return refuse(move, { ...refusal, ...unanswered }, reply.sentence, turn);
}

/** Checks a move, sends it through the outbox, and says what the model sees and whether the run ends. */
export async function makeMove(asked: Move, turn: Turn): Promise<ToolOutcome> {
  const { attempt, call } = turn;
  const rules = RULES.get(asked.action) ?? endsWith(`Made the move ${asked.action}.`);
  const move = rules.complete?.(asked, attempt) ?? asked;
  // A write that is already in the outbox skips the checks, which might now refuse it.
  const objection = attempt.dispatch.hasWritten(call.effectKey)
    ? undefined
    : await objectionTo(move, rules, attempt);
  if (objection) {
    const refusal = { refused_by: 'the harness, before the bench saw it', error: objection };
    if (!attempt.state.benchSaid && !attempt.dispatch.lastRefusal)
      attempt.dispatch.rememberRefusal({ action: move.action, ...refusal });
    const earlier =
      objection === ALREADY_REFUSED ? text(attempt.dispatch.lastRefusal?.message) : undefined;
    return refuse(move, refusal, earlier ?? `The move did not pass the form: ${objection}`, turn);
  }

  const heldBack = await reviewMove(move.action, move.body, turn);
  if (heldBack) return heldBack;

  const reply = await (rules.send ?? sendAsItIs)(move, turn);
  if (!reply.ok) return refusedByBench(move, reply, turn);

  const summary = rules.landed(move, reply.body, turn);
  const sent = sentSoFar(attempt);
  // What was refused may pass now, as a hand-in does once its file is uploaded.
  attempt.remember({
    sent: { ...sent, said: [...sent.said, wordsPrint(move) ?? []].flat(), refused: [] },
  });
  attempt.noteLanded(move.action);
  return {
    output: { ok: true, ...reply.body },
    ...(summary && { end: { status: 'completed', result: { moved: summary } } }),
  };
}
