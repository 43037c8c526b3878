import type {
  EventKind,
  EventMark,
  EventPayloads,
  EventSource,
} from '../../src-shared/events/index.ts';
import { suspends } from '../../src-shared/failure.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import type { Checkpoint, Mode, RunPurpose, RunRecord, Subject } from '../../src-shared/run.ts';
import type { Clock } from '../system/clock.ts';
import { type Controls, type ModelCall, through } from './control.ts';
import type { Fallback, Fallbacks } from './fallbacks.ts';
import type { NewEvent } from './journal.ts';
import { Knowledge } from './knowledge.ts';
import type { Limit } from './limits.ts';
import { meteredCall } from './metering.ts';
import { STALE_KNOWLEDGE } from './prompts/loop.ts';
import type { ModelReply, Rail } from './rail.ts';
import type { KeptFile, RunHandle } from './run-handle.ts';
import type { RunSpec } from './run-spec.ts';
import type { Storage } from './storage.ts';
import { Wake, type WakeEntry } from './wake.ts';
import { logged } from '../system/log.ts';

export interface RunSettings {
  mode: Mode;
  /** What the record calls the model before any call has named it. */
  model: string;
  identity: JsonObject | null;
  knowledgeNamespace: string | undefined;
  /** True when what a deal saves as knowledge becomes the owner's. */
  sharesKnowledge?: boolean;
  maxIterations: number;
  /** In tokens of the next prompt; 0 is off. Without it, the budget follows from the window. */
  contextBudget?: number;
  /** Overrides what the rail knows of the model's window. */
  contextWindow?: number;
}

export interface RunDeps {
  storage: Storage;
  clock: Clock;
  rail: Rail;
  fallbacks?: Fallbacks;
  settings: RunSettings;
  controls: Required<Controls>;
}

/**
 * A run during one wake. Writes queue up and commit together just before anything slow or
 * irreversible happens, so that the events and the private transcript never disagree.
 */
export class ActiveRun implements RunHandle {
  readonly id: string;
  readonly purpose: RunPurpose;
  readonly subject: Subject;
  readonly mode: Mode;
  readonly isBid: boolean;
  readonly parent: ActiveRun | undefined;
  readonly clock: Clock;
  readonly context: Map<string, unknown>;
  readonly spec: RunSpec;
  /** Its rail and window are those of the model in use. */
  deps: RunDeps;
  /** Set while the model in use is not the agent's first. */
  fallback: Fallback | undefined;
  readonly wake = new Wake();
  /** The run sequence of the last event that this wake committed. */
  committedSeq = 0;
  readonly #firstDeps: RunDeps;
  readonly #record: RunRecord;
  readonly #folder: string;
  readonly #marks: EventMark[];
  readonly #tallies: Record<string, number>;
  readonly #tallyNames = new Map<{ name: string }, string>();
  readonly #cleanUps = new Map<string, () => void | Promise<void>>();
  readonly #limits = new Map<object, Limit>();
  #queued: (() => void)[] = [];
  #afterCommit: (() => void)[] = [];
  #waitsOffTheClock = 0;

  constructor(record: RunRecord, spec: RunSpec, deps: RunDeps) {
    this.id = record.id;
    this.purpose = record.purpose;
    this.subject = record.subject;
    this.mode = record.requestedMode;
    this.parent = spec.parent instanceof ActiveRun ? spec.parent : undefined;
    this.isBid = spec.isBid ?? this.parent?.isBid ?? false;
    this.clock = deps.clock;
    this.context = new Map([
      ...(this.parent?.context ?? []),
      ...Object.entries(spec.context ?? {}),
    ]);
    this.spec = spec;
    this.deps = this.#firstDeps = deps;
    this.#record = record;
    // A run that an earlier release began in a step's folder goes on in its deal's.
    this.#folder = spec.folder ?? record.folder;
    this.#marks = deps.rail.scripted ? ['scripted'] : [];
    this.#tallies = deps.storage.runs.tallies(record.id);
    for (const control of Object.values(deps.controls).flat())
      this.#tallyName(control, this.parent && `${record.title}/`);
    for (const entry of deps.storage.runs.wakeEntries(record.id))
      this.wake.apply(entry as WakeEntry);
  }

