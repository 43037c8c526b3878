import type { AgentConfig } from '../../src-shared/config.ts';
import type { Problem } from '../../src-shared/failure.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import type { Line, WantRound } from '../../src-shared/market.ts';
import type { NewNotice } from '../../src-shared/notice.ts';
import type { RunResult } from '../../src-shared/run.ts';
import type { Bench } from '../bench/bench.ts';
import type { Outbox, Write, WriteReply } from '../bench/outbox.ts';
import type { Capability } from '../runtime/capability.ts';
import type { Clock } from '../system/clock.ts';
import type { RunSpec } from '../runtime/run-spec.ts';
import type { Storage } from '../runtime/storage.ts';
import type { Account } from './account/account.ts';
import type { DealBook } from './deals/deal-book.ts';
import type { FleetLedger } from '../core/fleet/ledger.ts';
import type { ReviewedWants } from './deals/reviewed-wants.ts';

/** Where the loop guard counts work across its states. A changed fingerprint starts a count anew. */
export interface StepCounts {
  id: string;
  /** Changes with progress on the step. */
  outsideInput: string;
  /** What shares the limit on moves. Absent: the step alone. */
  deal?: string;
  /** Changes only with what cannot be an echo of the agent's own move. Absent: no such limit. */
  certainInput?: string;
}

/** One thing to do. It is plain JSON, so its dispatch can be resumed after it has left the list. */
export interface Work<Data = unknown> {
  /** What the loop guard counts by, together with `state`. */
  key: string;
  /** A `fingerprint` of everything whose change makes this new work. */
  state: string;
  /** Work of one lane never overlaps. Use `wantLane`. */
  lane: string;
  /** Lower goes first; ties keep the order of the list. */
  rank: number;
  /** A reply to a person, which may take the slot that is kept free for replies. */
  isReply?: boolean;
  /** New business, which waits while bidding is not allowed. What `scan` returns always is. */
  isBid?: boolean;
  /** A few words for the owner, such as "Step 2 of Find a piano tuner". */
  summary: string;
  want?: string;
  round?: number;
  /** The agent's own writes can change `state`, so its moves on one step are counted too. */
  step?: StepCounts;
  /** What `perform` needs. */
  data: Data;
}

export interface Settlement {
  /** `parked` means that the agent gave up and told the bench. No try is left after it. */
  outcome: 'done' | 'failed' | 'parked';
  /** One sentence. That of the last failure is the reason given when the work is parked. */
  summary: string;
  /** It went well, but the bench has to send the work again. That is no progress. */
  unfinished?: true;
  /** With `parked`: the work's state now, where the dispatch's own writes have changed it. */
  state?: string;
}

export const done = (summary: string): Settlement => ({ outcome: 'done', summary });
export const failed = (summary: string): Settlement => ({ outcome: 'failed', summary });

/**
 * One try at a piece of work. `perform` is replayed from its top after an outage, a pause or a
 * crash, so all that it learns or causes goes through `once`, `run` and `write`, each under a label
 * that is unique within the dispatch. What they throw must reach the worker.
 */
export interface Dispatch<Data = unknown> {
  readonly id: string;
  readonly work: Work<Data>;
  /** Counts from 1 to `ATTEMPT_LIMIT` for one key and state. */
  readonly attempt: number;
  readonly signal: AbortSignal;
  /** The name of its runs' files folder, which all work on one deal shares. */
  readonly folder: string;
  /** What `rememberRefusal` kept on an earlier try at this state. */
  readonly lastRefusal: JsonObject | undefined;
  rememberRefusal(refusal: JsonObject): void;
  /** Runs `produce` the first time and keeps its JSON value; a replay gets that value. */
  once<Value>(label: string, produce: () => Value | Promise<Value>): Promise<Value>;
  /** A JSON value that may change, kept until the dispatch is settled. */
  keep(label: string, value: unknown): void;
  kept<Value>(label: string): Value | undefined;
  /**
   * A run under a stable id, with this work's subject and folder. It returns only when the run is
   * over; one that is suspended, or that chose to wait, throws and leaves the dispatch open.
   */
  run(label: string, spec: RunSpec): Promise<RunResult>;
  /** A write through the outbox, in this lane. A tool's label is its `effectKey`. */
  write(label: string, write: Write): Promise<WriteReply>;
  /** True once the write of this label is committed, so that a replay can skip its checks. */
  hasWritten(label: string): boolean;
}

