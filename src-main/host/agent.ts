import { dirname } from 'node:path';
import type { AgentSummary } from '../../src-shared/agent.ts';
import type { AgentConfig } from '../../src-shared/config.ts';
import type { Approval } from '../../src-shared/controls.ts';
import type { EventMark } from '../../src-shared/events/index.ts';
import { messageOf, type Problem, toProblem } from '../../src-shared/failure.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import type { RuleToolset } from '../../src-shared/learning.ts';
import { Approvals } from '../controls/approvals.ts';
import type { SpendCaps } from '../controls/spend-caps.ts';
import type { Capability } from '../runtime/capability.ts';
import { backOffMs, type Clock, systemClock } from '../runtime/clock.ts';
import type { Rail } from '../runtime/rail.ts';
import type { RunSpec } from '../runtime/run-spec.ts';
import { Runtime } from '../runtime/runtime.ts';
import type { SecretStore } from '../runtime/storage.ts';
import { type AgentStore, openAgentStore } from '../store/agent-store.ts';
import type { AgentCore } from './agent-core.ts';
import { summarise } from './agent-summary.ts';
import type { BackgroundThread } from './background.ts';
import { dataDirectoryOf } from './config.ts';
import { agentControls, keepControlsCurrent, spendCapsOf, tellingOwner } from './controls.ts';
import { Goals } from './goals.ts';
import { LiveConfig } from './live-config.ts';
import type { Machine } from './machine.ts';
import { createMarket, type Market, type WatchOptions } from './market.ts';
import { Operator } from './operator.ts';
import { runSettingsOf } from './run-settings.ts';
import { RunnerSeat, unlessAlreadyRunning } from './runner-seat.ts';
import { agentIdOf, learnEnvironmentSecrets, learnStoredSecrets, secretsOf } from './secrets.ts';
import { Timeline } from './timeline.ts';
import type { Toolbox } from './tools.ts';

