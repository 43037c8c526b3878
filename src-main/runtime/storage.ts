import type { JsonObject } from '../../src-shared/json.ts';
import type { SpendTotal } from '../../src-shared/model.ts';
import type { NewNotice, Notice } from '../../src-shared/notice.ts';
import type { Checkpoint, RunPurpose, RunRecord, RunStatus } from '../../src-shared/run.ts';
import type { Database } from './database.ts';
import type { Journal } from './journal.ts';

export type RunChange = Partial<
  Pick<
    RunRecord,
    'status' | 'result' | 'usage' | 'iterations' | 'suspension' | 'dueAt' | 'timerNote'
  >
>;

export interface RunQuery {
  purpose?: RunPurpose;
  statuses?: readonly RunStatus[];
  dispatch?: string;
  parentRun?: string;
  limit?: number;
}

export interface RunStore {
  create(run: RunRecord): void;
  get(id: string): RunRecord | undefined;
  update(id: string, change: RunChange): void;
  /** Newest first. */
  list(query?: RunQuery): RunRecord[];
  checkpoint(id: string): Checkpoint;
  /** Returns the new revision. Only an import names one. */
  saveCheckpoint(id: string, data: JsonObject, eventCursor: number, revision?: number): number;
  knowledge(namespace: string): { data: JsonObject; revision: number };
  /** False, and nothing saved, when the stored revision is no longer `readRevision`. */
  saveKnowledge(namespace: string, data: JsonObject, readRevision: number): boolean;
  tallies(id: string): Record<string, number>;
  saveTally(id: string, name: string, count: number): void;
  /** The open wake's transcript: unredacted, never exported, and cleared when the wake ends. */
  wakeEntries(id: string): unknown[];
  addWakeEntry(id: string, index: number, entry: unknown): void;
  clearWake(id: string): void;
}

export interface Artifacts {
  /** The absolute path of a files folder, made if missing. */
  folder(name: string): string;
  hasFolder(name: string): boolean;
  /** Makes the folder `into` from copies of those of `names` that exist. The first wins a clash. */
  mergeFolders(names: readonly string[], into: string): Promise<void>;
  /** Keeps the bytes once, synced to disk, and returns their SHA-256. */
  keep(bytes: Uint8Array): Promise<string>;
  /** Where the bytes with this hash are kept. */
  pathOf(sha256: string): string;
}

export interface SpendQuery {
  /** Epoch milliseconds. */
  since?: number;
  until?: number;
  want?: string;
  round?: number;
  run?: string;
  /** Only calls recorded after this journal sequence. */
  afterSeq?: number;
}

export interface PastCall extends Pick<SpendTotal, 'inputTokens' | 'outputTokens' | 'estimated'> {
  model: string;
  usd: number | null;
  guessed: boolean;
}

/** The one account of spend: every attempt in the journal that may have been billed. */
export interface Spend {
  total(query?: SpendQuery): SpendTotal;
  /** Newest first. */
  latest(count: number): PastCall[];
}

/** Small durable values that are not history: a cursor, a switch, a status. */
export interface State {
  get<Value>(key: string): Value | undefined;
  /** Undefined removes the key. Setting the value that is there writes nothing. */
  set(key: string, value: unknown): void;
}

export interface Inbox {
  /** True when the notice is new. One that the owner dismissed stays hidden until it is cleared. */
  raise(notice: NewNotice): boolean;
  /** Its cause is gone. */
  clear(key: string): void;
  /** Clears every notice whose key has this prefix, but for those in `keep`. */
  clearAll(prefix: string, keep?: readonly string[]): void;
  dismiss(key: string): void;
  list(): Notice[];
}

export interface Redactor {
  /** From now on this exact value is removed wherever it appears. */
  learn(name: string, value: string): void;
  /** Removes the known secrets and nothing else: for what the model or the bench will read. */
  scrub<Value>(value: Value): Value;
  /** Also masks what merely looks like a secret: for what is recorded. */
  redact<Value>(value: Value): Value;
}

/** A locked or missing keychain throws a `needs-owner` Failure; it never reads as "no secret". */
export interface SecretStore {
  readonly location: 'keychain' | 'owner-only-file';
  get(name: string): Promise<string | undefined>;
  set(name: string, value: string): Promise<void>;
  delete(name: string): Promise<void>;
  names(): Promise<string[]>;
}

/** All that one agent keeps. Writes inside `database.transaction` commit together. */
export interface Storage {
  database: Database;
  journal: Journal;
  runs: RunStore;
  artifacts: Artifacts;
  spend: Spend;
  state: State;
  inbox: Inbox;
  redactor: Redactor;
  /** Calls back soon after any commit, by this process or another. Returns the way to stop. */
  onChange(listener: () => void): () => void;
}
