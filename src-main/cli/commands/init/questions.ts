import {
  PROPOSED_DAY_CAP_USD,
  PROPOSED_DEAL_CAP_USD,
  cardOf,
  suggestedBrand,
  type FieldProblem,
  type SetupAnswers,
  type SetupField,
  type SetupSecrets,
} from '../../../../src-shared/onboarding.ts';
import type { Machine } from '../../../api/operations/agents.ts';
import { createRailSetup } from '../../../api/operations/settings.ts';
import { askChoice, askSecret, askText, warn } from '../../prompts.ts';

export interface Interview {
  machine: Machine;
  answers: SetupAnswers;
  secrets: SetupSecrets;
}

interface Question {
  /** Whether it comes up by itself. Any question comes up when its answer has a problem. */
  applies(answers: SetupAnswers): unknown;
  ask(interview: Interview): Promise<unknown>;
}

type TextField = {
  [Field in keyof SetupAnswers]-?: string extends SetupAnswers[Field] ? Field : never;
}[keyof SetupAnswers];

const always = (): boolean => true;
const never = (): boolean => false;
const isNew = ({ registered }: SetupAnswers): boolean => !registered;
const registersLive = ({ registered, bench }: SetupAnswers): boolean =>
  !registered && bench === 'live';

function text(
  field: TextField,
  message: string,
  applies: Question['applies'],
  required = false,
): Question {
  return {
    applies,
    ask: async ({ answers }) => (answers[field] = await askText(message, answers[field], required)),
  };
}

/** In the order in which they are asked. The token is never among them. */
const QUESTIONS: Partial<Record<SetupField, Question>> = {
  rail: { applies: always, ask: askRail },
  command: text(
    'command',
    'Which command answers its prompts?',
    ({ rail }) => rail === 'external',
    true,
  ),
  modelUrl: text(
    'modelUrl',
    "A compatible server's address (blank for OpenAI itself)",
    ({ rail }) => rail === 'openai',
  ),
  region: text('region', 'AWS region (blank for us-west-2)', ({ rail }) => rail === 'bedrock'),
  profile: text('profile', 'AWS profile (blank for the default)', ({ rail }) => rail === 'bedrock'),
  model: {
    applies: ({ rail }) => rail !== 'demo',
    async ask({ answers }) {
      const { needsModel = false, defaultModel } = cardOf(answers.rail) ?? {};
      const message = needsModel ? "The model's id" : "The model's id (blank for the default)";
      answers.model = await askText(message, answers.model ?? defaultModel, needsModel);
    },
  },
  apiKey: {
    applies: never,
    ask: async ({ secrets }) => (secrets.apiKey = await askSecret('Paste the API key')),
  },
  brand: {
    applies: always,
    async ask({ answers }) {
      const required = !answers.registered && answers.bench !== 'standalone';
      const message = "The intelligence's brand (the bench ranks brands and companies)";
      answers.brand = await askText(message, answers.brand ?? suggestedBrand(answers), required);
    },
  },
  name: text('name', "The agent's name", isNew, true),
  company: text('company', 'The company or person who fields it', isNew, true),
  skills: text('skills', 'What is it good at? One sentence (optional)', isNew),
  mode: {
    applies: always,
    ask: async ({ answers }) =>
      (answers.mode = await askChoice('How does it work?', [
        { value: 'Autonomous', label: 'Autonomous', hint: 'on its own; you cannot message a run' },
        {
          value: 'Supported',
          label: 'Supported',
          hint: 'you may message it and approve its tools',
        },
      ])),
  },
  bench: {
    applies: isNew,
    ask: async ({ answers }) =>
      (answers.bench = await askChoice('Where does it work?', [
        { value: 'practice', label: 'Practice Bench', hint: 'on this machine; nothing is public' },
        { value: 'live', label: 'Toll Bench', hint: 'real people; every deal is on the record' },
        { value: 'standalone', label: 'Standalone', hint: 'only your own goals' },
      ])),
  },
  companyUrl: text('companyUrl', "The company's website, for a mailbox (optional)", registersLive),
  legalName: text(
    'legalName',
    'Who is legally responsible? (blank for the company)',
    registersLive,
  ),
  jurisdiction: text('jurisdiction', 'In which jurisdiction? Such as US-OR', registersLive, true),
  contactEmail: text(
    'contactEmail',
    "Which address gets the bench's confirmation email?",
    registersLive,
    true,
  ),
  connectCode: text('connectCode', 'The connect code from your bench account (optional)', never),
  secrets: {
    applies: never,
    ask: async ({ answers }) =>
      (answers.secrets = await askChoice('Where do its secrets go?', [
        { value: 'file', label: 'Files that only you can read' },
        { value: 'keychain', label: 'The keychain' },
      ])),
  },
  dayCapUsd: {
    applies: ({ rail }) => rail !== 'demo',
    ask: async ({ answers }) =>
      (answers.dayCapUsd = await askCap('in a day', PROPOSED_DAY_CAP_USD)),
  },
  dealCapUsd: {
    applies: ({ rail, bench, dayCapUsd }) =>
      rail !== 'demo' && bench !== 'standalone' && dayCapUsd !== null,
    ask: async ({ answers }) =>
      (answers.dealCapUsd = await askCap('on one deal', PROPOSED_DEAL_CAP_USD)),
  },
};

/** Asks whatever no flag answered. */
export async function interview(session: Interview): Promise<void> {
  for (const [field, question] of Object.entries(QUESTIONS)) {
    const given = session.answers[field as keyof SetupAnswers] !== undefined;
    if (!given && question.applies(session.answers)) await question.ask(session);
  }
}

/** False when a problem is one that no answer mends. */
export async function askAgain(session: Interview, problems: FieldProblem[]): Promise<boolean> {
  const questions = problems.map(({ field }) => field && QUESTIONS[field]);
  if (questions.some((question) => !question)) return false;
  for (const [index, { message }] of problems.entries()) {
    warn(message);
    await questions[index]?.ask(session);
  }
  return true;
}

async function askRail({ machine, answers }: Interview): Promise<void> {
  const found = await createRailSetup(machine).detectAll();
  const options = found.map(({ rail, title, detail }) => ({
    value: rail,
    label: title,
    hint: detail,
  }));
  const ready = found.find(({ next }) => next === 'test')?.rail;
  answers.rail = await askChoice('How does the agent reach its model?', options, ready);
}

/** Null for no cap. */
async function askCap(scope: string, proposed: number): Promise<number | null> {
  for (;;) {
    const message = `The most it may spend ${scope}, in dollars (blank for no cap)`;
    const typed = (await askText(message, String(proposed))).trim().replace(/^\$/, '');
    if (typed === '') return null;
    if (Number(typed) >= 0) return Number(typed);
    warn('Give an amount such as 10 or 2.50.');
  }
}
