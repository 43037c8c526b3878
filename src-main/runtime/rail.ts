import type { Cost, ModelRequest, Thinking, ToolCall, Usage } from '../../src-shared/model.ts';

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
  /** Comes back on this reply's message, until the next fold. */
  thinking?: Thinking;
  /** The size of the prompt, when `usage` adds up several calls. */
  promptTokens?: number;
  /** Worked out from the text that was sent and got, when `usage` holds no tokens. */
  estimatedUsage?: Usage;
  /** What a second try threw, when the rail made one and this first reply stands. */
  failedRetry?: unknown;
}

/** Codes of an `attempt` Failure. `content` ends the run; after the others it sends less and asks again. */
export const REFUSED = {
  content: 'content_refused',
  pictures: 'pictures_refused',
  thinking: 'thinking_refused',
  length: 'prompt_too_long',
} as const;

export interface ImageReply extends ModelReply {
  /** Absent when the paid call made none; `text` then says why. */
  image?: Uint8Array;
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
  /**
   * True: it sends a result's `pictures` to the model. False: its model takes none, and is told so.
   * Undefined: results carry the pictures' paths, for a program that may open them itself.
   */
  readonly takesPictures?: boolean;
  /** The most tokens that the model takes in, if that is known. */
  contextWindow?(): number | undefined | Promise<number | undefined>;
  /** The most tools that one request may offer, if there is a limit. */
  readonly mostTools?: number;
  /** The most tokens that it lets one reply take, if it sets a limit. */
  readonly maxOutputTokens?: number;
  /** The list price of these tokens, for a call of which the vendor said nothing. */
  listCost?(usage: Usage): Promise<Cost>;
  invoke(request: ModelRequest, signal: AbortSignal): Promise<ModelReply>;
  status?(signal?: AbortSignal): Promise<RailStatus>;
  listModels?(signal?: AbortSignal): Promise<string[]>;
  /** One call to the vendor's own web search, with nothing else switched on. */
  search?(query: string, limit: number, signal: AbortSignal): Promise<SearchReply>;
  /** One call that makes a picture, with nothing else switched on. */
  generateImage?(prompt: string, signal: AbortSignal): Promise<ImageReply>;
  /** For a rail whose `generateImage` works only with some accounts. */
  canGenerateImage?(): Promise<boolean>;
}