  /** Queues a write for the next commit. */
  queue(write: () => void): void {
    this.#queued.push(write);
  }

  /** Queues an event. A function defers the payload until the transaction is open. */
  note<Kind extends EventKind>(
    kind: Kind,
    payload: EventPayloads[Kind] | (() => EventPayloads[Kind]),
    source?: EventSource,
  ): void {
    this.queue(() => {
      const event = {
        ...this.subject,
        kind,
        payload: typeof payload === 'function' ? payload() : payload,
        source,
        run: this.id,
        parentRun: this.#record.parentRun,
        marks: this.#marks,
      };
      this.committedSeq = this.deps.storage.journal.append(event as NewEvent).run_seq ?? 0;
    });
  }

  /** Advances the wake, and queues the entry that a later process would replay. */
  advance(entry: WakeEntry): void {
    const index = this.wake.entries;
    this.wake.apply(entry);
    this.queue(() => this.deps.storage.runs.addWakeEntry(this.id, index, entry));
  }

  /** When this throws, the writes stay queued for another try. */
  commit(options?: { durable: boolean }): void {
    this.parent?.commit();
    if (this.#queued.length > 0) {
      this.deps.storage.database.transaction(() => {
        for (const write of this.#queued) write();
      }, options);
      this.#queued = [];
    }
    for (const action of this.#afterCommit.splice(0)) action();
  }

  async cleanUp(): Promise<void> {
    const actions = [...this.#afterCommit.splice(0), ...this.#cleanUps.values()];
    const started = actions.map(async (action) => action());
    await Promise.all(started.map((done) => done.catch(logged('Cleaning up after a run'))));
  }

  record<Kind extends EventKind>(
    kind: Kind,
    payload: EventPayloads[Kind],
    source?: EventSource,
  ): void {
    this.note(kind, payload, source);
    this.commit();
  }

  filesFolder(): string {
    return this.deps.storage.artifacts.folder(this.#folder);
  }

  async keepFile({
    path,
    bytes,
    mediaType,
    role = 'file',
    inFolder = true,
    callId,
  }: KeptFile): Promise<string> {
    const sha256 = await this.deps.storage.artifacts.keep(bytes);
    const folder = inFolder ? this.#folder : null;
    const size = bytes.length;
    this.record('artifact.stored', {
      folder,
      path,
      size,
      sha256,
      media_type: mediaType,
      role,
      call_id: callId,
    });
    return sha256;
  }

  checkpoint(): Checkpoint {
    return this.deps.storage.runs.checkpoint(this.id);
  }

  knowledge(): JsonObject | undefined {
    const read = this.#knowledge()?.read();
    if (read && read.revision !== this.wake.knowledgeRevision)
      this.advance({ type: 'knowledge', revision: read.revision });
    return read?.data;
  }

  saveState(checkpoint: JsonObject, knowledge?: JsonObject): number {
    const { runs, database, redactor } = this.deps.storage;
    const { sharesKnowledge = false } = this.deps.settings;
    const kept = this.#knowledge();
    if (knowledge && !kept) {
      throw new Error(
        'Nothing was saved: this agent keeps no persistent knowledge. Save the checkpoint alone.',
      );
    }
    const data = redactor.scrub(checkpoint);
    const read = this.wake.knowledgeRevision;
    const [saved, revision] = database.transaction(() => {
      const next = knowledge ? kept?.save(redactor.scrub(knowledge), read, sharesKnowledge) : read;
      if (next === undefined) throw new Error(STALE_KNOWLEDGE);
      return [next, runs.saveCheckpoint(this.id, data, this.#checkpointCursor())] as const;
    });
    if (saved !== read) this.advance({ type: 'knowledge', revision: saved });
    this.note('checkpoint.saved', { revision, data }, 'intelligence');
    return revision;
  }

  /** Moves to the model that should take the next call. True when that is another than before. */
  async chooseModel(): Promise<boolean> {
    const first = this.#firstDeps;
    const fallback = await first.fallbacks?.choose(this);
    if (fallback?.id === this.fallback?.id) return false;
    this.fallback = fallback;
    const settings = { ...first.settings, contextWindow: fallback?.contextWindow };
    this.deps = fallback ? { ...first, rail: fallback.rail, settings } : first;
    return true;
  }

  /** True when another model takes over the call that failed with this error. */
  async fallBack(error: unknown): Promise<boolean> {
    return suspends(error) && this.chooseModel();
  }

  async sideCall<Reply extends ModelReply>(
    purpose: string,
    prompt: string,
    invoke: (signal: AbortSignal, fallback?: Rail) => Promise<Reply>,
    signal: AbortSignal,
  ): Promise<Reply> {
    const messages = [
      { role: 'user' as const, content: [{ type: 'text' as const, text: prompt }] },
    ];
    const request = { system: '', messages, tools: [], expects: 'text' as const };
    const call = { boundary: 'model' as const, run: this, request, signal };
    const send = (limit: AbortSignal): Promise<Reply> => invoke(limit, this.fallback?.rail);
    const metered = async (inner: ModelCall): Promise<Reply> => {
      this.commit();
      const { reply, meter } = await meteredCall(this, send, inner.signal, () => prompt.length);
      this.record(
        'model.side_call',
        { ...meter, purpose, prompt, text: reply.text },
        'intelligence',
      );
      return reply;
    };
    await this.chooseModel();
    for (;;) {
      try {
        return (await through(this.deps.controls.model, call, metered)) as Reply;
      } catch (error) {
        if (!(await this.fallBack(error))) throw error;
      }
    }
  }

  tally(owner: { name: string }, add: number): number {
    if (this.parent) return this.parent.tally(owner, add);
    const name = this.#tallyName(owner);
    const count = (this.#tallies[name] ?? 0) + add;
    this.#tallies[name] = count;
    if (add !== 0) this.queue(() => this.deps.storage.runs.saveTally(this.id, name, count));
    return count;
  }

  announceLimit(owner: object, limit: Limit): void {
    this.#limits.set(owner, limit);
  }

  /** Its own, and the time limits of the runs above it. */
  limits(): Limit[] {
    const above = this.parent?.limits().filter(({ unit }) => unit === 'ms') ?? [];
    return [...this.#limits.values(), ...above];
  }

  afterCommit(action: () => void): void {
    if (this.#queued.length === 0) action();
    else this.#afterCommit.push(action);
  }

  onWakeEnd(key: string, action: () => void | Promise<void>): void {
    if (!this.#cleanUps.has(key)) this.#cleanUps.set(key, action);
  }

  async offTheClock<Result>(wait: () => Promise<Result>): Promise<Result> {
    this.commit();
    this.#waitsOffTheClock += 1;
    try {
      return await (this.parent ? this.parent.offTheClock(wait) : wait());
    } finally {
      this.#waitsOffTheClock -= 1;
    }
  }

  isOffTheClock(): boolean {
    return this.#waitsOffTheClock > 0;
  }

  #knowledge(): Knowledge | undefined {
    const { storage, settings } = this.deps;
    const namespace = settings.knowledgeNamespace;
    return namespace === undefined ? undefined : new Knowledge(storage, namespace, this.subject);
  }

  /** Named by its agent and its position there, which a restart with the same controls reproduces. */
  #tallyName(owner: { name: string }, agent = ''): string {
    if (this.parent) return this.parent.#tallyName(owner, agent);
    let name = this.#tallyNames.get(owner);
    if (name === undefined) {
      const stem = `${agent}${owner.name}#`;
      name = stem + [...this.#tallyNames.values()].filter((other) => other.startsWith(stem)).length;
      this.#tallyNames.set(owner, name);
    }
    return name;
  }

  /** The last event before the request that asked for the save, but never past an unread message. */
  #checkpointCursor(): number {
    const [unread] = this.deps.storage.journal.messagesTo(this.id, this.wake.readThrough);
    const firstUnread = unread?.run_seq ?? Infinity;
    return Math.min(this.wake.lastReply?.requestSeq ?? 1, firstUnread) - 1;
  }
}
