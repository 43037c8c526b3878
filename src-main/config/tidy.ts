import type { z } from 'zod';
import { InputError } from '../../src-shared/failure.ts';
import { isObject, type JsonObject } from '../../src-shared/json.ts';
import { splitCommandLine } from './command-line.ts';
import type { ConfigSource, KeyPath } from './source.ts';

// People, and the Python harness's YAML 1.1, spell values in more ways than the schema takes.
// This walks the values beside the schema and respells each one that has a single clear meaning.

const YES = /^(true|yes|on|y|1)$/i;
const NO = /^(false|no|off|n|0|none|disabled)$/i;
const PLAIN_NUMBER = /^[+-]?(\d[\d_]*\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const GROUPED_NUMBER = /^\d{1,3}((,\d{3}){2,}|([ \u00a0\u202f]\d{3})+)$/;
const ARGUMENT_LISTS = new Set<unknown>(['command', 'args', 'extra_args']);
const UNSET_BY_ZERO = new Set<unknown>(['open_bid_limit', 'proposal_limit_per_target', 'at_once']);
const KEPT_AS_TYPED = new Set<unknown>(['operator_instructions']);

/** Undefined stands for a value that was left blank, so that its default applies. */
export function tidy(
  schema: z.core.$ZodType,
  value: unknown,
  source: ConfigSource,
  key: KeyPath = [],
): unknown {
  if (value === null || value === undefined) return undefined;
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if (def.type === 'string') return asText(value, source, key);
  if (typeof value === 'string' && value.trim() === '') return undefined;
  switch (def.type) {
    case 'optional':
    case 'default':
    case 'prefault':
      return tidy(def.innerType, value, source, key);
    case 'object': {
      // `learning: true` is how people write `learning: {enabled: true}`.
      const isSwitch = 'enabled' in def.shape && typeof asSwitch(value) === 'boolean';
      return tidyEntries(
        isSwitch ? { enabled: value } : value,
        (name) => def.shape[name],
        source,
        key,
      );
    }
    case 'record':
      return tidyEntries(value, () => def.valueType, source, key);
    case 'array':
      return tidyList(def.element, asList(value, source, key), source, key);
    case 'number':
      return UNSET_BY_ZERO.has(key.at(-1)) && asSwitch(value) === false
        ? undefined
        : asNumber(value);
    case 'boolean':
      return asSwitch(value);
    case 'enum':
      return asChoice(value, Object.values(def.entries).map(String));
    default:
      return value;
  }
}

function tidyEntries(
  value: unknown,
  schemaOf: (name: string) => z.core.$ZodType | undefined,
  source: ConfigSource,
  key: KeyPath,
): unknown {
  if (!isObject(value)) return value;
  const tidied: JsonObject = {};
  for (const [name, inner] of Object.entries(value)) {
    const schema = name in Object.prototype ? undefined : schemaOf(name);
    const respelled = schema && tidy(schema, inner, source, [...key, name]);
    if (respelled !== undefined) tidied[name] = respelled;
  }
  return tidied;
}

function tidyList(
  element: z.core.$ZodType,
  list: unknown,
  source: ConfigSource,
  key: KeyPath,
): unknown {
  if (!Array.isArray(list)) return list;
  const verbatim = ARGUMENT_LISTS.has(key.at(-1));
  return list
    .map((item: unknown, index) =>
      verbatim && typeof item === 'string' ? item : tidy(element, item, source, [...key, index]),
    )
    .filter((item) => item !== undefined);
}

function asText(value: unknown, source: ConfigSource, key: KeyPath): unknown {
  if (typeof value === 'number' || typeof value === 'boolean') {
    return source.spelling(key) ?? String(value);
  }
  if (typeof value !== 'string') return value;
  if (value.trim() === '') return undefined;
  return KEPT_AS_TYPED.has(key.at(-1)) ? value : value.trim();
}

function asList(value: unknown, source: ConfigSource, key: KeyPath): unknown {
  if (typeof value !== 'string') return value;
  if (!ARGUMENT_LISTS.has(key.at(-1))) return value.split(/[,\n]/);
  try {
    return splitCommandLine(value);
  } catch (error) {
    throw error instanceof InputError ? source.problem(key, error.message) : error;
  }
}

/** `1,500` is left alone, for the schema to refuse: it is 1500 or 1.5, depending on the writer. */
function asNumber(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  const typed = value.trim().replace(/^\$/, '');
  const clear = PLAIN_NUMBER.test(typed) || GROUPED_NUMBER.test(typed);
  return clear ? Number(typed.replace(/[_,\s]/g, '')) : value;
}

function asSwitch(value: unknown): unknown {
  if (typeof value === 'object') return value;
  const typed = String(value).trim();
  return YES.test(typed) || (NO.test(typed) ? false : value);
}

export function asChoice(value: unknown, choices: readonly string[]): unknown {
  if (typeof value === 'object') return value;
  const typed = String(value).trim();
  const fold = (word: string): string => word.toLowerCase().replace(/[\s_-]+/g, '');
  const choice = choices.find((candidate) => fold(candidate) === fold(typed));
  return choice ?? (NO.test(typed) && choices.includes('disabled') ? 'disabled' : value);
}
