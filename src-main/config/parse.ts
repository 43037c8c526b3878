import type { z } from 'zod';
import { isObject } from '../../src-shared/json.ts';
import type { ConfigSource, KeyPath } from './source.ts';

const EXPECTED: Record<string, string> = {
  string: 'text',
  number: 'a plain number, such as 1500 or 1.5',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list, such as [one, two]',
  object: 'a group of "key: value" lines, indented below it',
  record: 'a group of "key: value" lines, indented below it',
};

/** Parses tidied values, and turns the first fault into a sentence for the owner. */
export function parseSettings<Schema extends z.ZodType>(
  schema: Schema,
  values: unknown,
  source: ConfigSource,
): z.output<Schema> {
  // Settings are read too seldom to repay compiling a parser for them.
  const parsed = schema.safeParse(values, { reportInput: true, jitless: true });
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw source.problem((issue?.path ?? []) as KeyPath, issue ? describe(issue) : 'is not valid.');
}

function describe(issue: z.core.$ZodIssue): string {
  const found = `is ${show(issue.input)}`;
  switch (issue.code) {
    case 'invalid_type':
      if (issue.input === undefined) return 'is missing. Add it.';
      return `${found}. Make it ${EXPECTED[issue.expected] ?? issue.expected}.`;
    case 'invalid_value':
      return `${found}. Make it one of: ${issue.values.join(', ')}.`;
    case 'too_small':
      if (issue.origin === 'string' || issue.origin === 'array') return 'is empty. Fill it in.';
      return `${found}. Make it ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}.`;
    case 'too_big':
      if (issue.origin === 'string') return `is too long. Keep it to ${issue.maximum} characters.`;
      if (issue.origin === 'array') return `is too long. Keep it to ${issue.maximum} entries.`;
      return `${found}. Make it at most ${issue.maximum}.`;
    default:
      return `${found}. ${issue.message}.`;
  }
}

function show(value: unknown): string {
  if (value === undefined) return 'missing';
  if (Array.isArray(value)) return 'a list';
  if (isObject(value)) return 'a group of keys';
  return typeof value === 'string' ? JSON.stringify(value.slice(0, 60)) : String(value);
}
