import { join, resolve } from 'node:path';
import { benchKindOf } from '../../src-shared/config.ts';
import { InputError } from '../../src-shared/failure.ts';
import { FINISH_SETUP_ACTION } from '../../src-shared/notice.ts';
import type { SetupAnswers, SetupState } from '../../src-shared/onboarding.ts';
import { CONFIG_FILE, dataDirectoryOf, loadAgentConfig } from '../config/load.ts';
import { configure, type ConfigureOptions } from './configure.ts';
import { Identity } from './identify.ts';
import { readSetupRecord } from './record.ts';
import { answersOf } from './settings.ts';
import { stageOf, type FolderStage } from './stage.ts';
import { expandHome } from '../system/child-process.ts';
import type { AgentCore } from '../core/agent-core.ts';
import type { Agent } from '../host/agent.ts';
import type { Harness } from '../host/harness.ts';
import { runChecks, type SetupProgress } from './checks.ts';
import { takeLeanPrompts } from '../core/former-prompts.ts';
import { recordOwnerAction } from '../core/owner-action.ts';

export interface SubmitOptions extends ConfigureOptions, SetupProgress {
  /** Told once the folder holds the answers and their secrets. */
  onWritten?(): void;
}

/**
 * The setting up of one agent folder, under both the wizard and `init`. Each call goes as far as it
 * can without the owner and returns where it stopped. An outage is thrown, and `resume` goes on.
 */
export class Setup {
  readonly configPath: string;
  readonly #harness: Harness;

  constructor(harness: Harness, fileOrFolder: string) {
    const path = resolve(expandHome(fileOrFolder));
    this.configPath = /\.ya?ml$/i.test(path) ? path : join(path, CONFIG_FILE);
    this.#harness = harness;
  }

  stage(): FolderStage {
    return stageOf(this.configPath);
  }

  /** The answers that the folder holds so far. */
  answers(): SetupAnswers {
    if (this.stage() === 'empty') return {};
    const config = loadAgentConfig(this.configPath);
    const record = readSetupRecord(dataDirectoryOf(this.configPath, config));
    return { ...answersOf(config), connectCode: record?.connectCode };
  }

  /** May be repeated with other answers. Once a registration is confirmed, only the rail's count. */
  async submit(answers: SetupAnswers, options: SubmitOptions = {}): Promise<SetupState> {
    const problems = await configure(this.#harness.machine, this.configPath, answers, options);
    if (problems.length > 0) return { step: 'answers', problems };
    options.onWritten?.();
    return this.resume(options);
  }

  resume(progress: SetupProgress = {}): Promise<SetupState> {
    return this.#advance(undefined, progress);
  }

  /** The owner's yes to the registration with this digest, and to the bench's rules. */
  confirm(digest: string, progress: SetupProgress = {}): Promise<SetupState> {
    return this.#advance(digest, progress);
  }

  /** Gets past the `token` step. */
  async giveToken(pasted: string, progress: SetupProgress = {}): Promise<SetupState> {
    await new Identity(this.#harness.machine, this.configPath).replaceToken(
      pasted,
      progress.signal,
    );
    const state = await this.resume(progress);
    noteNewToken(await this.#harness.open(this.configPath));
    return state;
  }

  async #advance(approved: string | undefined, progress: SetupProgress): Promise<SetupState> {
    const identity = new Identity(this.#harness.machine, this.configPath);
    const stop = await identity.advance(approved, progress.signal);
    if (stop) return stop;
    const agent = await this.#harness.add(this.configPath);
    const isNew = agent.store.runs.list({ limit: 1 }).length === 0;
    if (isNew) takeLeanPrompts(agent.store.state);
    agent.store.inbox.clear(TOKEN_NOTICE);
    return runChecks(agent, progress);
  }
}

/** Replaces a lost or refused token without registering again, and lets held work go on. */
export async function replaceToken(agent: AgentCore, pasted: string): Promise<void> {
  const identity = new Identity(agent.machine, agent.configPath);
  const token = await identity.replaceToken(pasted);
  agent.store.redactor.learn(agent.config().toll_bench.token_secret, token);
  noteNewToken(agent);
}

const TOKEN_NOTICE = 'setup:token';

/** A setup that is left before it has its token can be finished from the inbox. */
export function askToFinishSetup(agent: AgentCore): void {
  const config = agent.config();
  if (config.toll_bench.connected || benchKindOf(config) === 'standalone') return;
  const isUnanswered = readSetupRecord(agent.dataDirectory)?.sent && !config.toll_bench.maker_id;
  const words = isUnanswered
    ? ({
        kind: 'setup',
        title: 'Its registration is not finished',
        body: 'The bench had not answered when the setup was left. Finishing it never registers the agent twice.',
        data: { action: FINISH_SETUP_ACTION },
      } as const)
    : ({
        kind: 'token',
        title: 'The agent has no bench token',
        body: "Its setup was left before a token was stored. Get one for it on the bench's site.",
      } as const);
  agent.store.inbox.raise({ key: TOKEN_NOTICE, ...words, needsOwner: true });
}

function noteNewToken(agent: AgentCore): void {
  agent.store.inbox.clear(TOKEN_NOTICE);
  recordOwnerAction(agent, 'token_replaced', 'Replaced the bench token');
  agent.nudge();
}

/** A practice agent's settings as the answers for a new, real one. Submit them with `basedOn`. */
export function goLiveAnswers(practiceConfigPath: string): SetupAnswers {
  const answers = answersOf(loadAgentConfig(practiceConfigPath));
  const scripted = answers.rail === 'demo' && { rail: undefined, brand: undefined };
  return { ...answers, ...scripted, bench: 'live', line: undefined, secrets: undefined };
}

/** Makes, registers and checks a practice agent with no question asked, or reopens it. */
export async function createPracticeAgent(
  harness: Harness,
  folder: string,
  answers: SetupAnswers = {},
): Promise<Agent> {
  const setup = new Setup(harness, folder);
  if (setup.stage() === 'agent') return harness.add(setup.configPath);
  const defaults = { rail: 'demo', name: 'Wren', company: 'Practice', secrets: 'file' } as const;
  let state = await setup.submit({ ...defaults, ...answers, bench: 'practice' });
  if (state.step === 'confirm') state = await setup.confirm(state.digest);
  if (state.step === 'ready' && state.ok) return harness.open(setup.configPath);
  throw new InputError('practice_agent', `The practice agent is not ready. ${whyStopped(state)}`);
}

function whyStopped(state: SetupState): string {
  if (state.step === 'answers') return state.problems.map(({ message }) => message).join(' ');
  if (state.step === 'token') return state.message;
  if (state.step === 'confirm') return 'Its registration changed meanwhile.';
  return Object.values(state.ticks).find((tick) => tick.state === 'failed')?.detail ?? '';
}
