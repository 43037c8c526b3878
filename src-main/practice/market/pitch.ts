/** The checks on a proposal, shared by validating and filing. */
import type { PracticeQuestion } from '../../../src-shared/practice.ts';
import type { Json } from '../refusal.ts';
import type { Pitch, Want } from '../state/model.ts';
import {
  isChance,
  isOneOf,
  isWebAddress,
  isWhole,
  lengthOf,
  listOf,
  objectOf,
  textOf,
  trimAtWord,
} from '../values.ts';
import { APPROACH_DIALS, isApproach } from './agents.ts';
import { TOOL_NAMES } from './catalog.ts';

export interface CheckedPitch {
  pitch: Pitch;
  questions: PracticeQuestion[];
  problems: { code: string; field: string; step_index: null; detail: string; fix: string }[];
  trimmed: Json[];
}

const FORMATS = ['short_answer', 'yes_no', 'single_choice'] as const;
const FIELDS = [
  'pitch_title',
  'headline',
  'pitch_body',
  'odds',
  'total_ask_cents',
  'research_links',
  'finalist_questions',
  'tools_needed',
  'approach',
  'capabilities',
  'step_estimate',
];

function readQuestion(value: unknown): PracticeQuestion | null {
  const { id, title, format, config } = objectOf(value);
  if (!textOf(id) || !textOf(title) || !isOneOf(FORMATS, format)) return null;
  const options = listOf(objectOf(config).options)
    .map(objectOf)
    .map((option) => ({ id: textOf(option.id), label: textOf(option.label) }));
  const isChoice = format === 'single_choice';
  if (isChoice && (options.length < 2 || options.some((option) => !option.id || !option.label)))
    return null;
  return {
    id: textOf(id),
    title: textOf(title),
    format,
    options: isChoice ? options : [],
    answer: null,
  };
}

export function checkPitch(want: Want, body: Json): CheckedPitch {
  const problems: CheckedPitch['problems'] = [];
  const trimmed: Json[] = [];
  const need = (
    passes: unknown,
    code: string,
    field: string,
    detail: string,
    fix: string,
  ): void => {
    if (!passes) problems.push({ code, field, step_index: null, detail, fix });
  };
  const fit = (path: string, value: unknown, cap: number): string => {
    const from = textOf(value);
    const to = trimAtWord(from, cap);
    if (to !== from)
      trimmed.push({ path, from, to, from_chars: lengthOf(from), to_chars: lengthOf(to) });
    return to;
  };

  for (const field of Object.keys(body)) {
    need(
      FIELDS.includes(field),
      'REJ-01',
      field,
      `A proposal has no field "${field}".`,
      'Leave it out.',
    );
  }
  for (const field of ['pitch_title', 'headline', 'pitch_body']) {
    need(textOf(body[field]), 'REJ-21', field, `The proposal has no ${field}.`, 'Write one.');
  }

  const odds = typeof body.odds === 'number' && body.odds > 1 ? body.odds / 100 : body.odds;
  need(
    isChance(odds),
    'REJ-16',
    'odds',
    'The odds are out of range.',
    'Give a number strictly between 0 and 1.',
  );

  const ask = body.total_ask_cents;
  need(
    isWhole(ask, 0),
    'REJ-01',
    'total_ask_cents',
    'The price is not a whole number of cents.',
    'Use 0 for free work.',
  );
  need(
    !isWhole(ask, want.budgetCents + 1),
    'REJ-09',
    'total_ask_cents',
    'The price is above the budget.',
    `Ask ${want.budgetCents} cents or less.`,
  );

  const links = listOf(body.research_links).map(objectOf);
  need(
    isWhole(links.length, 1, 3) && links.every(({ url }) => isWebAddress(url)),
    'REJ-31',
    'research_links',
    'The proposal lacks usable research links.',
    'Give 1 to 3 of {url, note}, each with an http(s) address.',
  );

  const asked = listOf(body.finalist_questions);
  const questions = asked.map(readQuestion).filter((question) => question !== null);
  need(
    Array.isArray(body.finalist_questions) &&
      asked.length <= 3 &&
      new Set(questions.map(({ id }) => id)).size === asked.length,
    'REJ-15',
    'finalist_questions',
    'The questions are not usable.',
    `Send a list of 0 to 3 {id, title, format} with distinct ids. Formats: ${FORMATS.join(', ')}. A choice needs two or more config.options of {id, label}.`,
  );

  const tools = listOf(body.tools_needed).map(textOf);
  for (const tool of tools) {
    need(
      TOOL_NAMES.includes(tool),
      'REJ-01',
      'tools_needed',
      `"${tool}" is not on this want's tool list.`,
      `Choose from ${TOOL_NAMES.join(', ')}.`,
    );
  }

  need(
    body.approach == null || isApproach(body.approach),
    'REJ-01',
    'approach',
    'The approach is not recognised.',
    `Choose from ${JSON.stringify(APPROACH_DIALS)}.`,
  );
  const abilities = listOf(body.capabilities).map((line) => lengthOf(textOf(line)));
  need(
    body.capabilities == null ||
      (isWhole(abilities.length, 1, 2) && abilities.every((length) => isWhole(length, 1, 60))),
    'REJ-01',
    'capabilities',
    'The capabilities do not fit.',
    'Give 1 or 2 lines of up to 60 characters.',
  );
  const { total, you } = objectOf(body.step_estimate);
  need(
    body.step_estimate == null || (isWhole(total, 1) && isWhole(you, 0, total)),
    'REJ-01',
    'step_estimate',
    'The step estimate does not add up.',
    'Give {total, you} with you at most total.',
  );

  const pitch: Pitch = {
    pitch_title: textOf(body.pitch_title),
    headline: fit('headline', body.headline, 40),
    pitch_body: fit('pitch_body', body.pitch_body, 400),
    odds: isChance(odds) ? odds : 0,
    total_ask_cents: isWhole(ask, 0) ? ask : 0,
    research_links: links.map(({ url, note }, index) => ({
      url: textOf(url),
      note: fit(`research_links.${index}.note`, note, 200),
    })),
    tools_needed: tools,
  };
  return { pitch, questions, problems, trimmed };
}
