// One scripted reply, as each vendor's API would send it.
import type { JsonObject } from '../../../src-shared/json.ts';
import { SMALL_PNG } from '../small-picture.ts';
import type { RawTurn, SeenRequest, Turn } from './turn.ts';

type Reply = Exclude<Turn, RawTurn | string>;
type Answer = { json: unknown } | { events: JsonObject[] };

let lastId = 0;
const newId = (prefix: string) => `${prefix}_${++lastId}`;
const asArguments = (args: unknown) => (typeof args === 'string' ? args : JSON.stringify(args));

/** A request without native tools comes from a command rail, which wants the envelope. */
function spoken(reply: Reply, native: boolean) {
  const calls = (reply.toolCalls ?? []).map(({ name, arguments: args = {}, malformed }) => ({
    name: native ? name.replaceAll('.', '__') : name,
    arguments: malformed ?? args,
  }));
  const text = reply.text ?? '';
  if (native || calls.length === 0) return { text, calls };
  return { text: JSON.stringify({ text, tool_calls: calls }), calls: [] };
}

function stopReason(reply: Reply, calls: unknown[], words: [string, string, string, string]) {
  const [refused, cutOff, called, ended] = words;
  if (reply.refused) return refused;
  return reply.cutOff ? cutOff : calls.length > 0 ? called : ended;
}

export function anthropicMessage(model: string, content: JsonObject[], stop_reason: string) {
  const usage = {
    input_tokens: 100,
    cache_read_input_tokens: 20,
    cache_creation_input_tokens: 10,
    output_tokens: 7,
  };
  return {
    id: newId('msg'),
    type: 'message',
    role: 'assistant',
    model,
    content,
    stop_reason,
    usage,
  };
}

export function anthropicEvents(message: ReturnType<typeof anthropicMessage>): JsonObject[] {
  const { content, stop_reason, usage } = message;
  const blockEvents = (block: JsonObject, index: number) => {
    const [start, delta] =
      block.type === 'text'
        ? [{ text: '' }, { type: 'text_delta', text: block.text }]
        : 'input' in block
          ? [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }]
          : [];
    return [
      { type: 'content_block_start', index, content_block: { ...block, ...start } },
      ...(delta ? [{ type: 'content_block_delta', index, delta }] : []),
      { type: 'content_block_stop', index },
    ];
  };
  return [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
    ...content.flatMap(blockEvents),
    { type: 'message_delta', delta: { stop_reason }, usage },
    { type: 'message_stop' },
  ];
}

function messages(reply: Reply, { body }: SeenRequest): Answer {
  const { text, calls } = spoken(reply, body.tools?.length > 0);
  const message = anthropicMessage(
    body.model,
    [
      ...(reply.thinking
        ? [{ type: 'thinking', thinking: reply.thinking, signature: 'c2ln' }]
        : []),
      ...(text ? [{ type: 'text', text }] : []),
      ...calls.map(({ name, arguments: input }) => ({
        type: 'tool_use',
        id: newId('toolu'),
        name,
        input,
      })),
    ],
    stopReason(reply, calls, ['refusal', 'max_tokens', 'tool_use', 'end_turn']),
  );
  return body.stream ? { events: anthropicEvents(message) } : { json: message };
}

function chatCompletions(reply: Reply, { body }: SeenRequest): Answer {
  const { text, calls } = spoken(reply, true);
  const tool_calls = calls.map(({ name, arguments: args }) => ({
    id: newId('call'),
    type: 'function',
    function: { name, arguments: asArguments(args) },
  }));
  const message = {
    role: 'assistant',
    content: text || null,
    reasoning_content: reply.thinking,
    ...(calls.length > 0 && { tool_calls }),
  };
  const finish_reason = stopReason(reply, calls, [
    'content_filter',
    'length',
    'tool_calls',
    'stop',
  ]);
  const usage = {
    prompt_tokens: reply.usage?.input_tokens ?? 130,
    prompt_tokens_details: { cached_tokens: 20, cache_write_tokens: 10 },
    completion_tokens: 7,
  };
  const choices = [{ index: 0, message, finish_reason }];
  return {
    json: { id: newId('chatcmpl'), object: 'chat.completion', model: body.model, choices, usage },
  };
}

function responses(reply: Reply, { body }: SeenRequest): Answer {
  const { text, calls } = spoken(reply, !body.stream);
  const content = [{ type: 'output_text', text, annotations: [] }];
  const item = { id: newId('msg'), type: 'message', role: 'assistant', content };
  const usage = {
    input_tokens: 130,
    input_tokens_details: { cached_tokens: 20, cache_write_tokens: 10 },
    output_tokens: 7,
    total_tokens: 137,
  };
  const id = newId('resp');
  const reason = stopReason(reply, [], ['content_filter', 'max_output_tokens', '', '']);
  const incomplete_details = reason ? { reason } : null;
  if (!body.stream) {
    const called = calls.map(({ name, arguments: args }) => ({
      type: 'function_call',
      id: newId('fc'),
      call_id: newId('call'),
      name,
      arguments: asArguments(args),
    }));
    const thought = reply.thinking
      ? [{ type: 'reasoning', id: newId('rs'), summary: [], encrypted_content: reply.thinking }]
      : [];
    return {
      json: {
        id,
        object: 'response',
        output: [...thought, item, ...called],
        incomplete_details,
        usage,
      },
    };
  }
  return {
    events: [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item },
      {
        type: reason ? 'response.incomplete' : 'response.completed',
        response: { id, usage, incomplete_details },
      },
    ],
  };
}

function converse(reply: Reply): Answer {
  const { text, calls } = spoken(reply, true);
  const content = [
    ...(reply.thinking
      ? [{ reasoningContent: { reasoningText: { text: reply.thinking, signature: 'c2ln' } } }]
      : []),
    ...(text ? [{ text }] : []),
    ...calls.map(({ name, arguments: input }) => ({
      toolUse: { toolUseId: newId('tooluse'), name, input },
    })),
  ];
  return {
    json: {
      output: { message: { role: 'assistant', content } },
      stopReason: stopReason(reply, calls, [
        'content_filtered',
        'max_tokens',
        'tool_use',
        'end_turn',
      ]),
      usage: {
        inputTokens: 100,
        cacheReadInputTokens: 20,
        cacheWriteInputTokens: 10,
        outputTokens: 7,
      },
    },
  };
}

function images(): Answer {
  const usage = { input_tokens: 10, output_tokens: 1000, total_tokens: 1010 };
  return { json: { created: 1, data: [{ b64_json: SMALL_PNG.toString('base64') }], usage } };
}

export const DIALECTS: [path: RegExp, render: (reply: Reply, request: SeenRequest) => Answer][] = [
  [/\/v1\/messages$/, messages],
  [/\/chat\/completions$/, chatCompletions],
  [/\/responses$/, responses],
  [/\/images\/generations$/, images],
  [/^\/model\/.+\/converse$/, converse],
  [/^\/prompt$/, (reply) => ({ json: spoken(reply, false).text })],
];
