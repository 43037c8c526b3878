import { type JsonObject, object, rows } from '../../../../src-shared/json.ts';
import { BenchRefusal, type BenchReply } from '../../../bench/bench.ts';
import { Failure } from '../../../../src-shared/failure.ts';
import { untilReviewed } from '../../review/gate.ts';
import type { Dispatch, SourceContext } from '../../work.ts';
import { ask } from '../asking.ts';
import { targetPath } from '../paths.ts';
import { CONVERSATION_GOAL } from '../prompts/plan.ts';
import { readOwnBrief } from '../reading.ts';
import { cutTo, text, withoutEmpty } from '../../../bench/wire.ts';
import type { PlanTask } from './task.ts';

const LONGEST_REPLY = 2000;

export interface PendingMessage {
  id: unknown;
  words: string | undefined;
}

export function pendingMessage(brief: JsonObject): PendingMessage | undefined {
  const dialogue = object(brief.operator_dialogue);
  const { id } = object(dialogue.pending);
  if (id == null) return undefined;
  return { id, words: text(rows(dialogue.messages).find((message) => message.id === id)?.text) };
}

/**
 * Answers the message that the brief has pending. True when the plan is to be revised for it, and
 * undefined if the owner dropped the answer.
 */
export async function answerPending(
  context: SourceContext,
  dispatch: Dispatch<PlanTask>,
  { id, words }: PendingMessage,
  about: { brief: JsonObject; heldForm: unknown },
): Promise<boolean | undefined> {
  const { want, round } = dispatch.work.data;
  const record = (who: 'person' | 'agent', said: string): void => {
    const payload = { step_id: null, who, text: said };
    context.deals.record(
      { want, round, dispatch: dispatch.id },
      'deal.message',
      payload,
      `plan:${who}:${text(id)}`,
    );
  };
  if (words) record('person', words);

  async function write(prefix: string, returned: JsonObject | undefined): Promise<JsonObject> {
    const asked = await ask(context, dispatch, `${prefix}conversation`, {
      purpose: 'reply',
      title: 'Answer a message about the plan',
      goal: CONVERSATION_GOAL,
      input: withoutEmpty({
        task: 'conversation',
        want: about.brief.want,
        message: words,
        conversation: about.brief.operator_dialogue,
        held_form: about.heldForm,
        returned_by_owner: returned,
      }),
      check: (answer) => (text(answer.reply) ? undefined : 'it has no "reply"'),
    });
    if ('failure' in asked) throw new Failure('attempt', 'no_answer', asked.failure);
    return asked.answer;
  }
  const answer = await untilReviewed(context, dispatch, 'conversation:reply', write, (body) => ({
    kind: 'messages',
    noun: 'message',
    body,
  }));
  if (!answer) return undefined;

  const reply = cutTo(text(answer.reply) ?? '', LONGEST_REPLY);
  const revise = String(answer.revise_plan) === 'true';
  const landed = async (): Promise<BenchReply | undefined> => {
    const stillPending =
      pendingMessage(await readOwnBrief(context, want, dispatch.signal))?.id === id;
    return stillPending ? undefined : { ok: true, status: 200, body: {}, code: '', sentence: '' };
  };
  const path = `${targetPath(want)}/operator-reply`;
  const sent = await dispatch.write('conversation:reply', {
    action: 'operator_reply',
    recovery: { landed },
    path,
    body: { message_id: id, reply, revise_plan: revise },
  });
  if (!sent.ok) throw new BenchRefusal(path, sent);
  record('agent', reply);
  return revise;
}
