import { dirname } from 'node:path';
import type { AgentSummary } from '../../src-shared/agent.ts';
import type { AgentConfig } from '../../src-shared/config.ts';
import type { EventMark, JournalEvent } from '../../src-shared/events/index.ts';
import { FALLBACK_NOTICE, FINISHED_NOTICE } from '../../src-shared/notice.ts';
import type { Verdict } from '../../src-shared/review.ts';
import type { Approval } from '../../src-shared/controls.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import type { RuleToolset } from '../../src-shared/learning.ts';
import { endLongBenchWait } from '../bench/patient-bench.ts';
import { Approvals } from '../controls/approvals.ts';
import type { SpendCaps } from '../controls/spend-caps.ts';
import type { Capability } from '../runtime/capability.ts';
import type { Clock } from '../system/clock.ts';
import { RETRIED_AT_KEY } from '../runtime/long-wait.ts';
import type { Rail } from '../runtime/rail.ts';
import type { RunSpec } from '../runtime/run-spec.ts';
import { Runtime } from '../runtime/runtime.ts';
import type { SecretStore } from '../runtime/storage.ts';
import { type AgentStore, openAgentStore } from '../store/agent-store.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { summarise } from './agent-summary.ts';
import { type BackgroundThread, Timeline } from '../audit/index.ts';
import { dataDirectoryOf } from '../config/load.ts';
import { agentControls, spendCapsOf, tellingOwner } from './controls.ts';
import { alertSettings, heartbeatHost } from '../alerts/index.ts';
import { isRetired, refuseIfRetired, RETIRED_KEY } from '../core/retirement.ts';
import { dutiesOf } from './duties.ts';
import { Goals } from './goals.ts';
import { LiveConfig } from './live-config.ts';
import type { FallbackModels } from '../core/fallback-models.ts';
import type { Fleet } from '../core/fleet/index.ts';
import { claimIdentity, identityOf } from '../core/identity.ts';
import type { Machine } from '../core/machine.ts';
import { addNote, decideReview, Market, type WatchOptions } from '../market/index.ts';
import { decideNewToolsOffer, reviewNewToolsOffer } from '../updates/index.ts';
import { RetrySignal } from './retry-signal.ts';
import { Operator, requireWords } from './operator.ts';
import { recordOwnerAction } from '../core/owner-action.ts';
import { runSettingsOf } from '../config/run-settings.ts';
import { RunnerLease } from './runner-lease.ts';
import {
  agentIdOf,
  learnEnvironmentSecrets,
  learnStoredSecrets,
  secretsOf,
} from '../core/secrets.ts';
import { type Duty, Supervisor } from './supervisor.ts';
import type { Toolbox } from './tools.ts';
import { logFault, logged } from '../system/log.ts';

const PAUSED_KEY = 'owner.paused';

interface SharedByAgents {
  machine: Machine;
  fleet: Fleet;
  thread: BackgroundThread;
}

function marksOf({ toll_bench, model }: AgentConfig): EventMark[] {
  return [
    ...(toll_bench.practice ? ['practice' as const] : []),
    ...(model.adapter === 'demo' ? ['scripted' as const] : []),
  ];
}

/** One opened agent: its store, its loop and its worker, wired together. */
export class Agent implements AgentCore {
  readonly id: string;
  readonly configPath: string;
  readonly directory: string;
  readonly dataDirectory: string;
  readonly machine: Machine;
  readonly clock: Clock;
  readonly store: AgentStore;
  readonly secrets: SecretStore;
  readonly runner: Runtime;
  readonly goals: Goals;
  readonly operator: Operator;
  readonly timeline: Timeline;
  readonly market: Market;
  readonly #config: LiveConfig;
  readonly #fleet: Fleet;
  readonly #lease: RunnerLease;
  readonly #approvals: Approvals;
  readonly #spendCaps: SpendCaps;
  readonly #retrySignal: RetrySignal;
  readonly #supervisor: Supervisor;
  #rail: { config: AgentConfig; rail: Rail } | undefined;
  #fallbacks: { config: AgentConfig; models?: Promise<FallbackModels> } | undefined;
  #toolbox: Promise<Toolbox> | undefined;
  #rulesFrom: AgentCore = this;
  #secretsLearned = false;

  static async open(configPath: string, shared: SharedByAgents): Promise<Agent> {
    const config = new LiveConfig(configPath);
    const options = { clock: shared.machine.clock, marks: () => marksOf(config.last) };
    const store = await openAgentStore(dataDirectoryOf(configPath, config.last), options);
    try {
      return new Agent(configPath, config, store, shared);
    } catch (error) {
      store.close();
      throw error;
    }
  }

