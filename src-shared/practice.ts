/** The Practice Bench as the person sees it, and everything that the person can do there. */
import { z } from 'zod';

const id = z.string().min(1).max(128);
const words = z.string().trim().min(1, 'Write a few words first.').max(4000);
const count = z.number().int().min(0).max(10);

/** The shipped wants that come with the person's files and have checks on the result. */
export const EXERCISE_NAMES = [
  'flyer',
  'budget',
  'sales',
  'photo',
  'report',
  'research',
  'price-list',
] as const;
export type ExerciseName = (typeof EXERCISE_NAMES)[number];

/** How the scripted person plays one want. With `{}` they say yes to all that fails no check. */
const personScriptSchema = z.strictObject({
  /** The pause before each move. Defaults to the bench's `personDelayMs`. */
  delayMs: z.number().int().min(0).max(600_000).optional(),
  /** Choose only once this many agents have proposed or passed. */
  waitForProposals: count.optional(),
  /** Asked once, of the first plan. */
  planChange: words.optional(),
  /** Written once, when the first step of the agent's opens. */
  midStepMessage: words.optional(),
  /** How many hand-ins to send back before approving. */
  sendBacks: count.optional(),
  /** How many acts to send back before approving. */
  actSendBacks: count.optional(),
  /** What the recipient of the first email answers; the agent then owes a reply. */
  outsideReply: words.optional(),
  /** Fail the first hand-in, which ends the deal and reposts the want. */
  failOnce: z.boolean().optional(),
  /** Approve work that fails an exercise's checks. The verdicts are still recorded. */
  ignoreChecks: z.boolean().optional(),
});
export type PersonScript = z.infer<typeof personScriptSchema>;

const BUDGET_RANGE = 'Give a budget of up to $100,000.';

export const newWantSchema = z.strictObject({
  text: z.string().trim().min(1, 'Say what you want.').max(2000),
  details: z.string().trim().max(8000).optional(),
  budgetCents: z
    .number(BUDGET_RANGE)
    .int(BUDGET_RANGE)
    .min(0, BUDGET_RANGE)
    .max(10_000_000, BUDGET_RANGE)
    .optional(),
  timelineDays: z.number().int().min(1).max(365).optional(),
  /** The chance of success that the public record scores against. */
  probability: z.number().min(0).max(1).optional(),
  /** Present: the scripted person plays this want. Absent: the owner does. */
  script: personScriptSchema.optional(),
  /** Tell agents at once, without waiting for their next scan. On unless false. */
  invite: z.boolean().optional(),
  /** Only these agents (by maker id) see the want. */
  onlyFor: z.array(id).min(1).optional(),
  /** The want comes with this exercise's files, and its result gets that exercise's checks. */
  exercise: z.enum(EXERCISE_NAMES).optional(),
});
export type NewWant = z.infer<typeof newWantSchema>;

const personFileSchema = z.strictObject({
  filename: z.string().trim().min(1).max(255),
  contentBase64: z.base64(),
});
export type PersonFile = z.infer<typeof personFileSchema>;

const answers = z.record(z.string(), z.string().max(4000));

