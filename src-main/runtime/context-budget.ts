import type { JsonObject } from '../../src-shared/json.ts';
import type { Wake } from './wake.ts';

export const CHARACTERS_PER_TOKEN = 4;

const BASE_WINDOW = 131_072;
const BASE_BUDGET = 90_000;

export function contextWindowOf(model: string): number {
  if (model.includes('[1m]')) return 1_000_000;
  if (/(^|[./])claude-/.test(model)) return 200_000;
  if (/(^|\/)gemini-[23]/.test(model)) return 1_048_576;
  return BASE_WINDOW;
}

export function defaultContextBudget(windowTokens: number): number {
  return Math.max(BASE_BUDGET, Math.floor((BASE_BUDGET * windowTokens) / BASE_WINDOW));
}

function estimateNextPrompt(wake: Wake): number {
  const reported = wake.lastReply?.usage.input_tokens ?? 0;
  // A rail that reports no tokens is measured on the whole conversation, not on its latest growth.
  const unmeasured = wake.transcript.characters - (reported > 0 ? wake.charactersAtLastCall : 0);
  return reported + Math.ceil(unmeasured / CHARACTERS_PER_TOKEN);
}

/** The report, when the next prompt would be larger than the budget. A budget of 0 is off. */
export function overBudget(wake: Wake, budget: number): JsonObject | undefined {
  const estimate = estimateNextPrompt(wake);
  if (budget === 0 || estimate <= budget) return undefined;
  return {
    reason: 'Context budget exceeded',
    error: 'context_budget_exceeded',
    budget_input_tokens: budget,
    last_call_input_tokens: wake.lastReply?.usage.input_tokens ?? 0,
    estimated_next_input_tokens: estimate,
    cumulative_input_tokens: wake.usage.input_tokens,
    cumulative_output_tokens: wake.usage.output_tokens,
    model_calls: wake.iterations,
    message: `The next prompt would be about ${estimate} tokens, and the budget is ${budget}. Raise runtime.context_budget_tokens to allow more.`,
    last_tool: wake.lastTool,
  };
}
