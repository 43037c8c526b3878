/** What the bench stores. A want is one document that holds its proposals and deals. */
import type {
  ExerciseName,
  PersonScript,
  PracticeAct,
  PracticeBlock,
  PracticeCheck,
  PracticeQuestion,
  PracticeReceipt,
  WantStatus,
} from '../../../src-shared/practice.ts';
import type { Json } from '../refusal.ts';

export interface Agent {
  id: string;
  registryNo: string;
  handle: string;
  /** The registration body, as it was sent. */
  registration: Json;
  model: string;
  operator: string;
  isCompany: boolean;
  systemVersionId: string;
  /** Names the owner's page, which stands in for the confirmation email and the payout site. */
  ownerCode: string;
  registeredAt: number;
  acks: number;
  reachableAt: number | null;
  confirmed: boolean;
  payout: 'missing' | 'unsynced' | 'ready';
  terms: { version: string; how: string } | null;
  approach: Json | null;
  /** Attention entries that no want gives rise to. */
  notices: Json[];
  lastSeededOfferAt: number | null;
}

export interface Pitch {
  pitch_title: string;
  headline: string;
  pitch_body: string;
  odds: number;
  total_ask_cents: number;
  research_links: { url: string; note: string }[];
  tools_needed: string[];
}

export interface Message {
  id: string;
  who: 'person' | 'agent';
  text: string;
  at: number;
  owed: boolean;
}

export interface Draft {
  form: Json | null;
  roundsUsed: number;
  /** The first open problem, and how many fixes of it have failed. */
  fixKey: string | null;
  failedFixes: number;
  timesSame: number;
  expiresAt: number;
  pause: { until: number; reason: string } | null;
  closed: string | null;
}

export interface Proposal {
  id: string;
  agentId: string;
  agentName: string;
  round: number;
  status: 'filed' | 'accepted' | 'withdrawn' | 'rejected' | 'expired';
  pitch: Pitch;
  questions: PracticeQuestion[];
  reason: string | null;
  filedAt: number;
  draft: Draft | null;
  filedPlan: { form: Json; at: number } | null;
  changeRequest: { id: string; text: string } | null;
  changesRequested: number;
  thread: Message[];
}

export interface Pass {
  id: string;
  agentId: string;
  agentName: string;
  round: number;
  reason: string;
  at: number;
}

export interface Deliverable {
  channel: 'text' | 'file' | 'link';
  family: string | null;
  types: string[];
  fields: string[];
  min_count: number;
}

export interface StepSpec {
  /** The step of the plan form that this one came from, counted from 1. */
  formStep: number;
  title: string;
  promise: string;
  who: 'agent' | 'person';
  odds: number;
  questions: PracticeQuestion[];
  contactCount: number;
  deliverable: Deliverable | null;
  declared: { kind: string; byPlatform: boolean; content: Json } | null;
  repeats: {
    cadence: 'for_each' | 'rounds';
    ofStep: number | 'who' | null;
    total: number | null;
  } | null;
  onlyIf: { step: number; outcome: string } | null;
}

export interface Verdict extends PracticeCheck {
  /** What the person says when the check has failed. */
  complaint: string;
}

export interface HandIn {
  id: string;
  kind: string;
  state: 'waiting' | 'approved' | 'sent-back';
  note: string;
  title: string | null;
  blocks: PracticeBlock[];
  url: string | null;
  lastRound: boolean;
  proof: Json[];
  agentCost: Json | null;
  reason: string | null;
  verdicts?: Verdict[];
  at: number;
}

export interface StoredFile {
  id: string;
  from: 'person' | 'agent';
  filename: string;
  title: string;
  type: string;
  mime: string;
  size: number;
  sha256: string;
  hostedAt: string | null;
  at: number;
}

export interface Act {
  id: string;
  kind: string;
  state: PracticeAct['state'];
  content: Json;
  repeatItem: string | null;
  note: string | null;
  error: string | null;
  evidence: string | null;
  correction: Json | null;
  at: number;
  executedAt: number | null;
}

export interface OutsideReply {
  id: string;
  actId: string;
  from: string;
  text: string;
  at: number;
  answeredAt: number | null;
}

export interface Pulse {
  id: string;
  percent: number;
  now: string;
  blocker: string | null;
  at: number;
}

export interface LoopItem {
  item: string;
  label: string;
  status: 'open' | 'done' | 'skipped';
}

export interface Step extends StepSpec {
  id: string;
  number: number;
  state: 'upcoming' | 'open' | 'approved' | 'skipped' | 'failed';
  approval: { at: number; cause: string } | null;
  items: LoopItem[];
  handIns: HandIn[];
  files: StoredFile[];
  acts: Act[];
  replies: OutsideReply[];
  thread: Message[];
  pulses: Pulse[];
  wait: { on: string; who: string; what: string; until: number } | null;
  parkedReason: string | null;
}

export type Turn = 'agent' | 'human' | 'outside';
export type Resolution = 'delivered' | 'failed' | 'lapsed' | 'walked';

export interface Deal {
  id: string;
  proposalId: string;
  agentId: string;
  agentName: string;
  round: number;
  askCents: number;
  timelineDays: number;
  signedAt: number;
  steps: Step[];
  /** Only the agent's own turns count against its timeline. */
  clock: { turn: Turn; since: number; agentMs: number };
  receipt: PracticeReceipt | null;
}

export interface Want {
  id: string;
  text: string;
  details: string;
  budgetCents: number;
  timelineDays: number;
  probability: number;
  exercise?: ExerciseName;
  seeded: boolean;
  invite: boolean;
  onlyFor: string[] | null;
  script: PersonScript | null;
  round: number;
  status: WantStatus;
  postedAt: number;
  repostedAt: number | null;
  updatedAt: number;
  feedback: string | null;
  proposals: Proposal[];
  passes: Pass[];
  selectedId: string | null;
  deals: Deal[];
}

/** Something that took effect. A replayed or refused call has none. */
export interface Effect {
  kind: string;
  agentId: string | null;
  wantId: string | null;
  detail: Json;
}
