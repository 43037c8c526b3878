import { z } from 'zod';
import { type JsonObject, list, object, parseJson } from '../../../../src-shared/json.ts';
import type { Write } from '../../../bench/outbox.ts';
import { type Capability, defineCapability } from '../../../runtime/capability.ts';
import { allowsForm, toolOfForm } from '../allowance.ts';
import { FORM_PURPOSES, OTHER_FORM_PURPOSE, REPORT_PARKED_PURPOSE } from '../prompts/moves.ts';
import { isEmpty, omit, withoutEmpty } from '../../../bench/wire.ts';
import { isLean } from '../../lean-tools.ts';
import type { StepAttempt } from './attempt.ts';
import { type Form, readForms, splitSchema } from './forms.ts';
import { makeMove } from './moves.ts';
import { givingUp } from './review.ts';
import { UPLOAD_SCHEMA } from './upload.ts';
import { owedReplies, owesAnswer, type StepView, submissionOf } from '../../deals/step-view.ts';

/** These are the harness's to fill in. */
const NOT_FOR_MODEL = ['answering', 'agent_cost'];

/** The person can always be written to, whether or not the bench publishes the form. */
const MESSAGE_FORM = {
  action: 'post_step_message',
  schema: {
    required: ['reply'],
    properties: { reply: { type: 'string', minLength: 1, maxLength: 4000 } },
  },
};

/** The actions that a run may take. One that owes an answer does nothing else. */
export function mayTake(view: StepView, action: string): boolean {
  if (!owesAnswer(view) || action === 'post_step_message') return true;
  return owedReplies(view).length > 0 && ['propose_act', 'dismiss_reply'].includes(action);
}

/** Models write null for a field that they mean to leave out, and sometimes an object as JSON text. */
function tidyArguments(args: JsonObject, properties: JsonObject): JsonObject {
  const given = Object.entries(args).filter(([, value]) => value !== null);
  return Object.fromEntries(
    given.map(([key, value]) => {
      const takesStructure = ['object', 'array'].includes(String(object(properties[key]).type));
      return [
        key,
        takesStructure && typeof value === 'string' ? (parseJson(value) ?? value) : value,
      ];
    }),
  );
}

/** The bench's notes on a form, less what the tool's purpose, its schema or the harness covers. */
function briefNotes({ action, notes }: Form, filledIn: string[]): JsonObject {
  // Only the bench's words tell one act's form from the next, or say what an unknown form does.
  const isDescribed = action in FORM_PURPOSES && action !== 'propose_act';
  return withoutEmpty({
    ...omit(notes, isDescribed ? ['result'] : []),
    template: withoutEmpty(omit(object(notes.template), filledIn)),
  });
}

function toTool(attempt: StepAttempt, form: Form): Capability {
  const { name, action, path, defaults } = form;
  const isUpload = action === 'deliver_file';
  const schema: JsonObject = isUpload ? UPLOAD_SCHEMA : form.schema;
  const { shape, rules } = splitSchema(schema);
  const filledIn = [...NOT_FOR_MODEL, ...Object.keys(defaults)];
  const lean = isLean(attempt.context);
  const hidden = lean && 'step_ref' in defaults ? [...NOT_FOR_MODEL, 'step_ref'] : NOT_FOR_MODEL;
  const allNotes = lean ? briefNotes(form, filledIn) : form.notes;
  const notes = isUpload ? omit(allNotes, ['template']) : allNotes;
  return {
    name,
    version: '1.0',
    description: [
      FORM_PURPOSES[action] ?? OTHER_FORM_PURPOSE,
      !isEmpty(notes) && `The bench's notes: ${JSON.stringify(notes)}`,
      !isEmpty(rules) && `The arguments must also fit: ${JSON.stringify(rules)}`,
    ]
      .filter(Boolean)
      .join('\n'),
    inputSchema: {
      ...shape,
      properties: omit(object(shape.properties), hidden),
      required: list(shape.required).filter((key) => !filledIn.includes(String(key))),
    },
    reach: 'outside',
    repeatable: true,
    policyName: toolOfForm(action),
    // The arguments are checked once the harness has filled in its part.
    check: () => undefined,
    execute(args, call) {
      const given = tidyArguments(args, object(shape.properties));
      const method = form.method as Write['method'];
      return makeMove(
        { action, method, path, schema, body: { ...defaults, ...given } },
        { attempt, call },
      );
    },
  };
}

/** The bench is told by the dispatch, after the run, so that `result.fail` has the same effect. */
function reportParked(attempt: StepAttempt): Capability {
  const tool = defineCapability({
    name: 'report_parked',
    description: REPORT_PARKED_PURPOSE,
    reach: 'read-only',
    input: z.object({ reason: z.string().trim().min(1) }),
    execute: ({ reason }) => ({
      output: { ok: true },
      end: { status: 'failed', result: { reason, blocker: null } },
    }),
  });
  return givingUp(tool, attempt);
}

/** The step's published forms as tools, under the bench's own names. */
export function formTools(attempt: StepAttempt): Capability[] {
  const { view } = attempt.state;
  const published = readForms(view, attempt.task);
  const hasMessageForm = published.some(({ action }) => action === 'post_step_message');
  const fallback = hasMessageForm
    ? []
    : readForms({ submission: { actions: [MESSAGE_FORM] } }, attempt.task);
  const config = attempt.context.config();
  const forms = [...published, ...fallback].filter(
    ({ action, method }) => method !== 'GET' && mayTake(view, action) && allowsForm(config, action),
  );
  return [
    ...forms.map((form) => toTool(attempt, form)),
    ...(owesAnswer(view) ? [] : [reportParked(attempt)]),
  ];
}

/** The current-step reply for the model: all of it but the forms, which it has as tools. */
export function viewForModel(view: StepView): JsonObject {
  return { ...view, submission: omit(submissionOf(view), ['actions', 'worker_status']) };
}
