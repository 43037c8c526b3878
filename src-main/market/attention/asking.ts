import { isObject, type JsonObject, object, rows } from '../../../src-shared/json.ts';
import type { RunResult } from '../../../src-shared/run.ts';
import type { Capability } from '../../runtime/capability.ts';
import { isoTime } from '../../system/clock.ts';
import { REFUSED } from '../../runtime/rail.ts';
import type { RunSpec } from '../../runtime/run-spec.ts';
import { type Means, meansOf } from '../account/means.ts';
import { keepsFormerPrompts } from '../../core/former-prompts.ts';
import { runOfDeal } from '../deals/so-far/index.ts';
import { whyRunFailed } from '../dispatch/why-run-failed.ts';
import type { Dispatch, SourceContext } from '../work.ts';
import { ACT_KINDS_PATH } from './paths.ts';
import { benchSystem } from './prompts/system.ts';
import { readGuide, readIfThere } from './reading.ts';
import { texts } from '../../bench/wire.ts';

/** A run of a dispatch, with the bench's live guide in its system text. */
export async function runOnBench(
  context: SourceContext,
  dispatch: Dispatch,
  label: string,
  spec: Omit<RunSpec, 'system'>,
): Promise<RunResult> {
  const guide = await dispatch.once(`${label}:guide`, async () => ({
    text: await readGuide(context, dispatch.signal),
  }));
  const input = keepsFormerPrompts(context.store.state, context.config())
    ? { ...spec.input, time_now: isoTime(context.clock.now()) }
    : spec.input;
  return runOfDeal(context, dispatch, label, { ...spec, input, system: benchSystem(guide.text) });
}

export interface Ask extends Pick<RunSpec, 'purpose' | 'title' | 'goal' | 'input'> {
  tools?: Capability[];
  /** What is wrong with an answer; the model is told and asked once more. */
  check(answer: JsonObject): string | undefined;
}

/** `unusable`: the model answered badly twice or refused the content, so asking again is wasted. */
export type Asked = { answer: JsonObject } | { failure: string; unusable: boolean };

/** A run that ends in one JSON object. */
export async function ask(
  context: SourceContext,
  dispatch: Dispatch,
  label: string,
  { check, tools = [], ...spec }: Ask,
): Promise<Asked> {
  const finish = { by: 'answer', check, ownLines: true } as const;
  const run = await runOnBench(context, dispatch, label, { ...spec, tools, finish });
  if (run.status === 'completed') return { answer: object(run.result?.answer) };
  const error = run.result?.error;
  const unusable = error === 'unusable_answer' || error === REFUSED.content;
  return { failure: whyRunFailed(run), unusable };
}

/** The tools and equipment that the agent will have on a step. */
export async function stepMeans(context: SourceContext): Promise<Means> {
  return meansOf(context, toolsForSteps(await context.tools()));
}

/** On a deal, mail goes out as an act and questions go to the person, never to the owner. */
export function toolsForSteps(tools: readonly Capability[]): Capability[] {
  return tools.filter(({ name }) => name !== 'email.send' && name !== 'human.request');
}

/** The kinds of act that a plan for this want may hold. An empty table means none. */
export async function blockKindsOf(
  context: SourceContext,
  brief: JsonObject,
  signal: AbortSignal,
): Promise<string[]> {
  if (isObject(brief.block_templates)) return Object.keys(brief.block_templates);
  const { kinds } = await readIfThere(context, { path: ACT_KINDS_PATH, signal });
  if (isObject(kinds)) return Object.keys(kinds);
  return [...texts(kinds), ...texts(rows(kinds).map(({ kind }) => kind))];
}

/**
 * An idempotency key that starts as `base` and is new each further time: a bench that remembers a
 * refusal under a key would otherwise answer a corrected write with it.
 */
export function freshKey({ store }: SourceContext, base: string): string {
  const used = store.state.get<number>(`attention.key:${base}`) ?? 0;
  store.state.set(`attention.key:${base}`, used + 1);
  return used === 0 ? base : `${base}-${used + 1}`;
}

/** Records a refusal that did not come through the outbox, which records its own. */
export async function recordRefusal(
  { store }: SourceContext,
  dispatch: Dispatch,
  label: string,
  refusal: { action: string; code: string; message: string; detail: JsonObject },
): Promise<void> {
  const { want, round } = dispatch.work;
  const header = { want, round, dispatch: dispatch.id, source: 'bench' } as const;
  await dispatch.once(`${label}:refusal`, () => {
    return store.journal.append({ ...header, kind: 'bench.refusal', payload: refusal }).seq;
  });
}
