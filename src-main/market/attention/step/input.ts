import { type JsonObject, object, rows } from '../../../../src-shared/json.ts';
import { omit, pick, withoutEmpty } from '../../../bench/wire.ts';
import { keepsFormerPrompts } from '../../../core/former-prompts.ts';
import { conversationOf } from '../../deals/conversation.ts';
import { personMessages, submissionOf, wordsOf } from '../../deals/step-view.ts';
import { readOwnBrief } from '../reading.ts';
import type { StepAttempt } from './attempt.ts';
import { viewForModel } from './form-tools.ts';

const ABOUT_THE_PERSON = [
  'want',
  'strategy',
  'want_in_own_words',
  'person_context',
  'public_answers',
  'person_facts',
  'feedback_first',
  'flow_materials',
];

/** The bench lists an unanswered message, and an outside reply, in two places. Here each has one. */
function withoutRepeats({ state: { view, shown } }: StepAttempt, want: unknown): JsonObject {
  const messages = personMessages(view);
  const thread = omit(object(view.step_thread), ['unanswered_messages', 'unanswered_elsewhere']);
  const deal = object(view.deal);
  const arrived = rows(view.inbound_replies).map(wordsOf);
  const step = {
    ...viewForModel(view),
    deal: deal.want === want ? omit(deal, ['want']) : deal,
    step_thread: {
      ...thread,
      messages: messages.filter(({ id }) => id == null || !shown.some((owed) => owed.id === id)),
    },
    owed_replies: rows(view.owed_replies).map((reply) =>
      arrived.some((words) => words === reply.snippet) ? omit(reply, ['snippet']) : reply,
    ),
  };
  const owed = shown.map(({ id, row }) => ({
    ...messages.find((message) => id != null && message.id === id),
    ...omit(row, ['answer_with']),
  }));
  return { step, owed_messages: owed };
}

/** The keys that an owner's own program may still read. */
function formerKeys({ context, task, state }: StepAttempt): JsonObject {
  const filed = { want: task.want, round: task.round, newestFirst: true, limit: 1 };
  const [plan] = context.store.journal.read({ ...filed, kinds: ['deal.plan_filed'] });
  return {
    plan: plan && pick(plan.payload, ['overview', 'steps']),
    conversation: conversationOf(context, task),
    step: viewForModel(state.view),
    owed_messages: state.shown.map(({ row }) => row),
  };
}

/** What the bench says of a step. The deal so far is added to it for every kind of run alike. */
export async function stepInput(attempt: StepAttempt): Promise<JsonObject> {
  const { context, dispatch, task, state } = attempt;
  const {
    want: named,
    strategy,
    ...brief
  } = await dispatch.once('brief', async () =>
    pick(await readOwnBrief(context, task.want, dispatch.signal), ABOUT_THE_PERSON),
  );
  const want = named ?? context.deals.standing(task)?.title;
  const isFormer = keepsFormerPrompts(context.store.state, context.config());
  const repeatsWant = !isFormer && brief.want_in_own_words === want;
  return withoutEmpty({
    task: 'step',
    stance: strategy,
    want,
    brief: withoutEmpty(repeatsWant ? omit(brief, ['want_in_own_words']) : brief),
    ...(isFormer ? formerKeys(attempt) : withoutRepeats(attempt, want)),
    files: state.files,
    recommended_action: submissionOf(state.view).recommended_action,
    cards_dropped: attempt.memory.cardsDropped,
    last_refusal: dispatch.lastRefusal,
  });
}
