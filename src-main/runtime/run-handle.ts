import type { EventKind, EventPayloads, EventSource } from '../../src-shared/events/index.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import type { Checkpoint, Mode, RunPurpose, Subject } from '../../src-shared/run.ts';
import type { Clock } from '../system/clock.ts';
import type { Limit } from './limits.ts';
import type { ModelReply, Rail } from './rail.ts';

export interface KeptFile {
  /** Inside the run's folder, or only a name when `inFolder` is false. */
  path: string;
  bytes: Uint8Array;
  mediaType: string;
  role?: EventPayloads['artifact.stored']['role'];
  inFolder?: boolean;
  callId?: string;
}

/** What a tool or a control may know and do about the run that it is part of. */
export interface RunHandle {
  readonly id: string;
  readonly purpose: RunPurpose;
  readonly subject: Subject;
  readonly mode: Mode;
  /** True for new business, as against work that is owed or that the owner asked for. */
  readonly isBid?: boolean;
  readonly parent: RunHandle | undefined;
  readonly clock: Clock;
  /** Values that last for this run. The model sees none of them unless a control injects it. */
  readonly context: Map<string, unknown>;
  /** The absolute path of the run's files folder, made on first use. */
  filesFolder(): string;
  record<Kind extends EventKind>(
    kind: Kind,
    payload: EventPayloads[Kind],
    source?: EventSource,
  ): void;
  /** Keeps a copy of a file by its hash and records it. Returns the SHA-256. */
  keepFile(file: KeptFile): Promise<string>;
  checkpoint(): Checkpoint;
  /** Undefined when the agent has no knowledge namespace. */
  knowledge(): JsonObject | undefined;
  /** Returns the new revision. Refuses knowledge that another run saved since this one read it. */
  saveState(checkpoint: JsonObject, knowledge?: JsonObject): number;
  /**
   * A call to the rail apart from the conversation. It passes the model controls and is metered.
   * While the run is on a fallback model, `invoke` is handed that rail to call.
   */
  sideCall<Reply extends ModelReply>(
    purpose: string,
    prompt: string,
    invoke: (signal: AbortSignal, fallback?: Rail) => Promise<Reply>,
    signal: AbortSignal,
  ): Promise<Reply>;
  /** Adds to a count that `owner` keeps over this run and its sub-agents, across restarts. */
  tally(owner: { name: string }, add: number): number;
  /** Has the model warned when `owner`'s limit on this wake is nearly used up. */
  announceLimit(owner: object, limit: Limit): void;
  /** Runs `action` once everything recorded so far is committed. */
  afterCommit(action: () => void): void;
  /** Runs `action` when this wake ends or is suspended; a repeated key is ignored. */
  onWakeEnd(key: string, action: () => void | Promise<void>): void;
  /** Time spent in `wait` does not count against any timeout of this run or of those above it. */
  offTheClock<Result>(wait: () => Promise<Result>): Promise<Result>;
  /** True while something in this run, or in a sub-agent, is off the clock. */
  isOffTheClock(): boolean;
}
