import { isObject } from '../../../../src-shared/json.ts';

/** A shorter text, such as "yes", turns up inside others by chance. */
const DISTINCT_LENGTH = 20;

const plain = (words: string): string => words.replace(/\s+/g, ' ').trim();

export const isDistinct = (words: string): boolean => plain(words).length >= DISTINCT_LENGTH;

export function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return value.trim() ? [value] : [];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

/**
 * What a prompt says already. It goes by the words and not by the keys, because the shape of the
 * bench's context is not published. In doubt a thing counts as not shown.
 */
export class Shown {
  #text = '';
  readonly #lines: string[] = [];
  /** The texts of each object, which belong together. */
  readonly #rows: Set<string>[] = [];

  constructor(value: unknown) {
    this.add(value);
  }

  add(value: unknown): void {
    if (typeof value === 'string') {
      this.#text += `\n${plain(value)}`;
      for (const line of value.split('\n')) this.#lines.push(plain(line));
    } else if (typeof value === 'object' && value !== null) {
      const values = Object.values(value);
      if (isObject(value))
        this.#rows.push(new Set(values.filter((each) => typeof each === 'string').map(plain)));
      for (const each of values) this.add(each);
    }
  }

  /** A short text counts only as a whole line, or after a line's label. */
  times(words: string): number {
    const sought = plain(words);
    if (isDistinct(sought)) return this.#text.split(sought).length - 1;
    return this.#lines.filter((line) => line === sought || line.endsWith(`: ${sought}`)).length;
  }

  has(words: string): boolean {
    return this.times(words) > 0;
  }

  /** True when every text of `value` is somewhere in the prompt, and one of them not by chance. */
  hasAllOf(texts: readonly string[]): boolean {
    return texts.some(isDistinct)
      ? texts.every((words) => this.#text.includes(plain(words)))
      : texts.every((words) => this.has(words));
  }

  /** True when one object holds all of these, as a row holds a question and its answer. */
  hasTogether(texts: readonly string[]): boolean {
    return this.#rows.some((row) => texts.every((words) => row.has(plain(words))));
  }

  /** Gives the words back unless they are shown, and from then on they are. */
  once(words: string | undefined): string | undefined {
    if (!words || this.has(words)) return undefined;
    this.add(words);
    return words;
  }

  /** What is new in data of any shape: a text's lines, a list's rows, and the objects around them. */
  news(value: unknown): unknown {
    const fresh = this.#unshown(value);
    this.add(fresh);
    return fresh;
  }

  #unshown(value: unknown): unknown {
    if (typeof value === 'string') {
      const lines = value.split('\n').filter((line) => line.trim());
      if (lines.every((line) => this.has(line))) return undefined;
      return lines.filter((line) => !isDistinct(line) || !this.has(line)).join('\n');
    }
    if (Array.isArray(value)) {
      const fresh = value.filter((row) => !this.hasTogether(textsIn(row)));
      return fresh.length > 0 ? fresh : undefined;
    }
    if (!isObject(value)) return value ?? undefined;
    const fresh = Object.entries(value)
      .map(([key, inner]) => [key, this.#unshown(inner)] as const)
      .filter(([, inner]) => inner !== undefined);
    const saysSomething = fresh.some(([, inner]) => textsIn(inner).length > 0);
    return saysSomething ? Object.fromEntries(fresh) : undefined;
  }
}
