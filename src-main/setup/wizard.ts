import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '../../src-shared/failure.ts';
import {
  KEY_LOST,
  cleanPasted,
  shownAnswers,
  type SetupAnswers,
  type SetupSecrets,
  type SetupState,
  type TokenOwner,
  type WizardDraft,
} from '../../src-shared/onboarding.ts';
import { addressFor, checkToken } from './given-token.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { loadAgentConfig } from '../config/load.ts';
import type { Harness } from '../host/harness.ts';
import { keyKeptFor, ownersSecrets } from './keys.ts';
import { Setup, askToFinishSetup, goLiveAnswers } from './setup.ts';
import type { SetupProgress } from './checks.ts';
import { hasKeychain, secretsOf } from '../core/secrets.ts';

interface StoredDraft extends WizardDraft {
  /** Chosen before anything is written, so that a crash never leads to a second folder. */
  folder: string;
  basedOn?: string;
}

/** One setup in progress. It keeps the owner's place, and deals in no paths. */
export class Wizard {
  readonly hasKeychain = hasKeychain;
  readonly #harness: Harness;
  readonly #key: string;

  /** Wizards of different names keep separate drafts. */
  constructor(harness: Harness, name?: string) {
    this.#key = name === undefined ? 'wizard.draft' : `wizard.draft:${name}`;
    this.#harness = harness;
  }

  /** Null when no setup is in progress. */
  draft(): WizardDraft | null {
    const stored = this.#stored();
    return stored
      ? { page: stored.page, answers: stored.answers, holdsKey: stored.holdsKey }
      : null;
  }

  save({ page, answers, holdsKey }: WizardDraft): void {
    const folder = join(this.#harness.machine.home, 'agents', randomUUID());
    this.#harness.machine.state.set(this.#key, {
      folder,
      ...this.#stored(),
      page,
      answers,
      holdsKey,
    });
  }

  /** Starts a new draft from a practice agent's settings, keys and policies. */
  async goLive(agent: AgentCore, page: string): Promise<WizardDraft> {
    await this.close();
    const draft = { page, answers: goLiveAnswers(agent.configPath) };
    this.save(draft);
    this.#harness.machine.state.set(this.#key, { ...this.#stored(), basedOn: agent.configPath });
    return draft;
  }

  /** Takes up the setup of a listed agent again, at its last step. */
  async reopen({ configPath }: AgentCore): Promise<void> {
    await this.close();
    const answers = new Setup(this.#harness, configPath).answers();
    this.#harness.machine.state.set(this.#key, { folder: configPath, page: 'ready', answers });
  }

  /** Asks the draft's bench whose token this is, to fill in the identity. It stores nothing. */
  lookUpToken(pasted: string): Promise<TokenOwner> {
    const { machine } = this.#harness;
    const stored = this.#stored();
    const configPath = stored ? this.#setup().configPath : '';
    const address = addressFor(machine, stored?.answers ?? {});
    return checkToken(machine, address, cleanPasted(pasted) ?? '', { configPath });
  }

  /** The stored key that these answers would be submitted with, if none is pasted. */
  async keptKey(answers: SetupAnswers): Promise<string | undefined> {
    const stored = this.#stored();
    const from =
      stored && this.#setup().stage() !== 'empty' ? this.#setup().configPath : stored?.basedOn;
    if (!from) return undefined;
    const config = loadAgentConfig(from);
    return keyKeptFor(answers, new Map(await ownersSecrets(from, config)), config);
  }

  /** Submits the saved answers. Once the agent has its identity, only its rail can change. */
  async submit(secrets: SetupSecrets = {}, progress: SetupProgress = {}): Promise<SetupState> {
    const { answers, basedOn, holdsKey } = this.#current();
    const setup = this.#setup();
    if (setup.stage() === 'agent') return setup.resume(progress);
    if (holdsKey && !cleanPasted(secrets.apiKey)) return { step: 'answers', problems: [KEY_LOST] };
    const onWritten = (): void => this.save({ ...this.#current(), holdsKey: undefined });
    return setup.submit(shownAnswers(answers), { secrets, basedOn, onWritten, ...progress });
  }

  confirm(digest: string, progress?: SetupProgress): Promise<SetupState> {
    return this.#setup().confirm(digest, progress);
  }

  giveToken(pasted: string, progress?: SetupProgress): Promise<SetupState> {
    return this.#setup().giveToken(pasted, progress);
  }

  /** True once the identity can no longer change, since the bench may know the agent by it. */
  isCommitted(): boolean {
    const stage = this.#stored() && this.#setup().stage();
    return stage === 'committed' || stage === 'agent';
  }

  /**
   * Ends the wizard, done or not. A folder that may hold an identity is kept: in the agent list, or
   * among the removed agents if the owner discards it.
   */
  async close({ discard = false } = {}): Promise<void> {
    if (!this.#stored()) return;
    const setup = this.#setup();
    const listed = this.#harness.registry
      .list()
      .some(({ configPath }) => configPath === setup.configPath);
    if (listed || this.isCommitted()) {
      const agent = await this.#harness.add(setup.configPath);
      askToFinishSetup(agent);
      if (discard) await this.#harness.remove(agent.id);
    } else if (setup.stage() === 'draft') {
      const secrets = secretsOf(setup.configPath, () => loadAgentConfig(setup.configPath));
      for (const name of await secrets.names()) await secrets.delete(name);
      rmSync(dirname(setup.configPath), { recursive: true, force: true });
    }
    this.#harness.machine.state.set(this.#key, undefined);
  }

  /** A setup ends when the owner removes its agent. */
  #stored(): StoredDraft | undefined {
    const { machine, registry } = this.#harness;
    const stored = machine.state.get<StoredDraft>(this.#key);
    const path = stored && new Setup(this.#harness, stored.folder).configPath;
    return registry.archived().some(({ configPath }) => configPath === path) ? undefined : stored;
  }

  #current(): StoredDraft {
    const stored = this.#stored();
    if (!stored) throw new InputError('no_draft', 'No agent is being set up. Start a new one.');
    return stored;
  }

  #setup(): Setup {
    return new Setup(this.#harness, this.#current().folder);
  }
}
