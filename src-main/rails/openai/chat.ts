// The harness's messages to and from Chat Completions.
import type OpenAI from 'openai';
import { isObject, type JsonObject, parseJson } from '../../../src-shared/json.ts';
import type { Message, ModelRequest, ToolCall, ToolDefinition } from '../../../src-shared/model.ts';
import {
  readToolCall,
  tidyHistory,
  wireName,
  wireTool,
  worthCachingSystem,
} from '../api/conversation.ts';

export type ChatPrompt = Pick<
  OpenAI.ChatCompletionCreateParams,
  'messages' | 'tools' | 'tool_choice'
>;

/** What a server wants in place of the thinking that is left out of history. */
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

function toChatMessages(
  { role, content }: Message,
  standIn: ThinkingStandIn | undefined,
): OpenAI.ChatCompletionMessageParam[] {
  const text = content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n\n');
  if (role === 'assistant') {
    const calls = content
      .filter((block) => block.type === 'tool_call')
      .map((call) => ({
        id: call.id,
        type: 'function' as const,
        function: { name: wireName(call.name), arguments: JSON.stringify(call.arguments) },
        ...standIn?.onCall,
      }));
    const said = { role, content: text || null, ...standIn?.onMessage };
    return [{ ...said, ...(calls.length > 0 && { tool_calls: calls }) }];
  }
  const results = content
    .filter((block) => block.type === 'tool_result')
    .map((result) => ({
      role: 'tool' as const,
      tool_call_id: result.call_id,
      content: JSON.stringify(result.output),
    }));
  return text ? [...results, { role, content: text }] : results;
}

export function functionOf(tool: ToolDefinition): {
  name: string;
  description: string;
  parameters: JsonObject;
} {
  const { name, description, schema } = wireTool(tool);
  return { name, description, parameters: { properties: {}, ...schema } };
}

/** OpenAI caches by itself, while OpenRouter passes a mark on to the makers that need one. */
export function toChatPrompt(
  request: ModelRequest,
  takesCacheMark: boolean,
  standIn: ThinkingStandIn | undefined,
): ChatPrompt {
  const marked = {
    type: 'text' as const,
    text: request.system,
    cache_control: { type: 'ephemeral' },
  };
  const system = takesCacheMark && worthCachingSystem(request) ? [marked] : request.system;
  const tools = request.tools.map((tool) => ({
    type: 'function' as const,
    function: functionOf(tool),
  }));
  return {
    messages: [
      { role: 'system', content: system },
      ...tidyHistory(request).flatMap((message) => toChatMessages(message, standIn)),
    ],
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
  const content: unknown = message.content ?? message.refusal ?? '';
  const text = Array.isArray(content)
    ? content.map((part) => (isObject(part) && part.type === 'text' ? part.text : '')).join('')
    : String(content);
  return text.replace(/^\s*<think>[\s\S]*?(<\/think>\s*|$)/, '');
}
