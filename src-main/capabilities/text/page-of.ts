import { InputError } from '../../../src-shared/failure.ts';

export interface TextPage {
  text: string;
  /** Empty on the last page. */
  more: { next_offset?: number; total_characters?: number };
}

/** One page of a long text, so that no single result can use up a run's context. */
export function pageOf(text: string, offset: number, size: number): TextPage {
  if (offset > text.length)
    throw new InputError('bad-offset', `The text has only ${text.length} characters.`);
  let end = offset + size;
  if (!text.slice(end - 1, end).isWellFormed() && text.slice(end - 1, end + 1).isWellFormed())
    end += 1;
  const more = end < text.length ? { next_offset: end, total_characters: text.length } : {};
  return { text: text.slice(offset, end).toWellFormed(), more };
}
