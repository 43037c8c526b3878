// Work that waits for the owner's look before it goes to the bench.
import { formatCents, formatPercent, humanize, oneLine, plural } from './format.ts';
import { isObject, type JsonObject, list, object, rows } from './json.ts';
import { statedOdds } from './odds.ts';

export const REVIEW_KINDS = ['bids', 'plans', 'messages', 'hand_ins'] as const;
export type ReviewKind = (typeof REVIEW_KINDS)[number];

export const VERDICTS = ['send', 'return', 'drop'] as const;
export type Verdict = (typeof VERDICTS)[number];

/** The code of the stop of work that waits for a review. */
export const REVIEW_PENDING = 'review_pending';

export interface ReviewedFile {
  filename: string;
  sha256: string;
  size: number;
}

export interface OutgoingWork {
  kind: ReviewKind;
  /** What it is, as in "Review the proposal". */
  noun: string;
  /** As it would be sent. */
  body: JsonObject;
  files?: ReviewedFile[];
}

/** The `data` of a review's notice. */
export interface Review extends OutgoingWork {
  id: string;
  dispatch: string;
  label: string;
}

/** The parts of a body that a person reads. */
export interface WorkView {
  heading: string;
  /** Markdown. */
  texts: string[];
  facts: [name: string, value: string][];
  steps: { title: string; handsOver: string }[];
  /** In the form of a hand-in's document. */
  blocks: unknown[];
  url: string;
}

const HEADINGS = ['headline', 'pitch_title', 'subject', 'title'];
const TEXTS = [
  'pitch_body',
  'overview',
  'reply',
  'question',
  'blocker',
  'note',
  'result',
  'text',
  'body',
  'body_text',
  'summary',
  'reason',
];
const LAID_OUT = [
  ...HEADINGS,
  ...TEXTS,
  'total_ask_cents',
  'odds',
  'span_days',
  'steps',
  'document',
  'url',
  'file_url',
  'files',
];
const BOOKKEEPING = /(^|_)(id|ref)s?$|^(action|answering|agent_cost|revise_plan|path|format|type)$/;

const wordsOf = (value: unknown): string => (typeof value === 'string' ? value.trim() : '');

function inWords(value: unknown, between = '\n'): string {
  if (Array.isArray(value))
    return value
      .map((each) => inWords(each))
      .filter(Boolean)
      .join(between);
  if (isObject(value)) {
    const read = Object.entries(value).filter(([key]) => !BOOKKEEPING.test(key));
    return read
      .map(([, each]) => inWords(each, ', '))
      .filter(Boolean)
      .join(' · ');
  }
  return typeof value === 'boolean' ? (value ? 'Yes' : 'No') : String(value ?? '');
}

/** A model wrote the body, and the bench's forms vary, so a field that is not known becomes a fact. */
export function viewOf(sent: JsonObject): WorkView {
  const body = isObject(sent.form) ? sent.form : sent;
  const { total_ask_cents: cents, odds, span_days: days } = body;
  const chance = typeof odds === 'number' && statedOdds(odds);
  const others = Object.entries(body).filter(
    ([key, value]) =>
      (!LAID_OUT.includes(key) && !BOOKKEEPING.test(key)) ||
      (TEXTS.includes(key) && typeof value === 'object'),
  );
  const facts: WorkView['facts'] = [
    ['Price', typeof cents === 'number' ? (cents > 0 ? formatCents(cents) : 'Free') : ''],
    ['Odds', chance ? formatPercent(chance) : ''],
    ['Time', typeof days === 'number' ? plural(days, 'day') : ''],
    ...others.map(([key, value]): [string, string] => [humanize(oneLine(key, 40)), inWords(value)]),
  ];
  const document = object(body.document);
  return {
    heading: [...HEADINGS.map((key) => body[key]), document.title].map(wordsOf).find(Boolean) ?? '',
    texts: TEXTS.map((key) => wordsOf(body[key])).filter(Boolean),
    facts: facts.filter(([, value]) => value),
    steps: rows(body.steps).map((step) => ({
      title: wordsOf(step.do_line) || inWords(step),
      handsOver: wordsOf(step.hand_over_line),
    })),
    blocks: list(document.blocks),
    url: wordsOf(body.url) || wordsOf(body.file_url),
  };
}

/** For a terminal. */
export function linesOfWork({ body, files = [] }: OutgoingWork): string[] {
  const { heading, texts, facts, steps, blocks, url } = viewOf(body);
  return [
    heading,
    ...texts,
    ...facts.map(([name, value]) => `${name}: ${value}`),
    ...steps.map(({ title, handsOver }, at) => `${at + 1}. ${inWords([{ title, handsOver }])}`),
    ...rows(blocks).flatMap(({ title, text, items }) =>
      [title, text, items].map((each) => inWords(each)),
    ),
    url,
    ...files.map(({ filename }) => `File: ${filename}`),
  ].flatMap((text) => text.split('\n').filter(Boolean));
}
