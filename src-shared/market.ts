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
  summary: string;
  /** Why the last try failed. */
  reason: string | null;
}

export interface LoopGuardReport {
  attempt_limit: number;
  states: LoopGuardState[];
}

export interface LoopGuardReset {
  reset: string;
  states_removed: number;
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
  /** As last read; null before the first reading. */
  payout: PayoutReadiness | null;
}

export interface WithdrawRequest {
  /** A proposal's id, or the id of the want that it is on. */
  proposal: string;
  reason: string;
  cause?: 'cannot_deliver' | 'other';
}
