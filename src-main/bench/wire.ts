import { isObject, type JsonObject, list } from '../../src-shared/json.ts';

// Any key of a bench reply may be missing, null or of another type than we expect.

/** Trimmed text, or a number's digits, since ids come as either. Undefined when blank. */
export function text(value: unknown): string | undefined {
  if (typeof value === 'number') return String(value);
  return typeof value === 'string' ? value.trim() || undefined : undefined;
}

export const texts = (value: unknown): string[] => list(value).flatMap((each) => text(each) ?? []);

export function number(value: unknown): number | undefined {
  const parsed = typeof value === 'string' && value.trim() ? Number(value) : value;
  return typeof parsed === 'number' && Number.isFinite(parsed) ? parsed : undefined;
}

export function pick(source: JsonObject, keys: readonly string[]): JsonObject {
  return Object.fromEntries(keys.flatMap((key) => (key in source ? [[key, source[key]]] : [])));
}

export function omit(source: JsonObject, keys: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(source).filter(([key]) => !keys.includes(key)));
}

export function isEmpty(value: unknown): boolean {
  if (isObject(value)) return Object.keys(value).length === 0;
  return value == null || value === '' || (Array.isArray(value) && value.length === 0);
}

/** Leaves out what says nothing, which a model would otherwise be paid to read. */
export function withoutEmpty(source: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(source).filter(([, value]) => !isEmpty(value)));
}

/** The bench counts code points, after trimming. */
export const lengthOf = (words: string): number => [...words.trim()].length;

/** Cuts to a cap: at a sentence's end if one is in the second half, else at a word. */
export function cutTo(words: string, cap: number): string {
  if (lengthOf(words) <= cap) return words.trim();
  const letters = [...words.trim()];
  const sentences = /^[\s\S]*[.!?](?=\s)/.exec(letters.slice(0, cap + 1).join(''))?.[0] ?? '';
  if (lengthOf(sentences) > cap / 2) return sentences;
  const head = letters.slice(0, cap - 1).join('');
  return `${head.replace(/\s+\S{0,40}$/, '')}…`;
}

export const oneLine = (words: string, cap: number): string =>
  cutTo(words.replace(/\s+/g, ' '), cap);
