// The vendors refuse a tool whose schema is a union at its top, so the branches are merged.
import { isDeepStrictEqual } from 'node:util';
import { type JsonObject, object, rows } from '../../../src-shared/json.ts';

const DEEPEST = 4;

interface Arguments {
  /** By name, each form that a branch gives it. */
  forms: [name: string, schema: unknown][];
  required: string[];
}

function referredTo(ref: unknown, root: JsonObject): JsonObject[] {
  if (typeof ref !== 'string' || !ref.startsWith('#/')) return [];
  const path = ref.split('/').slice(1);
  return [path.reduce((holder, name) => object(holder[name]), root)];
}

function argumentsOf(schema: JsonObject, root: JsonObject, depth: number): Arguments {
  const read = (branches: JsonObject[]): Arguments[] =>
    depth < DEEPEST ? branches.map((branch) => argumentsOf(branch, root, depth + 1)) : [];
  const all = read([...rows(schema.allOf), ...referredTo(schema.$ref, root)]);
  const any = read([...rows(schema.anyOf), ...rows(schema.oneOf)]);
  const isAlwaysRequired = (name: string): boolean =>
    any.every(({ required }) => required.includes(name));
  return {
    forms: [
      ...Object.entries(object(schema.properties)),
      ...[...all, ...any].flatMap(({ forms }) => forms),
    ],
    required: [
      ...(Array.isArray(schema.required) ? schema.required.map(String) : []),
      ...all.flatMap(({ required }) => required),
      ...(any[0]?.required.filter(isAlwaysRequired) ?? []),
    ],
  };
}

function eitherOf(forms: Arguments['forms']): unknown {
  const distinct = forms
    .map(([, schema]) => schema)
    .filter((schema, at, all) => all.findIndex((it) => isDeepStrictEqual(it, schema)) === at);
  return distinct.length === 1 ? distinct[0] : { anyOf: distinct };
}

/** Shows the arguments of every branch. The harness still checks a call against the real schema. */
export function asOneObject(schema: JsonObject): JsonObject & { type: 'object' } {
  const { oneOf, allOf, anyOf, ...rest } = schema;
  const { forms, required } = argumentsOf(schema, schema, 0);
  if (!(oneOf ?? allOf ?? anyOf) || forms.length === 0) return { ...rest, type: 'object' };
  const byName = [...Map.groupBy(forms, ([name]) => name)];
  return {
    ...rest,
    type: 'object',
    properties: Object.fromEntries(byName.map(([name, each]) => [name, eitherOf(each)])),
    required: [...new Set(required)],
  };
}
