import type { LearningEvents } from './events/learning.ts';
import type { JsonObject } from './json.ts';
import type { SpendTotal } from './model.ts';

export const METRICS = [
  'outcome_correct',
  'task_completion',
  'tool_correctness',
  'argument_correctness',
] as const;
export type Metric = (typeof METRICS)[number];

/** From 0 to 1, and higher is better. A missing score never alerts. */
export type Scores = Partial<Record<Metric, number>>;

export const MOST_LIVE_RULES = 20;

export const DEMO_CANNOT_LEARN =
  'The demo brain is a script, so it neither writes rules nor reads them. Choose a real model to learn.';

export interface Fault {
  /** `refusal:<code>`, `sent_back`, `parked`, `failed` or `deal_failed`. */
  cause: string;
  /** A stranger's words, cleaned and capped. */
  message: string;
}

export interface Alert {
  condition: 'breach' | 'stall' | 'regression';
  metric: Metric;
  value: number;
  threshold: number;
}

/** One scored piece of work: a goal, or one try at a bid, a plan, a step, a reply or an item. */
export interface ScoredTask {
  /** The journal sequence of the event that closed it. */
  seq: number;
  time: string;
  /** Its deal, or else the task itself. */
  session: string;
  /** Tasks of one kind are comparable. */
  kind: string;
  title: string;
  runs: string[];
  work_key: string | null;
  want: string | null;
  round: number | null;
  scores: Scores;
  alerts: Alert[];
  faults: Fault[];
  /** The rules whose text a tool gave it before anything had gone wrong. */
  rules_read: string[];
  /** False for work from before learning was on. It counts in baselines and raises no notice. */
  had_rule_tools: boolean;
  /** True from a hand-in until the person's verdict on it. */
  awaits_verdict: boolean;
}

export type ResolutionKind =
  'candidate_added' | 'duplicate' | 'already_covered' | 'no_proposal' | 'unactionable';

/** Something went wrong in one task, and a repair run may look at it. */
export interface LearningNotice {
  id: string;
  created_at: string;
  severity: 'breach' | 'trend' | 'needs_human';
  summary: string;
  signatures: string[];
  /** The same for the same mistake in the same kind of work. */
  fingerprint: string;
  recommended_scope: string;
  task: ScoredTask;
  status: 'pending' | 'acknowledged';
  /** Its repair runs. The last may still be open. */
  repairs: string[];
  /** Epoch milliseconds before which no repair is tried. */
  retry_at?: number;
  resolution?: { kind: ResolutionKind; note: string; rule_id?: string; acked_at: string };
}

/** Only validation moves a rule to `active` or `retired`. */
export type RuleStatus = 'candidate' | 'active' | 'retired';

export interface Tally {
  runs: number;
  failed: number;
}

export interface Rule {
  id: string;
  created_at: string;
  rule: string;
  rationale: string;
  scope: string;
  applicability: 'global' | 'topical' | 'task';
  tags: string[];
  metric: Metric | null;
  /** The kind of work that it is tested on. */
  work_kind: string;
  source_notice_id: string;
  failure_signatures: string[];
  status: RuleStatus;
  /** By the owner. No agent can read it, and its trial stands still. */
  switched_off: boolean;
  /** All comparable work up to the rule's making. */
  baseline: Tally;
  /** The journal's head when the rule was made. */
  created_seq: number;
  /** The trial or re-test under way counts the tasks closed after this sequence. */
  trial_after: number;
  /** The latest verdict, and the readers that it rested on. */
  verdict?: { at: string; reason: string; readers: Tally };
}

export interface TrialProgress extends Tally {
  needed: number;
}

export interface RuleView extends Rule {
  /** Null once the rule is retired. */
  trial: TrialProgress | null;
  times_read: number;
}

export interface RuleDetail extends RuleView {
  notice: LearningNotice | null;
  /** The newest tasks that read it. */
  readers: ScoredTask[];
}

export interface LearningCost {
  repair: SpendTotal;
  /** The turns that task runs spent on nothing but looking up rules. */
  lookup: SpendTotal;
  regression: SpendTotal;
}

export interface LearningOverview {
  enabled: boolean;
  rules: RuleView[];
  pending_notices: number;
  /** Of the newest thousand scored tasks. */
  tasks: { scored: number; read_a_rule: number };
  cost: LearningCost & { total: SpendTotal };
}

export interface EvalCase {
  id: string;
  created_at: string;
  session: string;
  kind: 'failure' | 'win';
  work_kind: string;
  signatures: string[];
  baseline_scores: Scores;
  replay_input: { want: string; budget_cents: number | null; timeline_days: number | null };
}

export interface ReplayedCase {
  id: string;
  kind: EvalCase['kind'];
  work_kind: string;
  want: string;
  result: 'regressed' | 'improved' | 'unchanged' | 'skipped';
  /** The replay's scores less the stored ones. */
  deltas: Scores;
  reason?: string;
}

export interface RegressionReport {
  clean: boolean;
  cases: ReplayedCase[];
  spend: SpendTotal;
}

export type LearningEntry = LearningEvents['learning.entry'] & { seq: number; time: string };

export type RuleToolResult = ({ ok: true } & JsonObject) | { ok: false; error: string };

export interface RuleToolSpec {
  name: string;
  description: string;
  input_schema: {
    type: 'object';
    properties: Record<string, { type: 'string' | 'integer'; description: string }>;
    required: string[];
  };
}

/** The four read-only tools of a task agent, for any agent loop. */
export interface RuleToolset {
  specs(): RuleToolSpec[];
  /** Takes any name and any arguments, and never throws. */
  call(name: string, args?: unknown): RuleToolResult;
}

const WORK_NAMES: Record<string, string> = {
  bid: 'proposals',
  plan: 'plans',
  step: 'steps',
  reply: 'replies',
  goal: 'goals',
};

/** A kind of work in the plural: "proposals", "steps". */
export function workName(kind: string): string {
  return WORK_NAMES[kind] ?? `“${kind.replace('item:', '')}” items`;
}

export function standingOf({
  status,
  switched_off,
}: Rule): 'provisional' | 'active' | 'retired' | 'off' {
  if (status !== 'retired' && switched_off) return 'off';
  return status === 'candidate' ? 'provisional' : status;
}

/** Where a rule's evidence stands, for the owner. */
export function evidenceSentence({
  status,
  trial,
  baseline,
  verdict,
  work_kind,
}: RuleView): string {
  if (!trial) return verdict?.reason ?? '';
  const progress = `${trial.runs} of ${trial.needed} runs`;
  if (status === 'active') return `${verdict?.reason ?? ''} Re-test: ${progress}.`;
  const before = `Before the rule, ${baseline.failed} of ${baseline.runs} ${workName(work_kind)} went wrong.`;
  return trial.runs === 0
    ? `No run has tried it yet; its trial takes ${trial.needed}. ${before}`
    : `On trial: ${progress} so far, of which ${trial.failed} went wrong. ${before}`;
}
