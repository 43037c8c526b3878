// The harness's messages to and from Chat Completions.
import type OpenAI from 'openai';
import { isObject, type JsonObject, parseJson } from '../../../src-shared/json.ts';
import type { Message, ModelRequest, ToolCall, ToolDefinition } from '../../../src-shared/model.ts';
import {
  cachedMessages,
  readToolCall,
  tidyHistory,
  wireName,
  wireTool,
  worthCachingSystem,
} from '../api/conversation.ts';
import { dataUrl, type PictureBytes } from '../pictures.ts';
import { BETWEEN_RESULTS_AND_TEXT, pictureFrom } from '../prompts/history.ts';

export type ChatPrompt = Pick<
  OpenAI.ChatCompletionCreateParams,
  'messages' | 'tools' | 'tool_choice'
>;

/** What a server wants on a turn whose own thinking is gone, as after a fold. */
export interface ThinkingStandIn {
  /** The words of its refusal. */
  askedBy: RegExp;
  onMessage?: JsonObject;
  onCall?: JsonObject;
}

export const THINKING_STAND_INS: readonly ThinkingStandIn[] = [
  // DeepSeek and Kimi.
  { askedBy: /reasoning_content/, onMessage: { reasoning_content: ' ' } },
  // Gemini, whose documentation gives this value for a call that it did not sign.
  {
    askedBy: /thought_signature/,
    onCall: {
      extra_content: { google: { thought_signature: 'skip_thought_signature_validator' } },
    },
  },
];

/** What one server is known to want. */
export interface Dialect {
  /** OpenAI caches by itself, while OpenRouter passes a mark on to the makers that need one. */
  takesCacheMark: boolean;
  standIn: ThinkingStandIn | undefined;
  /** Undefined for a server that refuses its own thinking back. */
  thinkingKey: string | undefined;
  /** Mistral wants a turn of the model's between tool results and a user's message. */
  separatesResults: boolean;
}

const CACHE_MARK = { cache_control: { type: 'ephemeral' } };

interface ChatThinking {
  onMessage: JsonObject;
  /** By the call's position. */
  onCalls: JsonObject[];
}

function fields(holder: object, ...names: string[]): JsonObject {
  return Object.fromEntries(
    Object.entries(holder).filter(([name, value]) => names.includes(name) && value),
  );
}

/** The fields in which compatible servers give their reasoning, and want it back. */
export function thinkingItemsOf(message: OpenAI.ChatCompletionMessage): ChatThinking[] {
  const onMessage = fields(message, 'reasoning_content', 'reasoning_details');
  const onCalls = (message.tool_calls ?? []).map((call) => fields(call, 'extra_content'));
  const isEmpty = [onMessage, ...onCalls].every((each) => Object.keys(each).length === 0);
  return isEmpty ? [] : [{ onMessage, onCalls }];
}

function textIn({ content }: Message): string {
  return content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n\n');
}

function fromAssistant(message: Message, { standIn }: Dialect): OpenAI.ChatCompletionMessageParam {
  const [own] = (message.thinking?.items ?? []) as ChatThinking[];
  const calls = message.content
    .filter((block) => block.type === 'tool_call')
    .map((call, position) => ({
      id: call.id,
      type: 'function' as const,
      function: { name: wireName(call.name), arguments: JSON.stringify(call.arguments) },
      ...standIn?.onCall,
      ...own?.onCalls[position],
    }));
  return {
    role: 'assistant',
    content: textIn(message) || null,
    ...standIn?.onMessage,
    ...own?.onMessage,
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}

/** A tool's message holds only text, so its pictures follow in one of the user's. */
function fromUser(
  message: Message,
  { separatesResults }: Dialect,
  bytesOf: PictureBytes,
): OpenAI.ChatCompletionMessageParam[] {
  const results = message.content.filter((block) => block.type === 'tool_result');
  const sent: OpenAI.ChatCompletionMessageParam[] = results.map(({ call_id, output }) => ({
    role: 'tool',
    tool_call_id: call_id,
    content: JSON.stringify(output),
  }));
  const parts = results.flatMap(({ name, call_id, pictures = [] }) =>
    pictures.flatMap((picture): OpenAI.ChatCompletionContentPart[] => [
      { type: 'text', text: pictureFrom(name, call_id) },
      { type: 'image_url', image_url: { url: dataUrl(picture, bytesOf) } },
    ]),
  );
  const text = textIn(message);
  if (!text && parts.length === 0) return sent;
  if (separatesResults && sent.length > 0)
    sent.push({ role: 'assistant', content: BETWEEN_RESULTS_AND_TEXT });
  if (parts.length === 0) return [...sent, { role: 'user', content: text }];
  if (text) parts.push({ type: 'text', text });
  return [...sent, { role: 'user', content: parts }];
}

function markLast(sent: OpenAI.ChatCompletionMessageParam[]): OpenAI.ChatCompletionMessageParam[] {
  const last = sent.at(-1);
  if (typeof last?.content !== 'string') return sent;
  const content = [{ type: 'text', text: last.content, ...CACHE_MARK }];
  return sent.with(-1, { ...last, content } as OpenAI.ChatCompletionMessageParam);
}

export function functionOf(tool: ToolDefinition): {
  name: string;
  description: string;
  parameters: JsonObject;
} {
  const { name, description, schema } = wireTool(tool);
  return { name, description, parameters: { properties: {}, ...schema } };
}

export function toChatPrompt(
  request: ModelRequest,
  dialect: Dialect,
  bytesOf: PictureBytes,
): ChatPrompt {
  const { takesCacheMark } = dialect;
  const marked = { type: 'text' as const, text: request.system, ...CACHE_MARK };
  const system = takesCacheMark && worthCachingSystem(request) ? [marked] : request.system;
  const history = tidyHistory(request, dialect.thinkingKey);
  const cached = takesCacheMark ? cachedMessages(history, request) : [];
  const turns = history.flatMap((message, index) => {
    if (message.role === 'assistant') return fromAssistant(message, dialect);
    const sent = fromUser(message, dialect, bytesOf);
    return cached.includes(index) ? markLast(sent) : sent;
  });
  const tools = request.tools.map((tool) => ({
    type: 'function' as const,
    function: functionOf(tool),
  }));
  return {
    messages: [{ role: 'system', content: system }, ...turns],
    ...(tools.length > 0 && { tools, tool_choice: 'auto' }),
  };
}

/** Compatible servers also send an object, or nothing for a tool without arguments. */
export function parseArguments(sent: unknown): unknown {
  return typeof sent === 'string' ? parseJson(sent.trim() || '{}') : (sent ?? {});
}

export function toolCallsOf(
  message: OpenAI.ChatCompletionMessage,
  request: ModelRequest,
): ToolCall[] {
  return (message.tool_calls ?? [])
    .filter((call) => 'function' in call)
    .map(({ id, function: called }) =>
      readToolCall(request, id, called.name, parseArguments(called.arguments)),
    );
}

/** Without the reasoning, which compatible servers put in parts of its own or between tags. */
export function textOf(message: OpenAI.ChatCompletionMessage): string {
  const content: unknown = message.content ?? '';
  const text = Array.isArray(content)
    ? content.map((part) => (isObject(part) && part.type === 'text' ? part.text : '')).join('')
    : String(content);
  return text.replace(/^\s*<think>[\s\S]*?(<\/think>\s*|$)/, '');
}