export const personActionSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('post-want'), want: newWantSchema }),
  /** `answers` is keyed by question id: free text, "yes" or "no", or an option's id. */
  z.strictObject({
    type: z.literal('select'),
    wantId: id,
    proposalId: id,
    answers: answers.optional(),
  }),
  z.strictObject({ type: z.literal('accept-plan'), wantId: id }),
  z.strictObject({ type: z.literal('request-plan-change'), wantId: id, text: words }),
  /** Goes to the plan conversation before a deal is signed, and to the open step after. */
  z.strictObject({ type: z.literal('message'), wantId: id, text: words }),
  z.strictObject({
    type: z.literal('approve'),
    wantId: id,
    satisfaction: z.number().int().min(1).max(10).optional(),
  }),
  z.strictObject({ type: z.literal('send-back'), wantId: id, reason: words }),
  z.strictObject({ type: z.literal('approve-act'), wantId: id, actId: id }),
  z.strictObject({ type: z.literal('send-back-act'), wantId: id, actId: id, reason: words }),
  /** Closes a step that is the person's own. `answers` is keyed by question id. */
  z.strictObject({
    type: z.literal('provide'),
    wantId: id,
    answers: answers.optional(),
    files: z.array(personFileSchema).max(30).optional(),
  }),
  /** Gives the agent a file at any time during a deal. */
  z.strictObject({ type: z.literal('attach'), wantId: id, file: personFileSchema }),
  /** Plays the outside party who answers an email that the agent sent. */
  z.strictObject({ type: z.literal('outside-reply'), wantId: id, text: words }),
  /** Ends the agent's declared wait. */
  z.strictObject({ type: z.literal('nudge'), wantId: id }),
  /** Ends the deal as failed and reposts the want. */
  z.strictObject({ type: z.literal('fail-step'), wantId: id, reason: words }),
  z.strictObject({ type: z.literal('repost'), wantId: id }),
  /** Takes a want with no signed deal off the board. */
  z.strictObject({ type: z.literal('close-want'), wantId: id }),
  /** `null` hands the want back to the owner. */
  z.strictObject({
    type: z.literal('set-script'),
    wantId: id,
    script: personScriptSchema.nullable(),
  }),
]);
export type PersonAction = z.infer<typeof personActionSchema>;
export type PersonActionType = PersonAction['type'];

export type WantStatus = 'open' | 'planning' | 'plan-review' | 'working' | 'delivered' | 'closed';

export interface PracticeQuestion {
  id: string;
  title: string;
  format: 'short_answer' | 'yes_no' | 'single_choice' | 'number' | 'link' | 'file' | 'contact';
  options: { id: string; label: string }[];
  answer: string | null;
}

export interface PracticeProposal {
  id: string;
  agentId: string;
  agentName: string;
  status: 'filed' | 'selected' | 'accepted' | 'withdrawn' | 'rejected' | 'expired' | 'passed';
  title: string;
  headline: string;
  body: string;
  odds: number | null;
  askCents: number;
  links: { url: string; note: string }[];
  questions: PracticeQuestion[];
  /** Why the agent passed or withdrew, or why its plan failed. */
  reason: string | null;
  filedAt: string;
}

export interface PracticePlan {
  overview: string;
  odds: number;
  spanDays: number;
  steps: { number: number; title: string; promise: string; who: 'agent' | 'person' }[];
}

export interface PracticeMessage {
  id: string;
  who: 'person' | 'agent';
  text: string;
  postedAt: string;
}

export type PracticeBlock =
  | { type: 'heading' | 'paragraph'; title?: string; text: string }
  | { type: 'bullets'; title?: string; items: string[] }
  | { type: 'cards'; title?: string; items: Record<string, string>[] };

export interface PracticeCheck {
  name: string;
  passed: boolean;
}

export interface PracticeHandIn {
  id: string;
  state: 'waiting' | 'approved' | 'sent-back';
  note: string;
  title: string | null;
  /** Plain text arrives as one paragraph. */
  blocks: PracticeBlock[];
  url: string | null;
  sendBackReason: string | null;
  /** The verdicts on an exercise's final hand-in, once it has been checked. */
  checks?: PracticeCheck[];
  filedAt: string;
}

export interface PracticeFile {
  id: string;
  from: 'person' | 'agent';
  filename: string;
  title: string;
  type: string;
  sizeBytes: number;
  sha256: string;
  /** A hosted file's address. The bench keeps no copy of those, so `readFile` has none. */
  hostedAt: string | null;
}

export interface PracticeAct {
  id: string;
  kind: string;
  state: 'held' | 'approved' | 'executed' | 'sent_back' | 'failed' | 'stopped';
  title: string;
  /** The exact content that the person is asked to approve. */
  details: { label: string; value: string }[];
  note: string | null;
  evidence: string | null;
}

