import { type JsonObject, object, rows } from '../../../../src-shared/json.ts';
import { BenchRefusal } from '../../../bench/bench.ts';
import type { SourceContext } from '../../work.ts';
import { dealPath } from '../paths.ts';
import { readIfThere } from '../reading.ts';
import { omit, text } from '../../../bench/wire.ts';
import {
  type OwedMessage,
  owedMessages,
  personMessages,
  type StepView,
  wordsOf,
} from '../../deals/step-view.ts';

const viewPath = (deal: string): string => `${dealPath(deal)}/current-step`;

/** Undefined for a deal that is over. */
export async function readStep(
  { bench }: SourceContext,
  deal: string,
  signal: AbortSignal,
): Promise<StepView | undefined> {
  const reply = await bench.request({ path: viewPath(deal), signal });
  if (reply.code === 'deal_not_active') return undefined;
  if (!reply.ok) throw new BenchRefusal(viewPath(deal), reply);
  return reply.body;
}

function withWholeHandBack(step: JsonObject, history: JsonObject[]): JsonObject {
  const handBack = object(step.hand_back);
  const outcomes = history.flatMap(({ outcome }) => rows([outcome].flat()));
  const words = outcomes.find(({ receipt_id }) => receipt_id === handBack.receipt_id)?.words;
  if (!handBack.trimmed || !text(words)) return step;
  return { ...step, hand_back: { ...omit(handBack, ['trimmed']), text: words } };
}

/** The owed messages whose words the bench leaves out: those of other steps, or from before a reply. */
function wordless(view: StepView): OwedMessage[] {
  const told = personMessages(view).map(({ id }) => id);
  return owedMessages(view).filter(({ id, row }) => !wordsOf(row) && !told.includes(id));
}

/** Restores what the bench cuts short or leaves out, and the model cannot work without. */
export async function withWholeHistory(
  context: SourceContext,
  deal: string,
  view: StepView,
  signal: AbortSignal,
): Promise<StepView> {
  const earlier = rows(view.earlier_steps);
  const unread = wordless(view);
  if (unread.length === 0 && !earlier.some(({ hand_back }) => object(hand_back).trimmed))
    return view;

  const whole = await readIfThere(context, { path: viewPath(deal), query: { full: 1 }, signal });
  const history = rows(whole.steps);
  // The key of a step's thread is not documented, so each of its lists is searched.
  const listed = [...history, object(whole.step_thread)].flatMap((step) =>
    Object.values(step).flatMap(rows),
  );
  const found = unread.flatMap(({ id, stepId }) => {
    const message = listed.find((row) => row.id === id && wordsOf(row));
    return message ? [{ step_id: stepId, ...message }] : [];
  });
  const thread = object(view.step_thread);
  return {
    ...view,
    earlier_steps: earlier.map((step) => withWholeHandBack(step, history)),
    step_thread: { ...thread, messages: [...found, ...rows(thread.messages)] },
  };
}
