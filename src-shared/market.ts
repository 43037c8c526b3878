import type { Problem } from './failure.ts';
import type { JsonObject } from './json.ts';
import type { NewNotice } from './notice.ts';
import type { RunResult } from './run.ts';

/** The two ways in which the bench hands out work. */
export type Line = 'attention' | 'items';

/** A repost keeps the want's id and raises its round, so the two together name one deal. */
export interface WantRound {
  want: string;
  round: number;
}

/** How many dispatches one state of one piece of work may have. */
export const ATTEMPT_LIMIT = 3;

export interface LoopGuardState {
  work_key: string;
  fingerprint: string;
  attempts: number;
  last_attempt_at: string;
  parked: boolean;
  /** True when its last try succeeded. */
  done: boolean;
  summary: string;
  /** Why the last try failed. */
  reason: string | null;
  /** The runs of its tries, oldest first. */
  runs: string[];
}

export interface LoopGuardReport {
  attempt_limit: number;
  states: LoopGuardState[];
}

export interface LoopGuardReset {
  reset: string;
  states_removed: number;
  /** Present when the work will not be tried again, and says why. */
  note?: string;
}

export interface PayoutReadiness {
  ready: boolean;
  stillNeeded: string[];
  /** Where the owner sets up the payout account. */
  setupUrl: string | null;
}

export interface TermsView {
  version: string;
  title: string;
  paragraphs: string[];
  accepted: boolean;
}

export type DealStage = 'read' | 'proposed' | 'selected' | 'signed' | 'closed' | 'ended';

/** Where one want stands. `closed` is an end without a deal: passed, withdrawn or not chosen. */
export interface DealStanding extends WantRound {
  title: string;
  stage: DealStage;
  proposalId: string | null;
  dealId: string | null;
  /** ISO time. */
  deadline: string | null;
}

export interface DealAtRisk extends DealStanding {
  deadline: string;
  /** Why the agent cannot work on it, when that is the risk. */
  heldBy: string | null;
}

/** A deal that the agent has won and cannot move. */
export interface StuckDeal extends DealStanding {
  /** A code, such as `parked`, `paused`, `outage` or `token_rejected`. */
  cause: string;
  reason: string;
  /** What the inbox holds for it, until the owner dismisses that. */
  notice: NewNotice;
}

export interface MarketSwitches {
  bidding: boolean;
  /** "Finish my deals, then stop": no new bids, and a pause once nothing is open. */
  finishing: boolean;
}

/** What the market knows without asking the bench. */
export interface MarketOverview {
  /** Null until `auto` has probed. */
  line: Line | null;
  switches: MarketSwitches;
  /** Proposals that stand and deals that have not ended. */
  open: DealStanding[];
  maxOpenDeals: number;
  atRisk: DealAtRisk[];
  stuck: StuckDeal[];
  /** As last read; null before the first reading. */
  payout: PayoutReadiness | null;
}

export interface WithdrawRequest {
  /** A proposal's id, or the id of the want that it is on. */
  proposal: string;
  reason: string;
  cause?: 'cannot_deliver' | 'other';
}

export interface WatchOptions {
  /** How long the bench may hold a poll. Defaults to the longest that the line allows. */
  waitSeconds?: number;
  /** The shortest pause between two polls that the bench does not hold. Defaults to 2. */
  intervalSeconds?: number;
  /** Defaults to 300. */
  scanIntervalSeconds?: number;
  /** False works what is owed and makes no bid. */
  bid?: boolean;
  /** Bids are written and validated but not filed. Obligations are still worked for real. */
  dryRun?: boolean;
  /** Only bids. */
  proposalsOnly?: boolean;
  /** Told of the first cycle, and of each in which something happened. */
  onCycle?(report: CycleReport): void;
}

export interface DispatchReport {
  id: string;
  work_key: string;
  attempt: number;
  summary: string;
  /** `done`, `failed`, `suspended` or `waiting`. */
  outcome: string;
  detail: string;
}

export interface CycleReport {
  ok: boolean;
  at: string;
  cycle: number;
  line?: Line;
  paused?: true;
  reachability?: JsonObject;
  attention_count?: number;
  dispatches: DispatchReport[];
  /** The last of `dispatches`, and the last run among them. */
  dispatch?: DispatchReport;
  run?: RunResult;
  notices: string[];
  loop_guard: { parked: string[]; attempt_limit: number };
  market_scan?: true;
  proposal_filed?: boolean;
  retry_after_seconds?: number;
  error?: Problem;
}

export interface Withdrawal extends WantRound {
  /** The proposal's id. */
  withdrawn: string;
  reason: string;
}

export interface SettledDispatch {
  id: string;
  workKey: string;
  want?: string;
  round?: number;
  outcome: 'done' | 'failed' | 'parked';
  summary: string;
}

export interface Connection {
  ok: boolean;
  acknowledgements: number;
  reachability_test: JsonObject | null;
  agent: JsonObject | null;
  /** True while the bench waits for the owner to accept its terms. */
  terms_pending: boolean;
}