const PAUSED_KEY = 'owner.paused';
const NUDGES_KEY = 'owner.nudges';
/** How often an agent on standby looks at the lease, and an unconnected one at its settings. */
const GLANCE_MS = 2000;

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
  readonly #seat: RunnerSeat;
  readonly #approvals: Approvals;
  readonly #spendCaps: SpendCaps;
  readonly #nudgeListeners = new Set<() => void>();
  #rail: { config: AgentConfig; rail: Rail } | undefined;
  #toolbox: Promise<Toolbox> | undefined;
  #rulesFrom: AgentCore = this;
  #secretsLearned = false;
  #started: { stop: AbortController; stopped: Promise<void> } | undefined;
  #fault: Problem | undefined;

  static async open(
    configPath: string,
    machine: Machine,
    thread: BackgroundThread,
  ): Promise<Agent> {
    const config = new LiveConfig(configPath);
    const options = { clock: machine.clock, marks: () => marksOf(config.last) };
    const store = await openAgentStore(dataDirectoryOf(configPath, config.last), options);
    try {
      return new Agent(configPath, config, store, machine, thread);
    } catch (error) {
      store.close();
      throw error;
    }
  }

  private constructor(
    configPath: string,
    config: LiveConfig,
    store: AgentStore,
    machine: Machine,
    thread: BackgroundThread,
  ) {
    this.id = agentIdOf(configPath, config.last);
    this.configPath = configPath;
    this.directory = dirname(configPath);
    this.dataDirectory = dataDirectoryOf(configPath, config.last);
    this.machine = machine;
    this.clock = machine.clock;
    this.store = store;
    this.#config = config;
    this.secrets = secretsOf(configPath, () => this.config(), store.redactor);
    learnEnvironmentSecrets(machine.env, store.redactor);
    config.recordChangesIn(store, () => this.#tellNudged());

    const learnSecrets = (): Promise<void> => this.#learnSecrets();
    this.#seat = new RunnerSeat(store, this.dataDirectory, async () =>
      (await import('./service.ts')).refuseSecondRunner(this),
    );
    this.#approvals = new Approvals(store);
    this.#spendCaps = spendCapsOf(this);
    const controls = agentControls(this, this.#approvals, this.#spendCaps);
    this.runner = new Runtime({
      storage: store,
      clock: this.clock,
      rail: () => this.rail(),
      settings: () => runSettingsOf(this.config(), machine.env),
      controls: () => controls,
      prepare: (spec) => this.#prepare(spec),
    });
    this.goals = new Goals({ core: this, runtime: this.runner, seat: this.#seat, learnSecrets });
    this.operator = new Operator(store, learnSecrets);
    this.timeline = new Timeline(this.dataDirectory, thread);
    this.market = createMarket(this);
  }

  config(): AgentConfig {
    return this.#config.current();
  }

  async rail(): Promise<Rail> {
    const config = this.config();
    if (this.#rail?.config !== config) {
      const rail =
        this.machine.railFor?.(this.id) ??
        (await (await import('./rail.ts')).createAgentRail(this));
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
    const { requireLearning, toolsetOf } = await import('./learning.ts');
    requireLearning(this);
    return toolsetOf(this);
  }

  /** For a stand-in: its runs read that agent's learned rules, and can change none of them. */
  readRulesOf(agent: AgentCore): void {
    this.#rulesFrom = agent;
  }

  /** Does once, for an agent that nothing is watching, what `watch` does to learn from its work. */
  async learn(signal = new AbortController().signal): Promise<void> {
    if (!this.config().learning.enabled) return;
    await this.asRunner(async () => (await import('./learning.ts')).learnOnce(this, signal));
  }

  summary(): AgentSummary {
    const summary = summarise(this, this.#seat.holder());
    return this.#fault
      ? { ...summary, activity: 'needs-you', sentence: this.#fault.message }
      : summary;
  }

  isPaused(): boolean {
    return this.store.state.get<boolean>(PAUSED_KEY) ?? false;
  }

  pause(): void {
    this.#setPaused(true);
  }

  resume(): void {
    this.#setPaused(false);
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

  nudge(): void {
    const { database, state } = this.store;
    database.transaction(() => state.set(NUDGES_KEY, (state.get<number>(NUDGES_KEY) ?? 0) + 1));
  }

  onNudge(listener: () => void): () => void {
    let seen = this.store.state.get(NUDGES_KEY);
    const unsubscribe = this.store.onChange(() => {
      const nudges = this.store.state.get(NUDGES_KEY);
      if (nudges !== seen) listener();
      seen = nudges;
    });
    this.#nudgeListeners.add(listener);
    return () => {
      unsubscribe();
      this.#nudgeListeners.delete(listener);
    };
  }

  handleCommand(name: string, handler: (args: JsonObject) => Promise<unknown>): void {
    this.#seat.handle(name, handler);
  }

  command<Result>(name: string, args?: JsonObject): Promise<Result> {
    return this.#seat.send(name, args);
  }

  /** Holds the lease for one piece of work. Throws `already_running` if another process has it. */
  asRunner<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#seat.hold(work);
  }

  /** Runs the agent here until the signal aborts. Throws `already_running` if another process does. */
  watch(options: WatchOptions, signal: AbortSignal): Promise<void> {
    return this.asRunner(async () => {
      this.#fault = undefined;
      this.store.inbox.clear('runner:fault');
      await this.#learnSecrets().catch(() => undefined);
      const failed = new AbortController();
      const together = AbortSignal.any([signal, failed.signal]);
      const duties = [
        this.goals.watch(together),
        this.#workMarket(options, together),
        keepControlsCurrent(this, this.#approvals, this.#spendCaps, together),
        this.#keepLearning(options, together),
        import('./updates.ts').then(({ keepChecking }) => keepChecking(this, together)),
      ];
      try {
        await Promise.all(duties);
      } finally {
        failed.abort();
        await Promise.allSettled(duties);
      }
    });
  }

  /** Runs the agent in the background, through faults. While another process runs it, stands by. */
  start(options: WatchOptions = {}): void {
    if (this.#started) return;
    const stop = new AbortController();
    this.#started = { stop, stopped: this.#keepRunning(options, stop.signal) };
  }

  /** Work in flight is left resumable. */
  async stop(): Promise<void> {
    const started = this.#started;
    started?.stop.abort();
    await started?.stopped;
    if (this.#started === started) this.#started = undefined;
    await (await this.#toolbox)?.close();
  }

  async close(): Promise<void> {
    await this.stop();
    this.store.close();
  }

  async #keepRunning(options: WatchOptions, signal: AbortSignal): Promise<void> {
    for (let faults = 0; !signal.aborted;) {
      try {
        if (this.#seat.holder() !== 'elsewhere')
          await this.watch(options, signal).catch(unlessAlreadyRunning);
        faults = 0;
      } catch (error) {
        faults += 1;
        if (!signal.aborted) this.#reportFault(error);
      }
      await systemClock
        .sleep(faults > 0 ? backOffMs(faults) : GLANCE_MS, signal)
        .catch(() => undefined);
    }
  }

  #reportFault(error: unknown): void {
    this.#fault = toProblem(error);
    // This one has a notice of its own, with the way out.
    if (this.#fault.code === 'python_watcher') return;
    try {
      const body = `${messageOf(error)} It tries again by itself.`;
      this.store.inbox.raise({
        key: 'runner:fault',
        kind: 'storage',
        title: 'The agent stopped on a fault',
        body,
        needsOwner: true,
      });
    } catch {
      // The fault may be the database itself; the summary carries it all the same.
    }
  }

  /** An agent may be started before its registration has finished. */
  async #workMarket(options: WatchOptions, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      if (this.config().toll_bench.connected) return this.market.watch(options, signal);
      await systemClock.sleep(GLANCE_MS, signal).catch(() => undefined);
    }
  }

  /** No fault in learning stops the other duties. */
  async #keepLearning({ intervalSeconds }: WatchOptions, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      if (this.config().learning.enabled)
        await import('./learning.ts')
          .then(({ learnWhileOn }) => learnWhileOn(this, signal, intervalSeconds))
          .catch(() => undefined);
      await systemClock.sleep(GLANCE_MS, signal).catch(() => undefined);
    }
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
      // A mailbox that does not fit must show before the agent bids, not once it has won.
      if (this.config().providers.email === 'module') await this.tools();
      const ordinary = spec.agentTools ? await this.tools() : [];
      const ofBench = spec.purpose === 'goal' ? await this.market.tools() : [];
      return this.#withRules({ ...spec, tools: [...spec.tools, ...ordinary, ...ofBench] });
    });
  }

  /** If learning cannot be loaded, the run goes ahead without it. */
  async #withRules(spec: RunSpec): Promise<RunSpec> {
    if (!this.#rulesFrom.config().learning.enabled) return spec;
    return import('./learning.ts')
      .then(({ withRules }) => withRules(this.#rulesFrom, spec))
      .catch(() => spec);
  }

  async #learnSecrets(): Promise<void> {
    if (!this.#secretsLearned) await learnStoredSecrets(this.secrets);
    this.#secretsLearned = true;
  }

  #setPaused(paused: boolean): void {
    const { database, state, journal } = this.store;
    database.transaction(() => {
      if (this.isPaused() === paused) return;
      state.set(PAUSED_KEY, paused);
      const payload = paused
        ? { action: 'pause', summary: 'Paused the agent' }
        : { action: 'resume', summary: 'Resumed the agent' };
      journal.append({ kind: 'owner.action', source: 'operator', payload });
      this.nudge();
    });
  }

  #tellNudged(): void {
    for (const listener of [...this.#nudgeListeners]) listener();
  }
}