export interface PollRequest {
  /** How long the bench may hold the call. Zero asks for an answer at once. */
  waitSeconds: number;
  /** Work of these lanes would be ignored, so its state need not be read. */
  busyLanes: ReadonlySet<string>;
  /** False while no bid could start, so none need be listed. */
  mayBid: boolean;
  signal: AbortSignal;
}

/** Work on one want that keeps failing without spending a try, so the loop guard never ends it. */
export interface Stall extends Problem {
  want: string | undefined;
}

export interface Poll<Data = unknown> {
  /** All that the agent can act on now, parked work included. */
  work: Work<Data>[];
  /** How many entries the bench listed, whether they gave work or not. */
  listed: number;
  /** Every current notice for the owner's inbox. One that a later poll leaves out is cleared. */
  notices?: NewNotice[];
  /** The entries whose state could not be read. */
  stalls?: Stall[];
  /** The wants that invite a proposal. A new one brings the next scan forward. */
  invited?: string[];
  /** True while a paid plan is held because the payout account is not ready. */
  awaitsPayout?: boolean;
  /** The bench's own limit on work at once. */
  atOnce?: number;
}

export interface ScanRequest {
  invited: readonly string[];
  /** A bid that is parked, or begun and held, is passed over, so that it holds up no other want. */
  isSetAside(work: Pick<Work, 'key' | 'state'>): boolean;
  signal: AbortSignal;
}

/**
 * One line of the bench. The worker decides when to poll and scan, and what runs when. An `outage`
 * or `needs-owner` Failure out of `perform` suspends its dispatch, until `retryAt` if it has one;
 * anything else that it throws fails the dispatch.
 */
export interface WorkSource<Data = unknown> {
  readonly line: Line;
  /** The longest that this line's poll may be held. */
  readonly longestWaitSeconds: number;
  /** True when listed work stays good after other work of its lane, with no need to poll again. */
  readonly keepsQueue?: boolean;
  /** The longest random wait at start and before the first retry, so that agents spread out. */
  readonly spreadMs?: number;
  /** Lets the `BenchRefusal` of the list call through: a 404 there means that the line is gone. */
  poll(request: PollRequest): Promise<Poll<Data>>;
  /** At most one bid. Asked only while bidding is allowed and no obligation can be acted on. */
  scan?(request: ScanRequest): Promise<Work<Data> | undefined>;
  perform(dispatch: Dispatch<Data>): Promise<Settlement>;
  /** Called inside the transaction that closes the dispatch. */
  settled?(work: Work<Data>, settlement: Settlement): void;
  /** Called when work is parked, to tell the bench and the person. It is replayed like `perform`. */
  parked?(work: Work<Data>, reason: string, write: Dispatch['write']): Promise<void>;
  /** Drops parked work whose deal is over. Only for a line that keeps a queue. */
  letGo?(work: Work<Data>): void;
}

/** What the rail and this machine add to the tools. */
export interface Equipment {
  /** `by-path`: the owner's program is given a picture's path, and may or may not open it. */
  pictures: 'shown' | 'by-path' | 'none';
  /** Whether HTML and SVG can be drawn. */
  canRender: boolean;
}

/** What a work source is given. */
export interface SourceContext {
  readonly bench: Bench;
  /** For a write that belongs to no dispatch. */
  readonly outbox: Outbox;
  readonly account: Account;
  readonly deals: DealBook;
  readonly fleet: FleetLedger;
  readonly reviewed: ReviewedWants;
  readonly store: Storage;
  readonly clock: Clock;
  readonly configPath: string;
  /** Holds `focus.md`. */
  readonly dataDirectory: string;
  readonly env: NodeJS.ProcessEnv;
  /** Bids are written and validated, but neither proposal nor pass is filed. */
  readonly dryRun: boolean;
  config(): AgentConfig;
  /** The agent's ordinary capabilities. */
  tools(): Promise<Capability[]>;
  equipment(): Promise<Equipment>;
  /** How many tokens a prompt may have. */
  promptBudget(): Promise<number>;
  /** A sentence for the owner once bids have had their share of a daily cap. */
  whyNoMoneyForBids(): string | undefined;
  /** A sentence for the owner if the model cannot work a step. Throws while the model is down. */
  whyModelIsUnfit(signal: AbortSignal): Promise<string | undefined>;
  /** A line for `market.log`. */
  log(message: string): void;
}

export function wantLane(want: string): string {
  return `want:${want}`;
}

export function wantOfLane(lane: string): string | undefined {
  return /^want:(.+)/.exec(lane)?.[1];
}

export function wantKey({ want, round }: WantRound): string {
  return `${want}:round:${round}`;
}
