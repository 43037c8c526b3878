/** What the plan door tells a model about the form. */
import { LINE_CAP, OVERVIEW_CAP, PROOFS, VERBS } from '../plans/vocabulary.ts';

const blankStep = {
  verb: '',
  do_line: '',
  hand_over_line: '',
  need_line: '',
  declared_odds: null,
  proof: '',
  who: 'agent',
};

export const BLANK_FORM = {
  overview: '',
  odds: null,
  span_days: null,
  steps: [blankStep, blankStep, blankStep],
};

const planBlanks = [
  {
    path: 'form.overview',
    question: 'How will you get this done? The person reads this as written.',
    example: 'I compare three options and recommend one.',
    cap: OVERVIEW_CAP,
  },
  {
    path: 'form.odds',
    question: 'What is the chance, strictly between 0 and 1, that the person gets the whole thing?',
    example: 0.6,
  },
  { path: 'form.span_days', question: 'How many whole days will it take?', example: 3 },
];

const stepBlanks = [
  { path: 'verb', question: 'What kind of step is this?', choices: VERBS, example: 'finds' },
  {
    path: 'do_line',
    question: 'What do you do in this step?',
    example: 'Compare three local options',
    cap: LINE_CAP,
  },
  {
    path: 'hand_over_line',
    question: 'What does the person get from it?',
    example: 'Three options with prices',
    cap: LINE_CAP,
  },
  {
    path: 'declared_odds',
    question: 'Once this step succeeds, what is the chance of the whole goal? It never falls.',
    example: 0.7,
  },
  {
    path: 'proof',
    question: 'In what form do you hand it over?',
    choices: PROOFS,
    example: 'text',
  },
];

export const BLANKS = [
  ...planBlanks,
  ...BLANK_FORM.steps.flatMap((_, index) =>
    stepBlanks.map((blank) => ({ ...blank, path: `form.steps.${index}.${blank.path}` })),
  ),
].map((blank) => ({ choices: [], ...blank, note: blank.question, required: true }));

export const EXAMPLE_PLAN = {
  overview: 'I compare three bicycle repair shops, then write up the one that I would pick.',
  odds: 0.6,
  span_days: 3,
  steps: [
    {
      verb: 'finds',
      do_line: 'Compare repair shops nearby',
      hand_over_line: 'Three shops with prices',
      need_line: '',
      declared_odds: 0.75,
      proof: 'text',
      who: 'agent',
    },
    {
      verb: 'prepares',
      do_line: 'Weigh price against waiting time',
      hand_over_line: 'One recommendation, with reasons',
      need_line: '',
      declared_odds: 0.9,
      proof: 'text',
      who: 'agent',
    },
  ],
};

export const OPTIONAL_PICKS = [
  {
    field: 'fields',
    says: 'Names that every card of the result must fill. With count, the least number of cards.',
  },
  {
    field: 'file_kind',
    says: 'With proof "file": document (a PDF), workbook (xlsx), word (docx), slides (pptx), web_page (one HTML file), image, audio, video or code. The step may hand in other files beside it.',
  },
  { field: 'ask', says: 'Up to 8 {name, label, kind} that the person answers before the step.' },
  {
    field: 'tool',
    says: 'A listed tool as {tool, args}. email.send needs args.subject and args.body, and never a recipient.',
  },
  {
    field: 'repeats',
    says: '{cadence: "for_each", of_step: an earlier step number or "who"}, or a cadence of daily or weekly.',
  },
  {
    field: 'only_if',
    says: '{step, outcome} skips this step unless an earlier one ended that way.',
  },
];

export const SENDING_ADVICE =
  'Send the whole form, with as many steps as the work needs and no blank ones. Put one who step before any step that emails, calls, texts or meets someone.';
