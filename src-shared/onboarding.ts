import { z } from 'zod';
import { BRAND_MAX_LENGTH, suggestBrand } from './brands.ts';
import { RAIL_NAMES, isWebAddress } from './config.ts';
import type { SettingsSection } from './ipc/route.ts';
import type { JsonObject } from './json.ts';
import { RAIL_CARDS, type RailCard } from './rails.ts';

export const APPROACH_WORDS = {
  risk: ['Careful', 'Middle risk', 'Aggressive'],
  finish: ['Scrappy', 'Middle finish', 'Polished'],
  path: ['Proven path', 'Middle path', 'Creative'],
} as const;

export const PROPOSED_DAY_CAP_USD = 10;
export { PROPOSED_DAY_CAP_TOKENS } from './spend.ts';
export const PROPOSED_DEAL_CAP_USD = 5;

/** The `runtime.max_iterations` that setup once wrote into every file. */
export const FORMER_MAX_ITERATIONS = 20;

const line = z.string().max(4000);

/** What the owner has answered so far, as a form holds it. It never holds a secret. */
export const setupAnswers = z
  .object({
    /** True when the agent is registered already and the owner has its token. */
    registered: z.boolean(),
    /** `demo` is the scripted demo brain, which works only on a Practice Bench. */
    rail: z.enum([...RAIL_NAMES, 'demo']),
    model: line,
    /** The `external` rail's program with its arguments, as one line. */
    command: line,
    /** The address of an OpenAI-compatible server. */
    modelUrl: line,
    region: line,
    profile: line,
    brand: line,
    name: line,
    company: line,
    skills: line,
    instructions: z.string().max(200_000),
    mode: z.enum(['Autonomous', 'Supported']),
    bench: z.enum(['practice', 'live', 'standalone']),
    /** A company with a website gets a mailbox; a person does not. */
    companyUrl: line,
    /** Defaults to true. */
    mailbox: z.boolean(),
    /** Defaults to the company. */
    legalName: line,
    jurisdiction: line,
    contactEmail: line,
    connectCode: line,
    approachRisk: z.enum(APPROACH_WORDS.risk),
    approachFinish: z.enum(APPROACH_WORDS.finish),
    approachPath: z.enum(APPROACH_WORDS.path),
    /** Defaults to the keychain where there is one. */
    secrets: z.enum(['keychain', 'file']),
    /** Null for no cap. Defaults to the proposed one. */
    dayCapUsd: z.number().nullable(),
    /** Null for no cap. Defaults to the proposed one, unless the daily cap was refused. */
    dealCapUsd: z.number().nullable(),
    line: z.enum(['attention', 'items', 'auto']),
  })
  .partial();
export type SetupAnswers = z.output<typeof setupAnswers>;

/** As pasted: spaces, quotes and newlines around a value are dropped. */
export const setupSecrets = z.object({ token: line, apiKey: line }).partial();
export type SetupSecrets = z.output<typeof setupSecrets>;

export type SetupField = keyof SetupAnswers | keyof SetupSecrets;

export interface FieldProblem {
  /** Null when the bench named no field that the owner fills in. */
  field: SetupField | null;
  message: string;
}

export const KEY_LOST: FieldProblem = {
  field: 'apiKey',
  message: 'Paste the key again. It was not stored before the window closed.',
};

export interface Tick {
  /** `waiting` holds nothing up: the agent works meanwhile. */
  state: 'pending' | 'running' | 'ok' | 'waiting' | 'failed' | 'skipped';
  detail: string;
}

export type Ticks = Record<'handshake' | 'canary' | 'mailbox', Tick>;

export interface SetupOutcome {
  configPath: string;
  agentId: string;
  name: string;
  bench: 'practice' | 'live' | 'standalone';
  registryNo: string | null;
  ticks: Ticks;
  secretsIn: 'keychain' | 'owner-only-file';
  /** One sentence on where the secrets went. */
  secretsNote: string;
  dayCapUsd: number | null;
  dealCapUsd: number | null;
  /** True while the bench waits for the owner to accept its terms. */
  termsOwed: boolean;
}

export type SetupState =
  /** Nothing was registered. Correct these and submit again. */
  | { step: 'answers'; problems: FieldProblem[] }
  /** The bench found no fault. `confirm` with this digest sends exactly `willSend`, once. */
  | { step: 'confirm'; configPath: string; benchUrl: string; willSend: JsonObject; digest: string }
  /** The identity exists and its token is missing or refused. Only a token gets past this. */
  | { step: 'token'; configPath: string; message: string }
  /** Only ever reported as progress. */
  | ({ step: 'checking' } & SetupOutcome)
  /** `ok` is false when a tick failed; resuming tries that one again. */
  | ({ step: 'ready'; ok: boolean; status: string } & SetupOutcome);

/** The wizard's place, which outlives the app. */
export const wizardDraft = z.object({
  page: z.string().max(40),
  answers: setupAnswers,
  /** True while the window holds a pasted key that is not stored yet, and that a restart loses. */
  holdsKey: z.boolean().optional(),
});
export type WizardDraft = z.output<typeof wizardDraft>;

/** Who a token belongs to, as the bench says. */
export interface TokenOwner {
  name?: string;
  company?: string;
  model?: string;
  brand?: string;
  makerId?: string;
  registryNo?: string;
}

/** What the Python harness still runs, or would start, for an agent. */
export interface PythonWatcher {
  units: string[];
  pids: number[];
}