  private constructor(
    configPath: string,
    config: LiveConfig,
    store: AgentStore,
    { machine, fleet, thread }: SharedByAgents,
  ) {
    this.id = agentIdOf(configPath, config.last);
    this.configPath = configPath;
    this.directory = dirname(configPath);
    this.dataDirectory = dataDirectoryOf(configPath, config.last);
    this.machine = machine;
    this.clock = machine.clock;
    this.store = store;
    this.#config = config;
    this.#fleet = fleet;
    this.secrets = secretsOf(configPath, () => this.config(), store.redactor);
    learnEnvironmentSecrets(machine.env, store.redactor);
    this.#retrySignal = new RetrySignal(store);
    config.recordChangesIn(store, () => this.#retrySignal.tellThisProcess());
    decideNewToolsOffer(store, config.last);

    const learnSecrets = (): Promise<void> => this.#learnSecrets();
    this.#lease = new RunnerLease(store, this.dataDirectory, {
      refusePython: async () => (await import('../service/index.ts')).refuseSecondRunner(this),
      claimIdentity: () => claimIdentity(machine, identityOf(configPath, this.config())),
    });
    this.#supervisor = new Supervisor(this.#lease, store.inbox, (signal) =>
      this.sendAlerts(signal),
    );
    this.#approvals = new Approvals(store);
    this.#spendCaps = spendCapsOf(this);
    const controls = agentControls(this, this.#approvals, this.#spendCaps);
    this.runner = new Runtime({
      storage: store,
      clock: this.clock,
      rail: () => this.rail(),
      fallbacks: () => this.#fallbackModels(),
      settings: () => runSettingsOf(this.config(), machine.env),
      controls: () => controls,
      prepare: (spec) => this.#prepare(spec),
    });
    this.goals = new Goals({ core: this, runtime: this.runner, lease: this.#lease, learnSecrets });
    this.operator = new Operator(store, learnSecrets);
    this.timeline = new Timeline(this.dataDirectory, thread);
    this.market = new Market(this, this.#lease.commands, fleet);
  }

  config(): AgentConfig {
    return this.#config.current();
  }

  async rail(): Promise<Rail> {
    const config = this.config();
    if (this.#rail?.config !== config) {
      const rail =
        this.machine.railFor?.(this.id) ??
        (await (await import('../core/rail.ts')).createAgentRail(this));
      this.#rail = { config, rail };
    }
    return this.#rail.rail;
  }

  async tools(): Promise<Capability[]> {
    this.#toolbox ??= import('./tools.ts').then(({ createToolbox }) =>
      createToolbox(this, () => this.market.mailbox()),
    );
    return (await this.#toolbox).tools();
  }

  /** The four read-only tools over this agent's learned rules. Throws while learning is off. */
  async ruleTools(): Promise<RuleToolset> {
    const { requireLearning, toolsetOf } = await import('../learning/index.ts');
    requireLearning(this);
    return toolsetOf(this);
  }

  /** For a rehearsal's copy of an agent: its runs read, and never change, the original's rules. */
  readRulesOf(agent: AgentCore): void {
    this.#rulesFrom = agent;
  }

  /** Learns from the agent's work once. `watch` does this by itself. */
  async learn(signal: AbortSignal = new AbortController().signal): Promise<void> {
    if (!this.config().learning.enabled) return;
    await this.asRunner(async () => (await import('../learning/index.ts')).learnOnce(this, signal));
  }

  summary(): AgentSummary {
    const summary = summarise(this, this.#lease.holder(), this.market.stuckDeals());
    const fault = this.#supervisor.fault();
    return fault ? { ...summary, activity: 'needs-you', sentence: fault.message } : summary;
  }

  isPaused(): boolean {
    return this.store.state.get<boolean>(PAUSED_KEY) ?? false;
  }

  pause(): void {
    this.#setPaused(true);
  }

  resume(): void {
    refuseIfRetired(this.store.state);
    this.#setPaused(false);
    this.retryNow();
  }

  /** For a move: it is paused, whatever runs it lets go, and nothing can until `bringBack`. */
  retire(): void {
    this.#setRetired(true);
  }

  /** It stays paused. */
  bringBack(): void {
    this.#setRetired(false);
  }

  /** Tries held work again, and ends a long wait that the model's vendor or the bench named. */
  retryNow(): void {
    this.store.state.set(RETRIED_AT_KEY, this.clock.now());
    endLongBenchWait(this.store);
    this.goals.endLongWaits();
    this.nudge();
  }

  /** The tool calls that wait for the owner. */
  approvals(): Approval[] {
    return this.#approvals.pending();
  }

  async decide(approvalId: string, approved: boolean, comment?: string): Promise<void> {
    await this.#learnSecrets();
    this.#approvals.decide(approvalId, approved, comment);
    this.nudge();
  }

  /** Sends, returns or drops work that waits for review. */
  async review(id: string, verdict: Verdict, comment?: string): Promise<void> {
    await this.#learnSecrets();
    decideReview(this.store, id, verdict, comment);
    this.nudge();
  }

  /** Every later run of the deal reads it. `deal` is the id of the deal, its proposal or its want. */
  async note(deal: string, message: string): Promise<JournalEvent> {
    await this.#learnSecrets();
    return addNote(this, deal, requireWords(message, 'note'));
  }

  nudge(): void {
    this.#retrySignal.send();
  }

  onNudge(listener: () => void): () => void {
    return this.#retrySignal.subscribe(listener);
  }

  /** Says how the process that runs the agent carries out a program's own command. */
  handleCommand(name: string, handler: (args: JsonObject) => Promise<unknown>): void {
    this.#lease.handle(name, handler);
  }

  command<Result>(name: string, args?: JsonObject): Promise<Result> {
    return this.#lease.send(name, args);
  }

  /** Holds the lease for one piece of work. Throws `already_running` if another process has it. */
  asRunner<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#lease.hold(work);
  }

  /** @internal Sends the alerts that are owed, where no duty does. False if any did not go. */
  async sendAlerts(signal?: AbortSignal): Promise<boolean> {
    try {
      if (alertSettings(this.machine).channels.length === 0) return true;
      if (this.#lease.holder() === 'elsewhere') return true;
      return await (await import('../alerts/sender.ts')).sendAlertsNow(this, signal);
    } catch (error) {
      return logFault('Sending alerts', error) ?? false;
    }
  }

  /** @internal For a lone cycle that the bench has answered. */
  async sendHeartbeat(signal: AbortSignal): Promise<void> {
    if (heartbeatHost(this)) await (await import('../alerts/heartbeat.ts')).beat(this, signal);
  }

  /** Runs the agent here until the signal aborts. Throws `already_running` if another process does. */
  watch(options: WatchOptions, signal: AbortSignal): Promise<void> {
    return this.#supervisor.run(() => this.#duties(options), signal);
  }

  /** Runs the agent in the background, again after each fault, once no other process runs it. */
  start(options: WatchOptions = {}): void {
    this.#supervisor.start(() => this.#duties(options));
  }

  /** Work in flight is left resumable. */
  async stop(): Promise<void> {
    await this.#supervisor.stop();
    await (await this.#toolbox)?.close();
  }

  async close(): Promise<void> {
    await this.stop();
    this.store.close();
  }

  async #duties(options: WatchOptions): Promise<Duty[]> {
    // A locked keychain is reported by the first work that needs it.
    await this.#learnSecrets().catch(logged('Reading the stored secrets'));
    reviewNewToolsOffer(this);
    const parts = {
      goals: this.goals,
      fleet: this.#fleet,
      approvals: this.#approvals,
      spendCaps: this.#spendCaps,
    };
    return dutiesOf(this, parts, options);
  }

  /** Undefined, and nothing loaded, for an agent that lists no fallback. */
  async #fallbackModels(): Promise<FallbackModels | undefined> {
    const config = this.#config.last;
    if (this.#fallbacks?.config !== config) {
      const open = async (): Promise<FallbackModels> => {
        const { FallbackModels } = await import('../core/fallback-models.ts');
        return new FallbackModels(this, config, () => this.#retrySignal.count());
      };
      this.#fallbacks = { config, models: config.model.fallbacks?.length ? open() : undefined };
      if (!this.#fallbacks.models) this.store.inbox.clear(FALLBACK_NOTICE);
    }
    return this.#fallbacks.models;
  }

  #prepare(spec: RunSpec): Promise<RunSpec> {
    const notice = {
      key: 'run:setup',
      kind: 'setup' as const,
      title: 'The agent cannot start its work',
    };
    return tellingOwner(this.store.inbox, notice, async () => {
      await this.#learnSecrets();
      await this.rail();
      // Loads the owner's email module, so that a broken one fails before a bid rather than in a deal.
      if (this.config().providers.email === 'module') await this.tools();
      const ordinary = spec.agentTools ? await this.tools() : [];
      const ofBench = spec.purpose === 'goal' ? await this.market.tools() : [];
      return this.#withRules({ ...spec, tools: [...spec.tools, ...ordinary, ...ofBench] });
    });
  }

  /** If learning cannot be loaded, the run goes ahead without it. */
  async #withRules(spec: RunSpec): Promise<RunSpec> {
    if (!this.#rulesFrom.config().learning.enabled) return spec;
    return import('../learning/index.ts')
      .then(({ withRules }) => withRules(this.#rulesFrom, spec))
      .catch((error: unknown) => logFault('Adding learned rules', error) ?? spec);
  }

  async #learnSecrets(): Promise<void> {
    if (!this.#secretsLearned) await learnStoredSecrets(this.secrets);
    this.#secretsLearned = true;
  }

  #setRetired(retired: boolean): void {
    const { database, state } = this.store;
    const change = (): void => {
      if (isRetired(state) === retired) return;
      state.set(RETIRED_KEY, retired || undefined);
      this.pause();
      if (retired) recordOwnerAction(this, 'retire', 'Retired this copy of the agent, for a move');
      else recordOwnerAction(this, 'bring_back', 'Let this copy of the agent act');
      this.market.tellOfStuckDeals();
    };
    // A power cut must not undo a retirement whose backup has left the machine.
    database.transaction(change, { durable: true });
  }

  #setPaused(paused: boolean): void {
    const { database, state } = this.store;
    database.transaction(() => {
      if (this.isPaused() === paused) return;
      state.set(PAUSED_KEY, paused);
      if (paused) recordOwnerAction(this, 'pause', 'Paused the agent');
      else recordOwnerAction(this, 'resume', 'Resumed the agent');
      if (!paused) this.store.inbox.clear(FINISHED_NOTICE);
      this.market.tellOfStuckDeals();
      this.nudge();
    });
  }
}
