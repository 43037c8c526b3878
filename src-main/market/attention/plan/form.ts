import { isDeepStrictEqual } from 'node:util';
import { isObject, type JsonObject, list, object, rows } from '../../../../src-shared/json.ts';
import { number, pick } from '../../../bench/wire.ts';

const PLAN_FIELDS = ['overview', 'odds', 'span_days', 'steps'];

/** An empty `need_line` says that nothing is needed; any other blank is left out. */
function cleanStep(step: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(step).filter(
      ([field, value]) => value != null && (value !== '' || field === 'need_line'),
    ),
  );
}

function tidy(form: JsonObject): JsonObject {
  return { ...form, steps: rows(form.steps).map(cleanStep) };
}

/** The form inside a reply, whether bare or wrapped as the bench's own examples are. */
function formIn(answer: JsonObject): JsonObject {
  return [answer.form, answer.plan].find(isObject) ?? answer;
}

export function isSameForm(a: unknown, b: unknown): boolean {
  const essence = (form: unknown): JsonObject => tidy(pick(object(form), PLAN_FIELDS));
  return isDeepStrictEqual(essence(a), essence(b));
}

export type FormReading = { form: JsonObject } | { fault: string };

/**
 * The form to send for a model's answer, or why none may be sent. `held` is the form that the
 * bench holds: a reply that leaves out a plan-level field keeps the held one.
 */
export function readForm(answer: JsonObject, held: JsonObject | undefined): FormReading {
  const given = formIn(answer);
  const { dropped_steps: droppedInside, kind, ...fields } = given;
  if (!PLAN_FIELDS.some((field) => field in fields))
    return { fault: `Reply with the plan form itself: ${PLAN_FIELDS.join(', ')}.` };

  const form = tidy({ ...held, ...pick(fields, [...PLAN_FIELDS, ...Object.keys(held ?? {})]) });
  const count = list(form.steps).length;
  if (count === 0) return { fault: 'The form has no steps. Reply with the whole form.' };
  if (!held) return { form };

  const heldCount = rows(held.steps).length;
  const dropped = new Set(
    list(answer.dropped_steps ?? droppedInside).flatMap((n) => number(n) ?? []),
  );
  if (count < heldCount - dropped.size) {
    return {
      fault:
        `The held form has ${heldCount} steps and yours has ${count}. Reply with every step, ` +
        'and list the number of each one that you mean to remove in "dropped_steps".',
    };
  }
  if (isSameForm(form, held))
    return { fault: 'This is the form that the bench already holds. Make the change asked for.' };
  return { form };
}
