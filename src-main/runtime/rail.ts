import type { Cost, ModelRequest, ToolCall, Usage } from '../../src-shared/model.ts';

export interface ModelReply {
  text: string;
  toolCalls: ToolCall[];
  /** The provider's own word. */
  stopReason: string;
  /** True when the output cap ended the reply. */
  cutOff?: boolean;
  usage: Usage;
  cost: Cost;
  /** The model that answered, when the rail learns it only from the reply. */
  model?: string;
}

export interface SearchResult {
  title: string;
  url: string;
  snippet?: string;
  /** True when the link comes from the model's words rather than from a search engine. */
  unverified?: boolean;
}

export interface SearchReply extends ModelReply {
  results: SearchResult[];
}

export interface RailStatus {
  installed: boolean;
  /** Null when only a paid call could tell. */
  signedIn: boolean | null;
  version?: string;
  /** What was found, and how to get what is missing. */
  detail: string;
}

/**
 * One way to reach a model. A rail never retries and never runs a tool. It throws a `Failure` of
 * the right kind; anything else that it throws counts as the attempt's fault.
 */
export interface Rail {
  readonly name: string;
  readonly model: string;
  /** True for a script, whose events are marked so. */
  readonly scripted?: boolean;
  invoke(request: ModelRequest, signal: AbortSignal): Promise<ModelReply>;
  status?(signal?: AbortSignal): Promise<RailStatus>;
  listModels?(signal?: AbortSignal): Promise<string[]>;
  /** One call to the vendor's own web search, with nothing else switched on. */
  search?(query: string, limit: number, signal: AbortSignal): Promise<SearchReply>;
}
