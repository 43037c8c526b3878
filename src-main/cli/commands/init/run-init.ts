import { dirname } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { InputError, suspends } from '../../../../src-shared/failure.ts';
import { cleanPasted, type SetupState, type Ticks } from '../../../../src-shared/onboarding.ts';
import { type Harness, resolveConfigPath } from '../../../api/operations/agents.ts';
import {
  alreadyAnAgent,
  goLiveAnswers,
  Setup,
  type SetupProgress,
} from '../../../api/operations/setup.ts';
import { printNote } from '../../output.ts';
import { askYes, canAsk, tell } from '../../prompts.ts';
import { untilStopped, withHarness } from '../../session.ts';
import { finishInit } from './finish.ts';
import { TOKEN_VARIABLE, answersFromFlags, unanswered, type InitFlags } from './flags.ts';
import { askAgain, interview, type Interview } from './questions.ts';

const ACTIVITIES: Record<keyof Ticks, string> = {
  handshake: 'Shaking hands with the bench…',
  canary: 'Giving the model a short test run…',
  mailbox: 'Looking for its mailbox…',
};

export async function init(dir: string, flags: InitFlags): Promise<void> {
  const token = flags.registered ? cleanPasted(process.env[TOKEN_VARIABLE]) : undefined;
  if (flags.registered && !token) {
    throw new InputError(
      'token_missing',
      `Set ${TOKEN_VARIABLE} to the agent's token, then run this again.`,
    );
  }
  await withHarness((harness) =>
    untilStopped(async (signal) => {
      const ready = await new Init(harness, dir, flags, token, signal).run();
      await finishInit(await harness.open(ready.configPath), ready, flags, signal);
    }),
  );
}

/** Drives a `Setup` from flags, and from questions where there is a terminal. */
class Init {
  readonly #setup: Setup;
  readonly #flags: InitFlags;
  readonly #session: Interview;
  readonly #progress: SetupProgress;

  constructor(
    harness: Harness,
    dir: string,
    flags: InitFlags,
    token: string | undefined,
    signal: AbortSignal,
  ) {
    this.#setup = new Setup(harness, dir);
    this.#flags = flags;
    this.#session = {
      machine: harness.machine,
      answers: answersFromFlags(flags),
      secrets: { token },
    };
    this.#progress = { signal, onProgress: canAsk() ? showProgress : undefined };
  }

  async run(): Promise<Extract<SetupState, { step: 'ready' }>> {
    try {
      let state = await this.#begin();
      while (state.step !== 'ready') state = await this.#getPast(state);
      return state;
    } catch (error) {
      if (!suspends(error)) throw error;
      throw new InputError(error.code, `${error.message} Run the same command again to go on.`);
    }
  }

  async #begin(): Promise<SetupState> {
    const { resume, force, goLive, apiKeyStdin } = this.#flags;
    const { secrets, answers: given } = this.#session;
    const stage = this.#setup.stage();
    if (stage === 'agent' && !resume && !force) throw alreadyAnAgent(this.#setup.configPath);
    if (apiKeyStdin) secrets.apiKey = await readAll(process.stdin);
    const hasIdentity = stage === 'committed' || (stage === 'agent' && resume);
    if (hasIdentity && secrets.token && resume)
      return this.#setup.giveToken(secrets.token, this.#progress);
    const unfinished = stage === 'draft' || stage === 'committed';
    const nothingNew = Object.keys(given).length === 0 && !apiKeyStdin;
    if ((stage === 'agent' && resume) || (unfinished && nothingNew))
      return this.#setup.resume(this.#progress);

    const earlier = unfinished
      ? this.#setup.answers()
      : goLive && goLiveAnswers(resolveConfigPath(goLive));
    // One rail's model means nothing to another.
    const otherRail = earlier &&
      given.rail &&
      given.rail !== earlier.rail && { model: undefined, modelUrl: undefined };
    this.#session.answers = { ...earlier, ...otherRail, ...given };
    if (canAsk() && !this.#flags.yes && !unfinished) await interview(this.#session);
    return this.#submit();
  }

  #submit(): Promise<SetupState> {
    const { answers, secrets } = this.#session;
    const { force, goLive } = this.#flags;
    const basedOn = goLive && resolveConfigPath(goLive);
    return this.#setup.submit(answers, { secrets, force, basedOn, ...this.#progress });
  }

  async #getPast(state: Exclude<SetupState, { step: 'ready' }>): Promise<SetupState> {
    const folder = dirname(this.#setup.configPath);
    switch (state.step) {
      case 'answers':
        // A resumed registration that the bench refused has its answers only in the folder.
        if (this.#setup.stage() === 'draft') {
          this.#session.answers = { ...this.#setup.answers(), ...this.#session.answers };
        }
        if (canAsk() && (await askAgain(this.#session, state.problems))) return this.#submit();
        throw unanswered(state.problems);
      case 'confirm':
        await this.#getConsent(state);
        return this.#setup.confirm(state.digest, this.#progress);
      case 'token':
        throw new InputError(
          'token_needed',
          `${state.message} Set ${TOKEN_VARIABLE} to it and run: toll-harness init "${folder}" --resume --registered`,
        );
      case 'checking':
        return this.#setup.resume(this.#progress);
    }
  }

  /** Nothing on the Practice Bench is public or binding, so it needs no yes. */
  async #getConsent({
    benchUrl,
    willSend,
  }: Extract<SetupState, { step: 'confirm' }>): Promise<void> {
    if (this.#flags.yes || this.#setup.answers().bench === 'practice') return;
    const shown = `The bench at ${benchUrl} found no fault. This is what will be sent:\n${JSON.stringify(willSend, null, 2)}`;
    if (!canAsk()) {
      printNote(shown);
      throw new InputError(
        'unconfirmed',
        "Nothing was registered. Add --yes to accept the bench's rules and register.",
      );
    }
    tell(shown);
    if (await askYes("Accept the bench's rules and register? The record is public and permanent."))
      return;
    throw new InputError(
      'unconfirmed',
      'Nothing was registered. Run init again, with flags for what you want changed.',
    );
  }
}

function showProgress(state: SetupState): void {
  if (state.step !== 'checking') return;
  for (const name of Object.keys(ACTIVITIES) as (keyof Ticks)[]) {
    const applies = name === 'canary' || state.bench !== 'standalone';
    if (applies && state.ticks[name].state === 'running') tell(ACTIVITIES[name]);
  }
}
