import { type JsonObject, object, rows } from '../../../../src-shared/json.ts';
import { abilitiesOf } from '../../prompts/abilities.ts';
import type { Dispatch, SourceContext } from '../../work.ts';
import { blockKindsOf, stepMeans } from '../asking.ts';
import { briefForModel } from '../bid/open-wants.ts';
import { answersPath } from '../paths.ts';
import { readIfThere } from '../reading.ts';
import { isEmpty, number, omit, pick, withoutEmpty } from '../../../bench/wire.ts';
import { type Draft, problemKey, questionsOf } from './draft.ts';
import type { PlanTask } from './task.ts';

/** What every round of one plan is told. The stance and the worked example come first. */
export async function planBackground(
  context: SourceContext,
  { work, signal }: Dispatch<PlanTask>,
  brief: JsonObject,
  draft: Draft,
): Promise<JsonObject> {
  const { want, round, proposal, asked } = work.data;
  // Only the opening reply carries the answers, and a later try no longer has that reply.
  const inDraft = [draft.the_person_answered, draft.selection_answers, draft.the_person_said];
  const answers =
    inDraft.find((each) => !isEmpty(each)) ??
    omit(await readIfThere(context, { path: answersPath(want, proposal), signal }), ['ok']);
  const [proposed] = context.store.journal.read({ want, round, kinds: ['deal.proposed'] });
  return withoutEmpty({
    task: 'plan',
    stance: draft.stance ?? brief.strategy,
    example_plan: draft.example_plan,
    want: brief.want ?? context.deals.standing({ want, round })?.title,
    brief: { ...briefForModel(brief), ...withoutEmpty(pick(draft, ['flow_materials'])) },
    block_kinds: await blockKindsOf(context, brief, signal),
    your_pitch: draft.your_pitch ?? pick(proposed?.payload ?? {}, ['headline', 'pitch']),
    your_proposal: draft.your_proposal ?? draft.steps_you_bid,
    the_person_answered: answers,
    change_request: asked.change_request,
    your_abilities: abilitiesOf(context.config(), await stepMeans(context)),
    form_questions: questionsOf(draft),
    ...pick(draft, ['optional_picks', 'forecast_context']),
  });
}

export function fixInput(
  draft: Draft,
  problems: JsonObject[],
  lastKeys: readonly string[],
): JsonObject {
  const faultySteps = problems.map(({ step }) => step);
  const form = object(draft.form);
  const oddsAtFault = problems.some(({ path, slot }) =>
    /odds/.test(`${String(path)} ${String(slot)}`),
  );
  const forModel = (row: JsonObject): JsonObject => ({
    // The codes are for logs, and would only lead the model to guess at rules.
    ...withoutEmpty(omit(row, ['codes', 'key', 'keys', 'who_fixes'])),
    ...(lastKeys.includes(problemKey(row)) && { survived_last_fix: true }),
  });
  return withoutEmpty({
    the_person_said: draft.the_person_said,
    held_form: form,
    problems: problems.map(forModel),
    next_fix: object(draft.next_fix).say,
    slots: rows(draft.form_steps).filter(({ step }) => faultySteps.includes(step)),
    all_odds: oddsAtFault
      ? { odds: form.odds, declared_odds: rows(form.steps).map((step) => step.declared_odds) }
      : undefined,
  });
}

export const isLastTry = (draft: Draft): boolean =>
  number(object(draft.correction_attempts).left) === 1;