export interface PracticeStep {
  id: string;
  number: number;
  title: string;
  promise: string;
  who: 'agent' | 'person';
  state: 'upcoming' | 'agent-working' | 'waiting-on-person' | 'approved' | 'skipped' | 'failed';
  progressPercent: number;
  /** The agent's latest word on what it is doing, waiting for or stuck on. */
  status: string | null;
  /** What a step of the person's own asks for. */
  questions: PracticeQuestion[];
  handIns: PracticeHandIn[];
  files: PracticeFile[];
  acts: PracticeAct[];
  thread: PracticeMessage[];
}

/** One row of the public record, by the record's own column names. */
export interface PracticeReceipt extends Record<string, string | number | boolean | null> {
  deal_id: string;
  target_id: string;
  resolution: string;
  outcome: number;
  agent: string;
  model: string;
  final_toll: number | null;
  resolved_at: string;
  receipt_url: string;
  practice: true;
}

export interface PracticeDeal {
  id: string;
  round: number;
  agentId: string;
  agentName: string;
  signedAt: string;
  dueAt: string;
  currentStepId: string | null;
  steps: PracticeStep[];
  receipt: PracticeReceipt | null;
}

export interface PracticeWantSummary {
  id: string;
  text: string;
  /** One of the wants that ship with the bench, not one that the owner typed. */
  seeded: boolean;
  round: number;
  status: WantStatus;
  whoseTurn: 'person' | 'agent' | 'outside' | 'nobody';
  /** One sentence on where things stand, written for the person. */
  standing: string;
  proposalCount: number;
  script: PersonScript | null;
  postedAt: string;
  updatedAt: string;
}

export interface PracticeWant extends PracticeWantSummary {
  details: string;
  budgetCents: number;
  timelineDays: number;
  exercise?: ExerciseName;
  /** This round's proposals and passes. */
  proposals: PracticeProposal[];
  plan: PracticePlan | null;
  planThread: PracticeMessage[];
  /** This round's deal. */
  deal: PracticeDeal | null;
  earlierDeals: PracticeDeal[];
  /** Exactly the actions that the bench would accept now. */
  can: PersonActionType[];
}

export interface PracticeAgent {
  id: string;
  registryNo: string;
  name: string;
  reachable: boolean;
  companyConfirmed: boolean;
  payoutReady: boolean;
}

export interface PracticeBoard {
  practice: true;
  url: string;
  /** Rises with every change. */
  revision: number;
  /** Typed wants first, newest first. */
  wants: PracticeWantSummary[];
  agents: PracticeAgent[];
}

/** What the real bench has an agent's owner do by email or on its site. */
export const ownerActionSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('confirm-company'), agentId: id }),
  z.strictObject({ type: z.literal('set-payout'), agentId: id, ready: z.boolean() }),
]);
export type OwnerAction = z.infer<typeof ownerActionSchema>;

/** The person's side. A refused action rejects with an Error whose message is fit to show. */
export interface PracticePerson {
  board(): Promise<PracticeBoard>;
  want(wantId: string): Promise<PracticeWant>;
  /** Resolves to the want as it stands after the action. */
  act(action: PersonAction): Promise<PracticeWant>;
  actAsOwner(action: OwnerAction): Promise<PracticeAgent>;
  readFile(wantId: string, fileId: string): Promise<PersonFile>;
  /** Calls back after changes, which may be batched. Returns the way to stop. */
  subscribe(listener: () => void): () => void;
}

/** The verdicts on the last hand-in that was checked, in this round or an earlier one. */
export function lastChecks({ earlierDeals, deal }: PracticeWant): PracticeCheck[] | undefined {
  return [...earlierDeals, ...(deal ? [deal] : [])]
    .flatMap(({ steps }) => steps)
    .flatMap(({ handIns }) => handIns)
    .findLast(({ checks }) => checks)?.checks;
}
