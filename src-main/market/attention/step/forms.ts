import { isObject, type JsonObject, list, object, rows } from '../../../../src-shared/json.ts';
import { isApiPath } from '../../../bench/paths.ts';
import { dealPath, stepPath, targetPath } from '../paths.ts';
import { pick, text, withoutEmpty } from '../../../bench/wire.ts';
import { type StepView, submissionOf } from '../../deals/step-view.ts';

export interface StepAddress {
  want: string;
  deal: string;
  step: string;
}

/** A move that the bench has open on a step. */
export interface Form {
  /** The action, with `_2`, `_3` for its repeats. */
  name: string;
  action: string;
  method: string;
  path: string;
  schema: JsonObject;
  /** Values that the model need not repeat. */
  defaults: JsonObject;
  /** The bench's own notes on the form. */
  notes: JsonObject;
}

/** These actions have fixed paths, whatever the form's `endpoint` says. */
function fixedPath(action: string, endpoint: string, at: StepAddress): string | undefined {
  const step = stepPath(at.deal, at.step);
  const replyId = /\/replies\/([\w.~-]+)\/dismiss/.exec(endpoint)?.[1];
  return new Map([
    ['post_step_message', `${step}/messages`],
    ['post_work_pulse', `${dealPath(at.deal)}/check-ins`],
    ['submit_step_outcome', `${targetPath(at.want)}/outcomes`],
    ['deliver_file', `${dealPath(at.deal)}/artifacts`],
    ['propose_act', `${step}/acts`],
    ['dismiss_reply', replyId && `${step}/replies/${replyId}/dismiss`],
    ['wait_outside', `${step}/wait`],
    ['file_outside_evidence', `${step}/acts/evidence`],
  ]).get(action);
}

function route(form: JsonObject, action: string, at: StepAddress): Pick<Form, 'method' | 'path'> {
  const [, method, endpoint = ''] = /^(?:([A-Z]+)\s+)?(.*)$/s.exec(text(form.endpoint) ?? '') ?? [];
  const fixed = fixedPath(action, endpoint, at);
  if (fixed) return { method: 'POST', path: fixed };
  return {
    method: method ?? text(form.method)?.toUpperCase() ?? 'POST',
    path: endpoint
      .replaceAll('{deal_id}', encodeURIComponent(at.deal))
      .replaceAll('{step_id}', encodeURIComponent(at.step))
      .replaceAll('{target_id}', encodeURIComponent(at.want)),
  };
}

/** The values that the schema leaves no choice about. */
function constantsOf(schema: JsonObject): JsonObject {
  const required = list(schema.required);
  const fixed = Object.entries(object(schema.properties)).flatMap(([name, property]) =>
    isObject(property) &&
    'const' in property &&
    (required.includes(name) || ['step_ref', 'repeat_item', 'round'].includes(name))
      ? [[name, property.const]]
      : [],
  );
  return Object.fromEntries(fixed);
}

function published(view: StepView): JsonObject[] {
  const sendOutMoves = rows(object(view.sent_out).moves).map(({ move, call, body, ...rest }) => ({
    action: `sent_out_${text(move) ?? 'move'}`,
    endpoint: call,
    defaults: body,
    template: body,
    ...rest,
  }));
  return [...rows(submissionOf(view).actions), ...sendOutMoves];
}

export function readForms(view: StepView, at: StepAddress): Form[] {
  const forms: Form[] = [];
  for (const form of published(view)) {
    // Model APIs take only such names, and spell a dot as two underscores.
    const action = text(form.action)
      ?.replace(/[^A-Za-z0-9-]+/g, '_')
      .slice(0, 58);
    if (!action) continue;
    const { method, path } = route(form, action, at);
    if (!isApiPath(path)) continue;
    const repeats = forms.filter((earlier) => earlier.action === action).length;
    const schema = { type: 'object', ...object(form.schema) };
    const notes = [
      'result',
      'item_label',
      'repeat_item',
      'prerequisites',
      'field_notes',
      'template',
    ];
    forms.push({
      name: repeats === 0 ? action : `${action}_${repeats + 1}`,
      action,
      method,
      path,
      schema,
      defaults: {
        ...withoutEmpty(pick(form, action === 'propose_act' ? ['repeat_item'] : [])),
        ...object(form.defaults),
        ...constantsOf(schema),
      },
      notes: withoutEmpty(pick(form, action === 'dismiss_reply' ? [...notes, 'endpoint'] : notes)),
    });
  }
  return forms;
}

const COMBINATORS = ['anyOf', 'oneOf', 'allOf', 'if', 'then', 'else', 'not'];

/**
 * Model APIs refuse a tool whose schema has combinators at its root, so those move into words.
 * The arguments are still checked against the whole schema.
 */
export function splitSchema(schema: JsonObject): { shape: JsonObject; rules: JsonObject } {
  const branches = [schema.anyOf, schema.oneOf, schema.allOf].flatMap(rows);
  const { $schema, $id, ...rest } = schema;
  const shape = Object.fromEntries(
    Object.entries(rest).filter(([key]) => !COMBINATORS.includes(key)),
  );
  const properties: JsonObject = Object.assign(
    {},
    ...branches.map((branch) => branch.properties),
    schema.properties,
  );
  return { shape: { ...shape, type: 'object', properties }, rules: pick(schema, COMBINATORS) };
}
