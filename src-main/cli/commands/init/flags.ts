import { InputError } from '../../../../src-shared/failure.ts';
import {
  APPROACH_WORDS,
  setupAnswers,
  type FieldProblem,
  type SetupAnswers,
  type SetupField,
} from '../../../../src-shared/onboarding.ts';
import { asChoice } from '../../../api/operations/setup.ts';

const TEXT_FIELDS = [
  'model',
  'command',
  'modelUrl',
  'region',
  'profile',
  'brand',
  'name',
  'company',
  'skills',
  'instructions',
  'jurisdiction',
  'contactEmail',
  'legalName',
  'companyUrl',
  'connectCode',
] as const;

type ChoiceField = 'rail' | 'mode' | 'secrets' | 'line' | `approach${'Risk' | 'Finish' | 'Path'}`;
type Switch =
  | 'registered'
  | 'standalone'
  | 'practice'
  | 'resume'
  | 'force'
  | 'yes'
  | 'acceptTerms'
  | 'apiKeyStdin'
  | 'json';

export type InitFlags = Partial<
  Record<(typeof TEXT_FIELDS)[number] | ChoiceField | 'agent' | 'location' | 'goLive', string> &
    Record<Switch | 'mailbox' | 'worker', boolean> &
    Record<'dayCap' | 'dealCap', number | false>
>;

export const TOKEN_VARIABLE = 'TOLL_HARNESS_AGENT_TOKEN';

/** The names that Python 1.x gives to three of the rails. */
const RAIL_ALIASES: Record<string, string> = { claude: 'claude_code', prompt: 'external' };

const ODD_FLAGS: Partial<Record<SetupField, string>> = {
  token: TOKEN_VARIABLE,
  apiKey: '--api-key-stdin',
  dayCapUsd: '--day-cap',
  dealCapUsd: '--deal-cap',
  bench: '--standalone',
};

function flagOf(field: SetupField): string {
  return ODD_FLAGS[field] ?? `--${field.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}

/** Only the answers that a flag gave. */
export function answersFromFlags(flags: InitFlags): SetupAnswers {
  const { shape } = setupAnswers;
  const rail = flags.rail ?? flags.agent ?? (flags.command ? 'external' : undefined);
  const bench = (flags.standalone && 'standalone') || (flags.practice && 'practice') || undefined;
  const answers = {
    ...Object.fromEntries(TEXT_FIELDS.map((field) => [field, flags[field]])),
    registered: flags.registered,
    bench,
    rail: choose('rail', RAIL_ALIASES[rail ?? ''] ?? rail, shape.rail.unwrap().options),
    mode: choose('mode', flags.mode, shape.mode.unwrap().options),
    secrets: choose('secrets', flags.secrets, shape.secrets.unwrap().options),
    line: choose('line', flags.line, shape.line.unwrap().options),
    approachRisk: choose('approachRisk', flags.approachRisk, APPROACH_WORDS.risk),
    approachFinish: choose('approachFinish', flags.approachFinish, APPROACH_WORDS.finish),
    approachPath: choose('approachPath', flags.approachPath, APPROACH_WORDS.path),
    jurisdiction: flags.jurisdiction ?? flags.location,
    mailbox: flags.mailbox === false ? false : undefined,
    dayCapUsd: flags.dayCap === false ? null : flags.dayCap,
    dealCapUsd: flags.dealCap === false ? null : flags.dealCap,
  };
  const given = Object.entries(answers).filter(([, value]) => value !== undefined);
  const parsed = setupAnswers.safeParse(Object.fromEntries(given));
  if (parsed.success) return parsed.data;
  const field = parsed.error.issues[0]?.path[0] as SetupField;
  throw unanswered([{ field, message: 'It is too long.' }]);
}

function choose(
  field: ChoiceField,
  typed: string | undefined,
  choices: readonly string[],
): string | undefined {
  if (typed === undefined) return undefined;
  // "Middle" and "Proven" are enough for "Middle risk" and "Proven path".
  const byFirstWord = choices.find(
    (word) => word.split(' ')[0]?.toLowerCase() === typed.toLowerCase(),
  );
  const choice = byFirstWord ?? String(asChoice(typed, choices));
  if (choices.includes(choice)) return choice;
  throw unanswered([{ field, message: `"${typed}" is not one of: ${choices.join(', ')}.` }]);
}

/** The one line for an owner who cannot be asked: each problem, under its flag. */
export function unanswered(problems: FieldProblem[]): InputError {
  const sentences = problems.map(({ field, message }) =>
    field ? `${flagOf(field)}: ${message}` : message,
  );
  return new InputError('unanswered', sentences.join(' '));
}
