import { find, words } from './wake.ts';

export const SAMPLE = 'This is a scripted sample from the demo brain, not real work.';

export function shorten(text: string, limit: number): string {
  const letters = [...text];
  if (letters.length <= limit) return text;
  const head = letters.slice(0, limit - 1).join('');
  return `${head.replace(/[\s,;:]+\S*$/, '')}…`;
}

/** A stranger's words, made fit to quote: the bench refuses links and addresses in prose. */
export function quotable(text: string, limit: number): string {
  const plain = text
    .replace(/\S*(?:https?:\/\/|www\.|@)\S+/g, '')
    .replace(/[<>[\]{}]/g, '')
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/[.!?]+$/, '');
  return shorten(plain, limit);
}

export function wantOf(input: unknown): string {
  const want = find(input, 'want');
  return words(want) || words(find(want, 'text')) || words(find(want, 'want'));
}

/** The want's first sentence, to stand in a title. */
export function topicOf(input: unknown, limit: number): string {
  const [first = ''] = wantOf(input).split(/(?<=[.!?])\s|\n/);
  return quotable(first, limit) || 'Your request';
}

export function acknowledge(message: string): string {
  const said = quotable(message, 160);
  const noted = said ? `I have noted “${said}”` : 'I have noted your message';
  return `Thank you. ${noted} and will carry on with the step. This reply is a scripted sample.`;
}
