import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { AgentEntry } from '../../src-shared/agent.ts';
import { ALL_AGENTS_CAP_KEY } from '../../src-shared/controls.ts';
import { InputError, toProblem } from '../../src-shared/failure.ts';
import { type Clock, isoTime, systemClock } from '../system/clock.ts';
import { setJournalAside } from '../store/agent-store.ts';
import { ChangeWatcher } from '../store/changes.ts';
import { openMachineDatabase } from '../store/machine-store.ts';
import { SignIns } from '../store/sign-ins.ts';
import type { SqliteDatabase } from '../store/sqlite.ts';
import { createState } from '../store/state.ts';
import { nameOf } from '../core/name.ts';
import { Agent } from './agent.ts';
import { BackgroundThread } from '../audit/index.ts';
import { dataDirectoryOf, loadAgentConfig, resolveConfigPath } from '../config/load.ts';
import { importOnFirstUse } from '../python-import/index.ts';
import { defaultHome, type Machine } from '../core/machine.ts';
import type { WatchOptions } from '../market/index.ts';
import { identityOf, refuseListedIdentity } from '../core/identity.ts';
import { recordOwnerAction } from '../core/owner-action.ts';
import { PracticeHost } from '../core/practice-host.ts';
import { learnEnvironmentSecrets } from '../core/secrets.ts';
import { processRedactor } from '../runtime/redactor.ts';
import { logged, openHarnessLog } from '../system/log.ts';
import { type Fleet, openFleet } from '../core/fleet/index.ts';
import type { SharedFleet } from '../core/fleet/shared-fleet.ts';
import type { ListedAgent, Registry } from '../core/fleet/registry.ts';

export interface HarnessOptions {
  /** Defaults to `TOLL_HARNESS_HOME`, else the system's app-data folder. */
  home?: string;
  env?: NodeJS.ProcessEnv;
  clock?: Clock;
  network?: Machine['network'];
  railFor?: Machine['railFor'];
}

/** Told which agent changed, or null when the list or the machine's settings did. */
export type HarnessListener = (agentId: string | null) => void;

/** The one API under the app, the CLI and the SDK. Making one touches no file. */
export class Harness {
  readonly machine: Machine;
  readonly registry: Registry;
  /** @internal */
  readonly signIns: SignIns;
  /** @internal */
  readonly sharedFleet: SharedFleet;
  readonly #fleet: Fleet;
  readonly #thread = new BackgroundThread();
  readonly #opened = new Map<string, Promise<Agent>>();
  readonly #listeners = new Set<HarnessListener>();
  readonly #followed = new WeakSet<Agent>();
  readonly #closeLog: () => void;
  #database: SqliteDatabase | undefined;
  #changes: ChangeWatcher | undefined;
  #closed = false;

