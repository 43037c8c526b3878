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
  'A rehearsal measures whether an agent can work the bench, not whether a person would be pleased: the scripted person approves without judging the work.';

export const DEFAULT_REHEARSAL_WANTS = 3;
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

export interface RehearsedAgent {
  id: string;
  name: string;
  model: string;
  /** One for each want, in order. */
  outcomes: RehearsedOutcome[];
  deals_completed: number;
  /** Times that the bench turned something down. */
  refusals: number;
  /** Times that the model was asked again to mend a proposal, a plan or a hand-in. */
  fix_rounds: number;
  model_calls: number;
  tool_calls: number;
  cost_usd: number | null;
  estimated: boolean;
  duration_ms: number;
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
