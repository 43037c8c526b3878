import {
  BedrockRuntimeClient,
  type ContentBlock,
  ConverseCommand,
  type ConverseCommandInput,
  type ConverseCommandOutput,
  type ImageBlock,
  type Message as Turn,
  type ToolUseBlock,
} from '@aws-sdk/client-bedrock-runtime';
import type { JsonObject } from '../../../src-shared/json.ts';
import type {
  Block,
  Message,
  ModelRequest,
  Picture,
  Cost,
  Usage,
} from '../../../src-shared/model.ts';
import type { ModelReply, Rail } from '../../runtime/rail.ts';
import {
  cachedMessages,
  DEFAULT_MAX_TOKENS,
  outputCap,
  readToolCall,
  tidyHistory,
  wireName,
  wireTool,
  worthCachingSystem,
} from '../api/conversation.ts';
import { modelMissing, unusableReply } from '../api/failures.ts';
import { requireUsable, stoppedBy } from '../api/stop-reasons.ts';
import { interleave, placeThinking, thinkingKey, thinkingOf } from '../api/thinking.ts';
import { type PictureBytes, picturesIn, readPictures } from '../pictures.ts';
import { BETWEEN_RESULTS_AND_TEXT } from '../prompts/history.ts';
import type { RailContext } from '../rail-context.ts';
import { listedWindow, listPrice, usageAddingCache } from '../usage.ts';
import { awsStatus, callAws, VENDOR } from './aws.ts';

const CACHE_POINT = { cachePoint: { type: 'default' } } as const;
// Other makers' models take no cache point, and neither a status nor a picture in a tool result.
const CLAUDE_OR_NOVA = /anthropic\.|amazon\.nova/;
// Without a cap the others get their own maximum, while these get too little to think in.
const NEEDS_ROOM_TO_THINK = /anthropic\.claude-(?!3)/;

/** What a model is sent until it refuses it, which costs nothing. */
interface Tolerance {
  /** Setup files have long said `temperature: 0`, which thinking models refuse. */
  temperature: number | undefined;
  mixesBlocks: boolean;
}

const asDocument = (value: JsonObject): NonNullable<ToolUseBlock['input']> =>
  value as NonNullable<ToolUseBlock['input']>;

function toImage(picture: Picture, bytesOf: PictureBytes): { image: ImageBlock } {
  const format = picture.media_type === 'image/png' ? 'png' : 'jpeg';
  return { image: { format, source: { bytes: bytesOf(picture) } } };
}

function toBlock(block: Block, modelId: string, bytesOf: PictureBytes): ContentBlock {
  switch (block.type) {
    case 'text':
      return { text: block.text };
    case 'tool_call': {
      const input = asDocument(block.arguments);
      return { toolUse: { toolUseId: block.id, name: wireName(block.name), input } };
    }
    case 'tool_result': {
      const pictures = (CLAUDE_OR_NOVA.test(modelId) && block.pictures) || [];
      const content = [
        { json: asDocument(block.output) },
        ...pictures.map((picture) => toImage(picture, bytesOf)),
      ];
      const status = block.is_error && CLAUDE_OR_NOVA.test(modelId) ? 'error' : undefined;
      return { toolResult: { toolUseId: block.call_id, content, status } };
    }
  }
}

function kindOf(block: ContentBlock): 'thinking' | 'text' | 'call' | undefined {
  const { reasoningText, redactedContent } = block.reasoningContent ?? {};
  // The models that give unsigned reasoning do not ask for it back, and some refuse it.
  if (reasoningText?.signature || redactedContent) return 'thinking';
  if (block.text?.trim()) return 'text';
  return block.toolUse && 'call';
}

/** Redacted reasoning comes as bytes, and a wake is stored as JSON. */
function storable(block: ContentBlock): ContentBlock {
  const bytes = block.reasoningContent?.redactedContent;
  if (!bytes) return block;
  const redactedContent = Buffer.from(bytes).toString('base64') as unknown as Uint8Array;
  return { reasoningContent: { redactedContent } };
}

function sendable(block: ContentBlock): ContentBlock {
  const stored: unknown = block.reasoningContent?.redactedContent;
  if (typeof stored !== 'string') return block;
  return { reasoningContent: { redactedContent: Buffer.from(stored, 'base64') } };
}

function blocksOf(message: Message, modelId: string, bytesOf: PictureBytes): ContentBlock[] {
  const blocks = message.content.map((block) => toBlock(block, modelId, bytesOf));
  const beside = CLAUDE_OR_NOVA.test(modelId) ? [] : picturesIn([message]);
  return [
    ...interleave(message, blocks).map(sendable),
    ...beside.map((picture) => toImage(picture, bytesOf)),
  ];
}

