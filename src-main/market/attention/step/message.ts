import { list, object, rows } from '../../../../src-shared/json.ts';
import { waitFor } from '../../../system/wait.ts';
import { stepPath } from '../paths.ts';
import { isEmpty, omit, text } from '../../../bench/wire.ts';
import type { StepAttempt } from './attempt.ts';
import { allowing, type MoveRules } from './move.ts';
import { owesAnswer } from '../../deals/step-view.ts';

const LEAVE_FOR_MS = 15 * 60_000;

/** One reply goes to one step: that of the oldest unanswered message. */
function owedOnOneStep(attempt: StepAttempt): { step: string; ids: unknown[] } | undefined {
  const { shown } = attempt.state;
  if (shown.length === 0) return undefined;
  const step = shown[0]?.stepId;
  return {
    step: step ?? attempt.task.step,
    ids: shown.filter(({ stepId }) => stepId === step).map(({ id }) => id),
  };
}

/** Only a reply that names a message clears it, so the harness names it, never the model. */
export const messageRules: MoveRules = {
  complete(move, attempt) {
    const body = omit(move.body, ['answering']);
    const toAnswer = owedOnOneStep(attempt);
    if (!toAnswer) return { ...move, body };
    const path = `${stepPath(attempt.task.deal, toAnswer.step)}/messages`;
    const newest = toAnswer.ids.at(-1);
    if (newest == null) return { ...move, path, body };
    const takesList = object(object(move.schema?.properties).answering).type === 'array';
    return {
      ...move,
      path,
      schema: allowing(move.schema, 'answering'),
      body: { ...body, answering: takesList ? toAnswer.ids : newest },
    };
  },

  landed({ body }, reply, { attempt, call }) {
    const { context, state, task } = attempt;
    const toAnswer = owedOnOneStep(attempt);
    const message = {
      step_id: toAnswer?.step ?? task.step,
      who: 'agent',
      text: text(body.reply) ?? '',
    } as const;
    context.deals.record(attempt.subject(call), 'deal.message', message, call.effectKey);
    if (toAnswer) {
      const owed = [
        ...rows(reply.unanswered_messages).map(({ id }) => id),
        ...list(reply.unanswered_messages),
      ];
      if (toAnswer.ids.some((id) => owed.includes(id)) || isEmpty(reply.answered))
        attempt.remember({
          left: { ids: toAnswer.ids, ...waitFor(LEAVE_FOR_MS, context.clock.now()) },
        });
      attempt.note({ shown: state.shown.filter(({ id }) => !toAnswer.ids.includes(id)) });
    }
    // A run that was at work when the person wrote goes on with that work.
    if (owesAnswer(state.view)) return 'Answered the person.';
    if (!toAnswer) attempt.noteLanded('question');
    return undefined;
  },
};
