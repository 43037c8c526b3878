import type { JsonObject } from './json.ts';

// These shapes are on the wire of the `external` rail and in the journal, hence the snake case.

export interface TextBlock {
  type: 'text';
  text: string;
}

export interface ToolCall {
  id: string;
  name: string;
  arguments: JsonObject;
  /** Set by a rail when the model's arguments could not be read; the model is told this. */
  malformed?: string;
}

export interface ToolCallBlock extends ToolCall {
  type: 'tool_call';
}

/** A picture that a tool shows to the model, already within every vendor's limits. */
export interface Picture {
  /** The journal keeps its bytes under this hash. */
  sha256: string;
  media_type: 'image/png' | 'image/jpeg';
  width: number;
  height: number;
  /** The full path of a file that shows it, for a program that opens pictures itself. */
  file: string;
}

export interface ToolResultBlock {
  type: 'tool_result';
  call_id: string;
  name: string;
  output: JsonObject;
  is_error: boolean;
  pictures?: Picture[];
}

export type Block = TextBlock | ToolCallBlock | ToolResultBlock;

/** A model's reasoning in its vendor's own form, which only the rail that got it can read. */
export interface Thinking {
  /** Names the model and the instructions that it is valid for. */
  key: string;
  items: unknown[];
}

export interface Message {
  role: 'user' | 'assistant';
  content: Block[];
  /** Kept for the wake, and never in the journal. */
  thinking?: Thinking;
}

export interface ToolDefinition {
  name: string;
  version: string;
  description: string;
  input_schema: JsonObject;
}

export interface ModelRequest {
  system: string;
  messages: readonly Message[];
  tools: readonly ToolDefinition[];
  /** What ends the run: a tool call, a bare JSON object (even with tools on offer), or prose. */
  expects: 'tool-call' | 'object' | 'text';
  /** Lowers the rail's own cap on this reply, where it sets one. */
  maxOutputTokens?: number;
  /** Joins the environment of the `external` rail's program. No model sees it. */
  variables?: Record<string, string>;
  /** By `Picture.sha256`, the file that holds the bytes to send. No model sees it. */
  pictureFiles?: Record<string, string>;
}

export interface Usage {
  /** The whole prompt, its cached share included. */
  input_tokens: number;
  cached_input_tokens: number;
  cache_write_tokens: number;
  output_tokens: number;
}

export interface Cost {
  /** Null when the price is unknown. Zero means free. */
  usd: number | null;
  basis: 'metered' | 'subscription_estimate';
}

export const NO_USAGE: Usage = {
  input_tokens: 0,
  cached_input_tokens: 0,
  cache_write_tokens: 0,
  output_tokens: 0,
};

export const UNKNOWN_COST: Cost = { usd: null, basis: 'metered' };

export interface SpendTotal {
  calls: number;
  /** Calls with no known price: they add tokens but no dollars. */
  unpricedCalls: number;
  usd: number;
  /** True when some of `usd` is a subscription's estimate, which is not billed. */
  estimated: boolean;
  inputTokens: number;
  cachedInputTokens: number;
  outputTokens: number;
  /** The part of `usd` that a subscription covers. Absent when there is none, as are the next two. */
  subscriptionUsd?: number;
  /** The parts that were worked out from prompts, for calls of which the vendor said nothing. */
  guessedUsd?: number;
  guessedTokens?: number;
}

export const NO_SPEND: SpendTotal = {
  calls: 0,
  unpricedCalls: 0,
  usd: 0,
  estimated: false,
  inputTokens: 0,
  cachedInputTokens: 0,
  outputTokens: 0,
};

export function tokensOf({ inputTokens, outputTokens }: SpendTotal): number {
  return inputTokens + outputTokens;
}

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    input_tokens: a.input_tokens + b.input_tokens,
    cached_input_tokens: a.cached_input_tokens + b.cached_input_tokens,
    cache_write_tokens: a.cache_write_tokens + b.cache_write_tokens,
    output_tokens: a.output_tokens + b.output_tokens,
  };
}

export function addSpend(a: SpendTotal, b: SpendTotal): SpendTotal {
  const sum: SpendTotal = {
    calls: a.calls + b.calls,
    unpricedCalls: a.unpricedCalls + b.unpricedCalls,
    usd: a.usd + b.usd,
    estimated: a.estimated || b.estimated,
    inputTokens: a.inputTokens + b.inputTokens,
    cachedInputTokens: a.cachedInputTokens + b.cachedInputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
  };
  for (const part of ['subscriptionUsd', 'guessedUsd', 'guessedTokens'] as const) {
    const amount = (a[part] ?? 0) + (b[part] ?? 0);
    if (amount > 0) sum[part] = amount;
  }
  return sum;
}