  constructor({ home, env = process.env, clock = systemClock, ...standIns }: HarnessOptions = {}) {
    const database = (): SqliteDatabase => this.#machineDatabase();
    const folder = home ? resolve(home) : defaultHome(env);
    this.#closeLog = openHarnessLog(folder, clock, (text) => {
      learnEnvironmentSecrets(env, processRedactor);
      return processRedactor.redact(text);
    });
    this.#fleet = openFleet(() => this.machine, database);
    this.sharedFleet = this.#fleet.shared;
    this.registry = this.#fleet.registry;
    this.signIns = new SignIns(database, clock);
    this.machine = {
      home: folder,
      env,
      clock,
      ...standIns,
      state: createState(database),
      spend: this.sharedFleet,
      practice: new PracticeHost(folder),
      listed: () => this.registry.list(),
    };
  }

  /** Opens the agent whose `agent.yaml` or folder is named, listed or not. */
  async open(fileOrFolder: string): Promise<Agent> {
    if (this.#closed) throw new InputError('closed', 'This Harness is closed. Make a new one.');
    const configPath = this.#opened.has(fileOrFolder)
      ? fileOrFolder
      : resolveConfigPath(fileOrFolder);
    let opening = this.#opened.get(configPath);
    if (!opening) {
      opening = this.#open(configPath);
      this.#opened.set(configPath, opening);
      opening.catch(() => this.#opened.delete(configPath));
    }
    const agent = await opening;
    this.#follow(agent);
    return agent;
  }

  /** A listed agent. */
  async agent(id: string): Promise<Agent> {
    return this.open(this.registry.require(id).configPath);
  }

  /** Opens an agent and puts it in this home's list. It is not started. */
  async add(fileOrFolder: string): Promise<Agent> {
    const agent = await this.open(fileOrFolder);
    try {
      await this.#refuseTwin(agent);
    } catch (error) {
      await this.release(agent.configPath);
      throw error;
    }
    this.registry.add({ id: agent.id, name: nameOf(agent), configPath: agent.configPath });
    return agent;
  }

  /** Stops an agent and archives its entry. Its folder, record and secrets stay; `add` brings it back. */
  async remove(id: string): Promise<void> {
    const { configPath } = this.registry.require(id);
    this.registry.archive(id, isoTime(this.machine.clock.now()));
    await this.release(configPath);
  }

  /** Stops and closes an opened agent, so that its files can be moved or opened afresh. */
  async release(configPath: string): Promise<void> {
    const agent = await this.#opened.get(configPath)?.catch(() => undefined);
    await agent?.close();
    this.#opened.delete(configPath);
  }

  /** The way out of a damaged journal: keeps the file under another name, and begins a new one. */
  async setDamagedJournalAside(fileOrFolder: string): Promise<Agent> {
    const configPath = resolveConfigPath(fileOrFolder);
    await this.release(configPath);
    const kept = await setJournalAside(
      dataDirectoryOf(configPath, loadAgentConfig(configPath)),
      this.machine.clock.now(),
    );
    const agent = await this.open(configPath);
    const summary = 'Set a damaged record aside and began a new one';
    recordOwnerAction(agent, 'journal_set_aside', summary, { kept });
    this.#tell(null);
    return agent;
  }

  entries(): Promise<AgentEntry[]> {
    return Promise.all(this.registry.list().map((listed) => this.#entry(listed)));
  }

  /** Starts every listed agent that opens. One that does not is its own problem, shown in `entries`. */
  async startAll(options?: WatchOptions): Promise<void> {
    await this.#forEachAgent('Starting an agent', (agent) => agent.start(options));
  }

  /** The daily cap in dollars over all agents. */
  allAgentsCap(): number | undefined {
    return this.machine.state.get<number>(ALL_AGENTS_CAP_KEY);
  }

  async setAllAgentsCap(usd: number | undefined): Promise<void> {
    if (usd !== undefined && !(usd >= 0 && Number.isFinite(usd))) {
      throw new InputError(
        'bad_cap',
        'The daily cap over all agents must be an amount of 0 or more.',
      );
    }
    const from = this.allAgentsCap();
    if (this.sharedFleet.isJoined()) await this.sharedFleet.use((fleet) => fleet.setCap(usd));
    if (from === usd) return;
    this.machine.state.set(ALL_AGENTS_CAP_KEY, usd);
    const summary = 'Changed the daily cap over all agents';
    const detail = { from: from ?? null, to: usd ?? null };
    await this.#forEachAgent('Recording the daily cap', (agent) => {
      recordOwnerAction(agent, 'setting_changed', summary, detail);
      agent.nudge();
    });
  }

  /** Hears of changes to opened agents and to the list, whichever process made them. */
  subscribe(listener: HarnessListener): () => void {
    this.#listeners.add(listener);
    if (!this.#changes) {
      this.#changes = new ChangeWatcher(this.#machineDatabase());
      this.#changes.subscribe(() => this.#tell(null));
    }
    for (const opening of this.#opened.values())
      opening.then(
        (agent) => this.#follow(agent),
        () => undefined,
      );
    return () => void this.#listeners.delete(listener);
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#listeners.clear();
    const closing = logged('Closing the harness');
    await Promise.all([...this.#opened.keys()].map((path) => this.release(path).catch(closing)));
    await this.sharedFleet.close();
    await Promise.all([this.#thread.stop(), this.machine.practice.close().catch(closing)]);
    this.#changes?.close();
    this.#database?.close();
    this.#closeLog();
  }

  async #refuseTwin(agent: Agent): Promise<void> {
    const twin = this.registry.find(agent.id);
    if (twin?.configPath === agent.configPath) return;
    if (twin && existsSync(twin.configPath)) {
      const message = `${twin.name} is already here, at ${twin.configPath}, and two copies would act twice. Remove that one first.`;
      throw new InputError('agent_exists', message);
    }
    const identity = identityOf(agent.configPath, agent.config());
    await refuseListedIdentity(this.machine, identity, { except: agent.configPath });
  }

  /** A fault with one listed agent is logged, and does not hold up the others. */
  async #forEachAgent(doing: string, work: (agent: Agent) => unknown): Promise<void> {
    await Promise.all(
      this.registry.list().map(({ id }) => this.agent(id).then(work).catch(logged(doing))),
    );
  }

  async #open(configPath: string): Promise<Agent> {
    const agent = await Agent.open(configPath, {
      machine: this.machine,
      fleet: this.#fleet,
      thread: this.#thread,
    });
    await importOnFirstUse(agent);
    return agent;
  }

  async #entry(listed: ListedAgent): Promise<AgentEntry> {
    try {
      return { ok: true, ...(await this.open(listed.configPath)).summary(), id: listed.id };
    } catch (error) {
      return { ok: false, ...listed, problem: toProblem(error) };
    }
  }

  #follow(agent: Agent): void {
    if (this.#listeners.size === 0 || this.#followed.has(agent)) return;
    this.#followed.add(agent);
    agent.store.onChange(() => this.#tell(agent.id));
    agent.onNudge(() => this.#tell(agent.id));
  }

  #tell(agentId: string | null): void {
    for (const listener of [...this.#listeners]) listener(agentId);
  }

  #machineDatabase(): SqliteDatabase {
    return (this.#database ??= openMachineDatabase(this.machine.home));
  }
}