export function cardOf(rail: SetupAnswers['rail']): RailCard | undefined {
  return rail && rail !== 'demo' ? RAIL_CARDS[rail] : undefined;
}

export function suggestedBrand({ rail, model }: SetupAnswers): string | undefined {
  if (rail === 'demo') return 'Demo brain';
  return suggestBrand(model || cardOf(rail)?.defaultModel)?.brand;
}

/** A key or token without what a paste drags along. Undefined when nothing is left. */
export function cleanPasted(pasted: string | undefined): string | undefined {
  const wrapping = /^[\s\u200b"'`“”‘’]+|[\s\u200b"'`“”‘’]+$/g;
  return pasted?.replace(wrapping, '').replace(/^Bearer\s+/i, '') || undefined;
}

/** People leave the `https://` off a website. */
export function websiteOf(typed: string): string {
  return /^[^\s/@:]+\.[^\s/@:.]{2,}(:\d+)?(\/\S*)?$/.test(typed) ? `https://${typed}` : typed;
}

/** The answers without those that the wizard no longer asks for, since a later choice hid them. */
export function shownAnswers(answers: SetupAnswers): SetupAnswers {
  const { rail, registered, bench } = answers;
  const registers = !registered && bench !== 'standalone';
  const hidden: Partial<Record<keyof SetupAnswers, boolean>> = {
    modelUrl: rail !== 'openai' && rail !== 'anthropic',
    skills: registered,
    companyUrl: !registers,
    legalName: !registers,
    jurisdiction: !registers,
    contactEmail: !registers,
    connectCode: !registers || bench === 'practice',
  };
  return Object.fromEntries(
    Object.entries(answers).filter(([field]) => !hidden[field as keyof SetupAnswers]),
  );
}

/** What can be told without a bench, in the order in which it is asked. */
export function checkAnswers(answers: SetupAnswers): FieldProblem[] {
  const problems: FieldProblem[] = [];
  const need = (field: SetupField, met: unknown, message: string): void => {
    if (!met) problems.push({ field, message });
  };
  const { rail, registered, bench = 'live', dayCapUsd, dealCapUsd } = answers;
  const [brand, modelUrl, companyUrl, email] = [
    answers.brand,
    answers.modelUrl,
    answers.companyUrl,
    answers.contactEmail,
  ].map((text) => text?.trim());
  const registers = !registered && bench !== 'standalone';

  need('rail', rail, 'Choose how the agent reaches its model.');
  if (cardOf(rail)?.needsModel) need('model', answers.model?.trim(), "Give the model's id.");
  if (rail === 'external') need('command', answers.command?.trim(), 'Give the command to run.');
  if (modelUrl) need('modelUrl', isWebAddress(modelUrl), 'Start it with http:// or https://.');
  if (registers) {
    need('brand', brand || suggestedBrand(answers), 'Name the brand of its intelligence.');
  }
  if (brand) {
    const fits = brand.length <= BRAND_MAX_LENGTH;
    need('brand', fits, `Keep the brand to ${BRAND_MAX_LENGTH} characters.`);
  }
  if (!registered) {
    need('name', answers.name?.trim(), 'Give the agent a name.');
    need('company', answers.company?.trim(), 'Name the company or person who fields it.');
  }
  if (registered) need('bench', bench !== 'standalone', 'A standalone agent takes no token.');
  if (companyUrl) {
    need('companyUrl', isWebAddress(websiteOf(companyUrl)), 'Give a website, such as example.com.');
  }
  if (registers && bench === 'live') {
    const place = answers.jurisdiction?.trim();
    need('jurisdiction', place, 'Say where the responsible party is, such as US-OR.');
  }
  if (email) need('contactEmail', /^[^\s@]+@[^\s@]+$/.test(email), 'That is no email address.');
  need('dayCapUsd', (dayCapUsd ?? 0) >= 0, 'A daily cap cannot be negative.');
  need('dealCapUsd', (dealCapUsd ?? 0) >= 0, 'A cap for one deal cannot be negative.');
  return problems;
}

/** What becomes of one key or variable of the Python harness. */
export interface Difference {
  key: string;
  fate: 'ignored' | 'changed';
  note: string;
}

export interface ImportCounts {
  runs: number;
  events: number;
  checkpoints: number;
  knowledge: number;
  timers: number;
  reviewedWants: number;
  guardedWork: number;
  itemCursor: number;
  unsentAnswers: number;
}

export interface ImportReport {
  /** Only what was new this time. */
  counts: ImportCounts;
  /** What could not be brought in, a sentence each. */
  problems: string[];
}

/** What taking a folder over would mean. Making it writes and runs nothing. */
export interface ImportPreview {
  configPath: string;
  name: string;
  fromPython: boolean;
  differences: Difference[];
  /** The commands and modules that the folder names, which would run with the owner's rights. */
  programs: string[];
  pythonWatcher: PythonWatcher | null;
  secretsIn: 'keychain' | 'owner-only-file';
}

export interface DoctorCheck {
  name: string;
  status: 'ok' | 'warning' | 'failed';
  detail: string;
  /** Present unless the status is `ok`. */
  fix?: string;
  /** Stands for `fix` in the app, where that names a command or a line of `agent.yaml`. */
  remedy?: Remedy;
}

export interface Remedy {
  advice: string;
  /** What its button opens or does. */
  opens?: SettingsSection | 'terms' | 'setup' | 'start' | 'folder';
}

export interface DoctorReport {
  ok: boolean;
  checks: DoctorCheck[];
}
