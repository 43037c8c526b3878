// What the three vendor APIs have in common in how they take tools and history.
import { createHash, randomBytes } from 'node:crypto';
import { isObject, type JsonObject, object } from '../../../src-shared/json.ts';
import type {
  Block,
  Message,
  ModelRequest,
  ToolCall,
  ToolDefinition,
} from '../../../src-shared/model.ts';
import { asOneObject } from './object-schema.ts';
import { withValidThinking } from './thinking.ts';

/** Thinking counts against the cap, so a small one leaves no room for the reply. */
export const DEFAULT_MAX_TOKENS = 16_000;

/** The rail's cap on a reply, or the request's if that is lower. */
export function outputCap(ofRail = DEFAULT_MAX_TOKENS, ofRequest = Infinity): number {
  return Math.min(ofRail, ofRequest);
}

const LONGEST_NAME = 64;
const SHORTEST_CACHED_CHARACTERS = 4000;

/** The vendors allow only `[A-Za-z0-9_-]{1,64}`, which an MCP server's names need not fit. */
export function wireName(name: string): string {
  const plain = name.replaceAll('.', '__');
  if (/^[\w-]+$/.test(plain) && plain.length <= LONGEST_NAME) return plain;
  const suffix = createHash('sha256').update(name).digest('hex').slice(0, 8);
  return `${plain.replace(/[^\w-]/g, '_').slice(0, LONGEST_NAME - 9)}_${suffix}`;
}

/** Anthropic refuses a whole request over one argument whose name is outside this. */
function wireKey(key: string): string {
  return /^[\w.-]{1,64}$/.test(key) ? key : wireName(key);
}

function renamed(values: JsonObject, rename: (key: string) => string): JsonObject {
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [rename(key), value]));
}

function withOwnKeys(args: JsonObject, tool: ToolDefinition | undefined): JsonObject {
  const keys = tool ? Object.keys(object(asOneObject(tool.input_schema).properties)) : [];
  return renamed(args, (sent) => keys.find((key) => wireKey(key) === sent) ?? sent);
}

function wireSchema({ input_schema }: ToolDefinition): JsonObject & { type: 'object' } {
  const schema = asOneObject(input_schema);
  const { properties, required } = schema;
  return {
    ...schema,
    ...(isObject(properties) && { properties: renamed(properties, wireKey) }),
    ...(Array.isArray(required) && { required: required.map(String).map(wireKey) }),
  };
}

/** Arguments that are no object are reported to the model, and never fail the run. */
export function readToolCall(
  { tools }: ModelRequest,
  id: string | undefined,
  wire: string | undefined,
  args: unknown,
): ToolCall {
  const offered = tools.find(({ name }) => wireName(name) === wire);
  return {
    id: id || `call_${randomBytes(12).toString('hex')}`,
    name: offered?.name ?? (wire || 'unnamed').replaceAll('__', '.'),
    ...(isObject(args)
      ? { arguments: withOwnKeys(args, offered) }
      : { arguments: {}, malformed: 'The arguments were not a valid JSON object.' }),
  };
}

export function wireTool(tool: ToolDefinition): {
  name: string;
  description: string;
  schema: JsonObject & { type: 'object' };
} {
  return {
    name: wireName(tool.name),
    description: `${tool.name} v${tool.version}: ${tool.description}`,
    schema: wireSchema(tool),
  };
}

/**
 * The history as every vendor accepts it: no empty turns, roles alternating, results first, and
 * only the thinking that is valid for `key`.
 */
export function tidyHistory({ messages, tools }: ModelRequest, key?: string): Message[] {
  // Tool blocks are refused in a request that offers no tools.
  const sendable = (block: Block): Block =>
    block.type === 'text' || tools.length > 0
      ? block
      : { type: 'text', text: JSON.stringify({ ...block, pictures: undefined }) };
  const tidy: Message[] = [];
  for (const { role, content, thinking } of withValidThinking(messages, key)) {
    const blocks = content.filter((block) => block.type !== 'text' || block.text.trim());
    const last = tidy.at(-1);
    if (last?.role === role) last.content.push(...blocks.map(sendable));
    else if (blocks.length > 0) tidy.push({ role, content: blocks.map(sendable), thinking });
  }
  const rank = (block: Block): number => (block.type === 'tool_result' ? 0 : 1);
  for (const { content } of tidy) content.sort((a, b) => rank(a) - rank(b));
  return tidy;
}

export function worthCachingSystem({ system, tools }: ModelRequest): boolean {
  return system.length + JSON.stringify(tools).length >= SHORTEST_CACHED_CHARACTERS;
}

/**
 * The messages to mark for the cache: the last, since the next request repeats all of this one, and
 * the one that ended the request before, which a vendor finds unmarked only a few blocks back.
 * A first request that may well be the only one is not worth the price of a cache write.
 */
export function cachedMessages(history: readonly Message[], { expects }: ModelRequest): number[] {
  if (history.length === 1 && expects !== 'tool-call') return [];
  if (JSON.stringify(history).length < SHORTEST_CACHED_CHARACTERS) return [];
  return [history.length - 3, history.length - 1];
}
