import { clip } from '../../src-shared/format.ts';
import { isObject } from '../../src-shared/json.ts';
import { isSensitiveKey } from '../runtime/secret-names.ts';

const LONGEST_TEXT = 2000;
const LONGEST_LIST = 100;
const DEEPEST = 8;

// eslint-disable-next-line no-control-regex
const ANSI = /\u001b(\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b]*(\u0007|\u001b\\))/g;
const INVISIBLE = /(?![\t\n])[\p{Cc}\p{Cf}]/gu;
const LONG_RULING = /([=#-]{7})[=#-]+/g;
/** Phrases with which the harness frames its own words, and a stranger could pose as it. */
const MARKERS =
  /harness_|agent_identity|operator_instructions|operator\.message|new_(?:input_)?events|persistent_knowledge|(?:active|provisional) rules/gi;

export function withoutInvisibles(text: string): string {
  return text.replace(ANSI, '').replace(INVISIBLE, '').toWellFormed();
}

/** A stranger's text, made fit to show to a model. */
export function cleanText(text: string, limit = LONGEST_TEXT): string {
  const cleaned = withoutInvisibles(text.slice(0, limit * 8))
    .replace(LONG_RULING, '$1')
    .replace(MARKERS, (marker) => `${marker.slice(0, 3)}·${marker.slice(3)}`);
  return clip(cleaned, limit);
}

function scrub(value: unknown, depth: number): unknown {
  if (typeof value === 'string') return cleanText(value);
  if (typeof value !== 'object' || value === null) return value;
  if (depth === DEEPEST) return '…';
  if (!isObject(value))
    return (value as unknown[]).slice(0, LONGEST_LIST).map((item) => scrub(item, depth + 1));
  return Object.fromEntries(
    Object.entries(value)
      .slice(0, LONGEST_LIST)
      .map(([key, inner]) => [
        cleanText(key, 80),
        isSensitiveKey(key) ? '[REDACTED]' : scrub(inner, depth + 1),
      ]),
  );
}

/** Any recorded value as one capped piece of text, with credentials masked. */
export function cleanBlob(value: unknown): string {
  return clip(JSON.stringify(scrub(value, 0)) ?? '', LONGEST_TEXT);
}
