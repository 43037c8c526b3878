import type { JsonObject } from '../../../../src-shared/json.ts';
import { BenchRefusal } from '../../../bench/bench.ts';
import type { SourceContext } from '../../work.ts';
import { dealPath } from '../paths.ts';
import { readIfThere } from '../reading.ts';
import { object, omit, rows, text } from '../wire.ts';
import type { StepView } from './view.ts';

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

/** The bench cuts earlier hand-ins short, and a later step is built on them, so they are restored. */
export async function withWholeHistory(
  context: SourceContext,
  deal: string,
  view: StepView,
  signal: AbortSignal,
): Promise<StepView> {
  const earlier = rows(view.earlier_steps);
  const elsewhere = rows(object(view.step_thread).unanswered_elsewhere).map((row) => row.step_id);
  if (elsewhere.length === 0 && !earlier.some(({ hand_back }) => object(hand_back).trimmed))
    return view;

  const history = rows(
    (await readIfThere(context, { path: viewPath(deal), query: { full: 1 }, signal })).steps,
  );
  const outcomes = history.flatMap(({ outcome }) => rows([outcome].flat()));
  const restore = (step: JsonObject): JsonObject => {
    const handBack = object(step.hand_back);
    const words = outcomes.find(({ receipt_id }) => receipt_id === handBack.receipt_id)?.words;
    if (!handBack.trimmed || !text(words)) return step;
    return { ...step, hand_back: { ...omit(handBack, ['trimmed']), text: words } };
  };
  const withMessages = history.filter(({ id, step_id }) => elsewhere.includes(step_id ?? id));
  return {
    ...view,
    earlier_steps: earlier.map(restore),
    ...(withMessages.length > 0 && { steps_with_messages: withMessages }),
  };
}
