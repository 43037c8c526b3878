import { list, object, rows } from '../../../../src-shared/json.ts';
import { stepPath } from '../paths.ts';
import { isEmpty, omit, text } from '../../../bench/wire.ts';
import type { StepAttempt } from './attempt.ts';
import { allowing, type MoveRules } from './move.ts';
import { owesAnswer } from '../../deals/step-view.ts';

const LEAVE_FOR_MS = 15 * 60_000;

/** One reply goes to one step: that of the oldest debt. */
function debtOf(attempt: StepAttempt): { step: string; ids: unknown[] } | undefined {
  const { shown } = attempt.saved;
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
    const debt = debtOf(attempt);
    if (!debt) return { ...move, body };
    const path = `${stepPath(attempt.task.deal, debt.step)}/messages`;
    const newest = debt.ids.at(-1);
    if (newest == null) return { ...move, path, body };
    const takesList = object(object(move.schema?.properties).answering).type === 'array';
    return {
      ...move,
      path,
      schema: allowing(move.schema, 'answering'),
      body: { ...body, answering: takesList ? debt.ids : newest },
    };
  },

  landed({ body }, reply, { attempt, call }) {
    const { context, saved, task } = attempt;
    const debt = debtOf(attempt);
    const message = {
      step_id: debt?.step ?? task.step,
      who: 'agent',
      text: text(body.reply) ?? '',
    } as const;
    context.deals.record(attempt.subject(call), 'deal.message', message, call.effectKey);
    if (debt) {
      const owed = [
        ...rows(reply.unanswered_messages).map(({ id }) => id),
        ...list(reply.unanswered_messages),
      ];
      if (debt.ids.some((id) => owed.includes(id)) || isEmpty(reply.answered))
        attempt.remember({ left: { ids: debt.ids, until: context.clock.now() + LEAVE_FOR_MS } });
      attempt.note({ shown: saved.shown.filter(({ id }) => !debt.ids.includes(id)) });
    }
    // A run that was at work when the person wrote goes on with that work.
    if (owesAnswer(saved.view)) return 'Answered the person.';
    if (!debt) attempt.noteLanded('question');
    return undefined;
  },
};
