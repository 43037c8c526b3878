/** The four ways to edit a held form without sending it whole. */
import { refuse, type Json } from '../refusal.ts';
import { isObject, isWhole, listOf, objectOf, textOf } from '../values.ts';
import { formSteps } from './vocabulary.ts';

const FIELD_PATH = /^form\.(overview|odds|span_days|steps\.\d+)(\.(?!length\b)[a-z0-9]\w*)*$/;

function setAt(form: Json, path: string, value: unknown): boolean {
  const parts = path.split('.').slice(1);
  if (!FIELD_PATH.test(path)) return false;
  if (parts[0] === 'steps' ? Number(parts[1]) >= formSteps(form).length : parts.length > 1)
    return false;
  const last = parts.pop() ?? '';
  let holder = form;
  for (const part of parts) {
    const inner = Object.hasOwn(holder, part) ? holder[part] : null;
    if (typeof inner !== 'object' || inner === null)
      holder[part] = part === 'tool' && inner ? { tool: inner } : {};
    holder = holder[part] as Json;
  }
  holder[last] = value;
  return true;
}

export function editForm(
  held: Json,
  body: Json,
): { form: Json; applied: string[]; not_found: string[] } {
  const copy = structuredClone(held);
  const steps = formSteps(copy);
  const edited = { form: { ...copy, steps }, applied: [] as string[], not_found: [] as string[] };
  if (Array.isArray(body.patches)) {
    for (const { path, value } of listOf(body.patches).map(objectOf)) {
      edited[setAt(edited.form, textOf(path), value) ? 'applied' : 'not_found'].push(textOf(path));
    }
  } else if (isObject(body.drop)) {
    if (!isWhole(body.drop.step, 1, steps.length) || steps.length === 1)
      refuse(422, 'drop_not_possible', 'Name one of the steps, and keep at least one.');
    steps.splice(body.drop.step - 1, 1);
  } else if (isObject(body.insert)) {
    const { before, step } = body.insert;
    if (!isWhole(before, 1, steps.length + 1) || !isObject(step))
      refuse(
        422,
        'insert_not_possible',
        `Give a step, and "before" from 1 to ${steps.length + 1}.`,
      );
    steps.splice(before - 1, 0, step);
  } else if (isObject(body.move)) {
    const { step, before } = body.move;
    if (!isWhole(step, 1, steps.length) || !isWhole(before, 1, steps.length + 1))
      refuse(422, 'move_not_possible', 'Name a step and the step that it goes before.');
    const moved = steps.splice(step - 1, 1);
    steps.splice(before > step ? before - 2 : before - 1, 0, ...moved);
  } else {
    refuse(422, 'edit_required', 'Send one of patches, drop, insert or move.');
  }
  return edited;
}
