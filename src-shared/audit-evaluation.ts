import {
  formatCount,
  formatDuration,
  formatPercent,
  formatUsd,
  oneLine,
  plural,
} from './format.ts';
import { EXERCISE_NAMES, type ExerciseName } from './practice.ts';

export interface ToolFigures {
  tool: string;
  calls: number;
  failures: number;
  failure_rate: number;
  total_ms: number;
  /** Null when no call was timed, as imported ones are not. */
  mean_ms: number | null;
  slowest_ms: number | null;
}

export interface ModelFigures {
  model: string;
  calls: number;
  input_tokens: number;
  output_tokens: number;
  /** The share of input tokens that were read from the cache. */
  cache_share: number;
  /** Null when no call has a known price. */
  cost_usd: number | null;
  unpriced_calls: number;
  /** True when some of the cost is a subscription's estimate, which is not billed. */
  estimated: boolean;
  mean_latency_ms: number | null;
  slowest_ms: number | null;
}

export interface Evaluation {
  tools: ToolFigures[];
  models: ModelFigures[];
}

export const REHEARSAL_MEASURES =
  'A rehearsal measures whether an agent can work the bench and whether its work passes fixed checks, not whether a person would be pleased. A want with no checks is approved unread.';

/** A number of the plain wants, from the first on, or exercises by name. */
export type RehearsalWants = number | ExerciseName[];

export const DEFAULT_REHEARSAL_WANTS: RehearsalWants = [...EXERCISE_NAMES];
export const MOST_REHEARSAL_WANTS = 12;

export interface RehearsalEstimate {
  wants: string[];
  agents: {
    id: string;
    name: string;
    model: string;
    calls: number;
    /** Null when the model's price is unknown. */
    usd: number | null;
    /** One sentence on what the figure rests on. */
    basis: string;
  }[];
}

export type RehearsedOutcome = 'delivered' | 'passed' | 'failed' | 'stuck' | 'not_reached';

/** As the last hand-in was judged. Where none was, no check has passed. */
export interface RehearsedChecks {
  passed: number;
  total: number;
  /** The names of those that were run and failed. */
  failed: string[];
}

export interface RehearsedAgent {
  id: string;
  name: string;
  model: string;
  /** One for each want, in order. */
  outcomes: RehearsedOutcome[];
  /** One for each want, in order. A plain want has a total of 0. */
  checks: RehearsedChecks[];
  deals_completed: number;
  checks_passed: number;
  checks_total: number;
  /** Times that the bench turned something down. */
  refusals: number;
  /** Times that the model was asked again to mend a proposal, a plan or a hand-in. */
  fix_rounds: number;
  model_calls: number;
  tool_calls: number;
  cost_usd: number | null;
  estimated: boolean;
  duration_ms: number;
  /** Calls that the model's vendor failed, and what the last one said. */
  model_errors: number;
  last_model_error: string | null;
  /** Why it did not get through every want. */
  stopped: string | null;
}

export interface Rehearsal {
  measures: string;
  wants: string[];
  agents: RehearsedAgent[];
}

export interface RehearsalProgress {
  done: number;
  total: number;
  label: string;
}

const OUTCOME_WORDS: Record<RehearsedOutcome, string> = {
  delivered: 'Delivered',
  passed: 'Passed on it',
  failed: 'Failed',
  stuck: 'Got stuck',
  not_reached: 'Not reached',
};

export function outcomeWords({ outcomes, checks }: RehearsedAgent, want: number): string {
  const { passed = 0, total = 0 } = checks[want] ?? {};
  const words = OUTCOME_WORDS[outcomes[want] ?? 'not_reached'];
  return total > 0 ? `${words}, ${passed} of ${total} checks` : words;
}

/** A table's columns, as the window and the terminal both show them. */
export type Columns<Row> = [heading: string, cell: (row: Row) => string][];

const columns = <Row>(...list: Columns<Row>): Columns<Row> => list;

function costWords(usd: number | null, estimated: boolean): string {
  return usd === null ? 'Unknown' : `${estimated ? '≈ ' : ''}${formatUsd(usd)}`;
}

const timeWords = (ms: number | null): string => (ms === null ? 'Not timed' : formatDuration(ms));

export const TOOL_COLUMNS = columns<ToolFigures>(
  ['Tool', ({ tool }) => oneLine(tool, 60)],
  ['Calls', ({ calls }) => formatCount(calls)],
  ['Failure rate', (row) => formatPercent(row.failure_rate)],
  ['Mean time', (row) => timeWords(row.mean_ms)],
  ['Slowest', (row) => timeWords(row.slowest_ms)],
  ['Total time', (row) => formatDuration(row.total_ms)],
);

export const MODEL_COLUMNS = columns<ModelFigures>(
  ['Model', ({ model }) => oneLine(model, 60)],
  ['Calls', ({ calls }) => formatCount(calls)],
  ['Tokens in', (row) => formatCount(row.input_tokens)],
  ['Cached', (row) => formatPercent(row.cache_share)],
  ['Tokens out', (row) => formatCount(row.output_tokens)],
  ['Cost', (row) => costWords(row.cost_usd, row.estimated)],
  ['Mean latency', (row) => timeWords(row.mean_latency_ms)],
);

export const REHEARSAL_FIGURES = columns<RehearsedAgent>(
  ['Model', ({ model }) => oneLine(model, 40)],
  ['Deals completed', (agent) => `${agent.deals_completed} of ${agent.outcomes.length}`],
  [
    'Checks passed',
    (agent) =>
      agent.checks_total > 0 ? `${agent.checks_passed} of ${agent.checks_total}` : 'No checks',
  ],
  ['Refusals by the bench', ({ refusals }) => formatCount(refusals)],
  ['Fix rounds', (agent) => formatCount(agent.fix_rounds)],
  ['Model calls', (agent) => formatCount(agent.model_calls)],
  ['Tool calls', (agent) => formatCount(agent.tool_calls)],
  ['Cost', (agent) => costWords(agent.cost_usd, agent.estimated)],
  ['Time', (agent) => formatDuration(agent.duration_ms)],
);

/** What went wrong around an agent's figures. */
export function warningsAbout({
  name,
  stopped,
  model_errors: errors,
  last_model_error: last,
}: RehearsedAgent): string[] {
  return [
    ...(stopped ? [`${name} stopped early. ${stopped}`] : []),
    ...(errors > 0
      ? [`${plural(errors, 'call')} to ${name}’s model failed. The last said: ${last}`]
      : []),
  ];
}