/** Llama and Mistral refuse a turn that holds tool blocks and any others. */
function unmixed({ role, content = [] }: Turn): Turn[] {
  const tools = content.filter(({ toolUse, toolResult }) => toolUse ?? toolResult);
  const others = content.filter((block) => !tools.includes(block));
  if (others.length === 0 || tools.length === 0) return [{ role, content }];
  if (role === 'assistant') return [{ role, content: tools }];
  return [
    { role, content: tools },
    { role: 'assistant', content: [{ text: BETWEEN_RESULTS_AND_TEXT }] },
    { role, content: others },
  ];
}

function maxTokensOf(model: string, settings: RailContext['settings']): number | undefined {
  return settings.max_tokens ?? (NEEDS_ROOM_TO_THINK.test(model) ? DEFAULT_MAX_TOKENS : undefined);
}

function toInput(
  { settings }: RailContext,
  modelId: string,
  request: ModelRequest,
  { temperature, mixesBlocks }: Tolerance,
  bytesOf: PictureBytes,
): ConverseCommandInput {
  const history = tidyHistory(request, thinkingKey('bedrock', modelId, request));
  const cacheSystem = CLAUDE_OR_NOVA.test(modelId) && worthCachingSystem(request);
  const cached = modelId.includes('anthropic.') ? cachedMessages(history, request) : [];
  const turns = history.map((message, index) => ({
    role: message.role,
    content: [
      ...blocksOf(message, modelId, bytesOf),
      ...(cached.includes(index) ? [CACHE_POINT] : []),
    ],
  }));
  const tools = request.tools.map(wireTool).map(({ name, description, schema }) => ({
    toolSpec: { name, description, inputSchema: { json: asDocument(schema) } },
  }));
  const cap = maxTokensOf(modelId, settings);
  return {
    modelId,
    ...(request.system && {
      system: [{ text: request.system }, ...(cacheSystem ? [CACHE_POINT] : [])],
    }),
    messages: mixesBlocks ? turns : turns.flatMap(unmixed),
    ...(tools.length > 0 && { toolConfig: { tools } }),
    inferenceConfig: { maxTokens: cap && outputCap(cap, request.maxOutputTokens), temperature },
  };
}

export function createBedrockRail(context: RailContext): Rail {
  const model = context.settings.model_id ?? '';
  const tolerance: Tolerance = { temperature: context.settings.temperature, mixesBlocks: true };

  async function converse(
    client: BedrockRuntimeClient,
    request: ModelRequest,
    options: { abortSignal: AbortSignal },
  ): Promise<ConverseCommandOutput> {
    const tried = { ...tolerance };
    const bytesOf = await readPictures(request);
    try {
      return await client.send(
        new ConverseCommand(toInput(context, model, request, tried, bytesOf)),
        options,
      );
    } catch (error) {
      const refusal = String(error).startsWith('ValidationException') ? String(error) : '';
      if (tried.temperature !== undefined && /temperature/i.test(refusal))
        tolerance.temperature = undefined;
      else if (tried.mixesBlocks && /in the same turn/.test(refusal)) tolerance.mixesBlocks = false;
      else throw error;
      return converse(client, request, options);
    }
  }

  async function listCost(usage: Usage): Promise<Cost> {
    const models = [model, model.split('/').at(-1)];
    const query = { models, vendor: { providerId: 'aws' }, now: context.clock.now() };
    return { usd: await listPrice(usage, query), basis: 'metered' };
  }

  async function invoke(request: ModelRequest, signal: AbortSignal): Promise<ModelReply> {
    if (!model) throw modelMissing();
    const response = await callAws(context, BedrockRuntimeClient, signal, (client, options) =>
      converse(client, request, options),
    );
    const usage = usageAddingCache({
      input: response.usage?.inputTokens,
      cached: response.usage?.cacheReadInputTokens,
      cacheWrite: response.usage?.cacheWriteInputTokens,
      output: response.usage?.outputTokens,
    });
    const paid = { usage, cost: await listCost(usage) };
    const { stopReason = 'end_turn' } = response;
    requireUsable(VENDOR, stopReason, paid);
    const content = response.output?.message?.content;
    if (!content) throw unusableReply(VENDOR);
    const calls = content
      .flatMap(({ toolUse }) => toolUse ?? [])
      .map(({ toolUseId, name, input: args }) => readToolCall(request, toolUseId, name, args));
    return {
      text: content.map(({ text }) => text ?? '').join(''),
      ...stoppedBy(stopReason, calls),
      ...paid,
      ...thinkingOf(
        thinkingKey('bedrock', model, request),
        placeThinking(content.map(storable), kindOf),
      ),
    };
  }

  return {
    name: 'bedrock',
    model,
    contextWindow: () => listedWindow(model.split('/').at(-1) ?? model, { providerId: 'aws' }),
    maxOutputTokens: maxTokensOf(model, context.settings),
    listCost,
    invoke,
    status: () => awsStatus(context),
    async listModels(signal) {
      const { listBedrockModels } = await import('./catalog.ts');
      const models = await listBedrockModels(context, signal);
      return models.filter(({ suitable }) => suitable).flatMap(({ identifiers }) => identifiers);
    },
  };
}
