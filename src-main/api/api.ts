import type { AgentEntry } from '../../src-shared/agent.ts';
import type { Scope } from '../../src-shared/ipc/bridge.ts';
import type { PracticePerson } from '../../src-shared/practice.ts';
import { Harness, type HarnessOptions } from '../host/harness.ts';
import { logged } from '../system/log.ts';
import { batchChanges } from './changes.ts';
import { DealSummaries } from './deals.ts';
import { FullDisks } from './full-disks.ts';
import { Rehearsals } from './rehearsals.ts';

const REFRESH_MS = 30_000;
const DISK_CHECK_MS = 10_000;

type ChangeListener = (scopes: Scope[]) => void | Promise<void>;

function asStarting(entry: AgentEntry): AgentEntry {
  if (!entry.ok || entry.paused || entry.runner !== 'none') return entry;
  const activity = entry.needsOwner > 0 ? 'needs-you' : 'idle';
  return { ...entry, runner: 'here', activity, sentence: 'Starting up.' };
}

/** One home, opened by a front that stays running. It holds what all connections share. */
export class Api {
  readonly harness: Harness;
  readonly fullDisks: FullDisks;
  readonly rehearsals: Rehearsals;
  readonly deals = new DealSummaries();
  readonly #listeners = new Set<ChangeListener>();
  readonly #timers: NodeJS.Timeout[];
  #followedPerson: PracticePerson | undefined;
  #starting = true;

  /** Has what shows these scopes read again. A commit to an agent's database does so by itself. */
  readonly changed = batchChanges(async (scopes) => {
    const told = [...this.#listeners].map(async (listener) => listener(scopes));
    await Promise.all(told).catch(logged('Announcing changes'));
  });

  constructor(options: HarnessOptions) {
    this.harness = new Harness(options);
    this.fullDisks = new FullDisks(this.harness);
    this.rehearsals = new Rehearsals(this.harness, () => this.changed('rehearsal'));
    this.harness.subscribe((agentId) => this.#agentChanged(agentId));
    this.#timers = [
      // Some changes come with no commit: the day turns, a folder goes missing.
      setInterval(() => this.changed('agents'), REFRESH_MS).unref(),
      setInterval(() => void this.#checkDisks(), DISK_CHECK_MS).unref(),
    ];
  }

  /** Until this is done, an agent that is about to be started is not listed as stopped. */
  async startAgents(): Promise<void> {
    const { harness } = this;
    const known = new Set(harness.registry.list().map(({ id }) => id));
    await harness.startAll();
    this.#starting = false;
    this.changed('agents');
    // An agent that a command restores arrives paused, and `resume` must find it a runner. Any
    // other newcomer is started by whoever is setting it up.
    harness.subscribe((changed) => {
      for (const { id } of changed === null ? harness.registry.list() : []) {
        if (known.has(id)) continue;
        known.add(id);
        harness
          .agent(id)
          .then((agent) => agent.isPaused() && agent.start())
          .catch(logged('Starting a restored agent'));
      }
    });
  }

  /** Stops the agents that run here, with their work left resumable, and starts them again later. */
  async interruptAgents(forMs: number): Promise<void> {
    const running = (await this.entries()).filter((entry) => entry.ok && entry.runner === 'here');
    const agents = await Promise.all(running.map(({ id }) => this.harness.agent(id)));
    await Promise.all(agents.map((agent) => agent.stop()));
    this.#timers.push(setTimeout(() => agents.forEach((agent) => agent.start()), forMs).unref());
  }

  async entries(): Promise<AgentEntry[]> {
    const entries = await this.harness.entries();
    return entries.map((entry) => this.fullDisks.mark(this.#starting ? asStarting(entry) : entry));
  }

  /** The next batch of changes waits for the listener. Returns the way to stop listening. */
  subscribe(listener: ChangeListener): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** The person's side of the Practice Bench, whose changes are announced from first use on. */
  async practicePerson(): Promise<PracticePerson> {
    const { person } = await this.harness.machine.practice.bench();
    if (person !== this.#followedPerson) person.subscribe(() => this.changed('practice'));
    return (this.#followedPerson = person);
  }

  async close(): Promise<void> {
    this.#timers.forEach(clearInterval);
    this.#listeners.clear();
    await this.rehearsals.cancel();
    await this.harness.close();
  }

  #agentChanged(agentId: string | null): void {
    this.changed('agents');
    if (agentId) this.changed(`agent:${agentId}`);
  }

  async #checkDisks(): Promise<void> {
    const changed = await this.fullDisks.look().catch(logged('Checking disk space'));
    for (const agentId of changed ?? []) this.#agentChanged(agentId);
  }
}
