/** The JSON Schemas (2020-12) of the forms that a step publishes. */
import type { Json } from '../refusal.ts';
import type { Step } from '../state/model.ts';
import { BLOCK_CAP } from './documents.ts';

export const WAIT_KINDS = ['email_reply', 'third_party', 'provider'];

export const text = (maxLength: number, minLength = 1): Json => ({
  type: 'string',
  minLength,
  maxLength,
});
export const list = (items: Json, limits: Json = {}): Json => ({ type: 'array', items, ...limits });
export const fixed = (value: string | number): Json => ({ type: typeof value, const: value });
export const choice = (values: (string | number)[]): Json => ({
  type: typeof values[0],
  enum: values,
});
export const link: Json = { type: 'string', pattern: '^https?://' };

export function object(required: Record<string, Json>, optional: Record<string, Json> = {}): Json {
  return {
    type: 'object',
    required: Object.keys(required),
    properties: { ...required, ...optional },
  };
}

function documentSchema(fields: string[]): Json {
  const card = {
    ...object(Object.fromEntries(fields.map((field) => [field, text(2000)]))),
    additionalProperties: { type: 'string' },
  };
  const titled = { title: text(200) };
  const block = {
    anyOf: [
      object({ type: choice(['heading', 'paragraph']), text: text(BLOCK_CAP) }, titled),
      object({ type: fixed('bullets'), items: list({ type: 'string' }, { minItems: 1 }) }, titled),
      object({ type: fixed('cards'), items: list(card, { minItems: 1 }) }, titled),
    ],
  };
  const needsCards = fields.length > 0 && { contains: object({ type: fixed('cards') }) };
  return object({ blocks: list(block, { minItems: 1, ...needsCards }) }, titled);
}

export function outcomeSchema(step: Step): Json {
  const always = { note: text(280), step_ref: fixed(step.id) };
  const rounds: Record<string, Json> =
    step.repeats?.cadence === 'rounds' ? { last_round: { type: 'boolean' } } : {};
  const document = documentSchema(step.deliverable?.fields ?? []);
  if (step.deliverable?.channel === 'link') return object({ ...always, url: link }, rounds);
  if (step.deliverable?.channel !== 'file') return object({ ...always, document }, rounds);
  return {
    ...object(always, {
      document,
      file_url: link,
      filename: text(255),
      claim_url: link,
      ...rounds,
    }),
    if: { required: ['file_url'] },
    else: { required: ['document'] },
  };
}

function emailSchema(always: Record<string, Json>, contactRefs: string[]): Json {
  const words = { ...always, subject: text(200), body_text: text(4000) };
  const extras = { purpose: text(280) };
  if (contactRefs.length > 0) return object({ ...words, contact_ref: choice(contactRefs) }, extras);
  return object(
    { ...words, found_contact: object({ name: text(200), email: text(320), source_url: link }) },
    extras,
  );
}

export function actSchema(kind: string, repeatItem: string | null, contactRefs: string[]): Json {
  const always: Record<string, Json> = { kind: fixed(kind) };
  if (repeatItem) always.repeat_item = fixed(repeatItem);
  const line = text(280);
  const time = { type: 'string', description: 'An ISO 8601 date and time.' };
  switch (kind) {
    case 'email':
      return emailSchema(always, contactRefs);
    case 'calendar_event':
      return object(
        { ...always, summary: line, start: time, end: time },
        { description: text(4000), location: line },
      );
    case 'meeting':
      return object(
        { ...always, with: text(320) },
        {
          title: line,
          message: text(2000),
          duration_min: { type: 'integer', minimum: 15, maximum: 240 },
        },
      );
    case 'outside':
      return object({ ...always, who: line, what: line, how: line, when: line });
    case 'post':
      return object({ ...always, words: text(4000) }, { room: line });
    default:
      return object({ ...always, title: line }, { runs: list({ type: 'object' }) });
  }
}
