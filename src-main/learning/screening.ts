// A rule is read in other people's deals, so it is refused whenever it may carry something of this one.
import { METRICS } from '../../src-shared/learning.ts';
import type { Redactor } from '../runtime/storage.ts';
import { meaningfulWords, wordList } from './words.ts';

const QUOTED_WORDS = 5;

const DIAGNOSTICS = new RegExp(
  [
    ...METRICS.map((metric) => metric.replace('_', '[_ -]')),
    String.raw`\bharness`,
    String.raw`\b(?:breach|stall|regression):\w`,
    String.raw`\b(?:trajectory gate|forward trial|repair run|eval set|(?:learned|provisional|candidate) rule)`,
    String.raw`\b[nr]-[0-9a-f]{10}`,
  ].join('|'),
  'i',
);

const SECRET_SHAPES =
  /\[(?:secret:|redacted)|\b(?:password|passcode|pin|token|secret|api.?key)\s*(?:[:=]\s*\S|is\s+\S*\d)|\b(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{16,}\b/i;
/** Long numbers, handles and bare domains, which the finders of exact shapes let through. */
const CONTACT_SHAPES =
  /\d(?:[ ().-]{0,2}\d){6,}|@\w{2}|\b[a-z\d-]{2,}\.(?:com|org|net|io|co|me)\b/i;
const CAPITAL_MID_SENTENCE = /(?<=[\p{L}\p{N},;)] +["'“‘(]?)\p{Lu}\p{Ll}+/gu;
const SPOKEN_OF = /\p{L}+(?=['’]s\b| (?:wants|prefers|likes|lives|hates|said|asked)\b)/gu;
const INTRODUCED = /(?<=\b(?:name is|named|called|i am|i['’]m|dear|mr|mrs|ms|dr)\.? )\p{L}+/giu;
/** Scripts without capitals give no sign of which words are names. */
const UNCASED = /\p{Lo}{2,}/gu;

export interface Screen {
  redactor: Redactor;
  /** Says which shapes of personal data a text holds, if any. */
  findPersonalData(text: string): string | undefined;
  /** What people wrote in the work that the rule comes from. */
  personsWords: readonly string[];
}

function matches(text: string, pattern: RegExp): string[] {
  return text.match(pattern) ?? [];
}

function holdsName(text: string, theirs: string): boolean {
  if (matches(text, CAPITAL_MID_SENTENCE).length > 0) return true;
  const names = meaningfulWords(
    [...matches(theirs, CAPITAL_MID_SENTENCE), ...matches(theirs, INTRODUCED)].join(' '),
  );
  const capitalised = meaningfulWords(matches(theirs, /\p{Lu}\p{L}+/gu).join(' '));
  return (
    wordList(text).some((word) => names.has(word)) ||
    matches(text, SPOKEN_OF).some((word) => capitalised.has(word.toLowerCase())) ||
    matches(text, UNCASED).some((word) => theirs.includes(word))
  );
}

function quotes(text: string, theirs: string): boolean {
  const ours = wordList(text);
  const written = ` ${wordList(theirs).join(' ')} `;
  const phrases = ours
    .slice(QUOTED_WORDS - 1)
    .map((_word, start) => ours.slice(start, start + QUOTED_WORDS).join(' '));
  const figures = ours.filter((word) => /\d{3}|\d\p{L}|\p{L}\d/u.test(word));
  return [...phrases, ...figures].some((part) => written.includes(` ${part} `));
}

/** Why these parts of a rule cannot be kept. It never repeats the offending words. */
export function whyRefused(parts: readonly string[], screen: Screen): string | undefined {
  const given = parts.join('\n');
  const text = given.normalize('NFKC');
  const theirs = screen.personsWords.join('\n').normalize('NFKC');
  if (screen.redactor.redact(given) !== given || SECRET_SHAPES.test(text))
    return 'it holds what may be a secret';
  if (DIAGNOSTICS.test(text))
    return 'it names the harness or its diagnostics, and a rule is about the work';
  const shapes = screen.findPersonalData(text);
  if (shapes) return `it holds a link or a person’s details (${shapes})`;
  if (CONTACT_SHAPES.test(text)) return 'it holds what may be a way to reach someone';
  if (holdsName(text, theirs)) return 'it holds what may be the name of a person or a place';
  return quotes(text, theirs) ? 'it repeats a person’s own words or figures' : undefined;
}
