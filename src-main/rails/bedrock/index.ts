import {
  BedrockRuntimeClient,
  type ContentBlock,
  ConverseCommand,
  type ConverseCommandInput,
  type ConverseCommandOutput,
  type ToolUseBlock,
} from '@aws-sdk/client-bedrock-runtime';
import type { JsonObject } from '../../../src-shared/json.ts';
import type { Block, Message, ModelRequest } from '../../../src-shared/model.ts';
import type { ModelReply, Rail } from '../../runtime/rail.ts';
import {
  DEFAULT_MAX_TOKENS,
  endingOf,
  lastStableMessage,
  outputCap,
  readToolCall,
  tidyHistory,
  wireName,
  wireTool,
  worthCachingSystem,
} from '../api/conversation.ts';
import { modelMissing, unusableReply } from '../api/failures.ts';
import { BETWEEN_RESULTS_AND_TEXT } from '../prompts/history.ts';
import type { RailContext } from '../rail-context.ts';
import { listPrice, usageAddingCache } from '../usage.ts';
import { awsStatus, callAws, VENDOR } from './aws.ts';

const CACHE_POINT = { cachePoint: { type: 'default' } } as const;
// Other makers' models take neither a cache point nor a tool result's status.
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

function toBlock(block: Block, modelId: string): ContentBlock {
  switch (block.type) {
    case 'text':
      return { text: block.text };
    case 'tool_call': {
      const input = asDocument(block.arguments);
      return { toolUse: { toolUseId: block.id, name: wireName(block.name), input } };
    }
    case 'tool_result': {
      const content = [{ json: asDocument(block.output) }];
      const status = block.is_error && CLAUDE_OR_NOVA.test(modelId) ? 'error' : undefined;
      return { toolResult: { toolUseId: block.call_id, content, status } };
    }
  }
}

/** Llama and Mistral refuse a turn that holds both words and tool blocks. */
function unmixed({ role, content }: Message): Message[] {
  const words = content.filter(({ type }) => type === 'text');
  const tools = content.filter(({ type }) => type !== 'text');
  if (words.length === 0 || tools.length === 0) return [{ role, content }];
  if (role === 'assistant') return [{ role, content: tools }];
  return [
    { role, content: tools },
    { role: 'assistant', content: [{ type: 'text', text: BETWEEN_RESULTS_AND_TEXT }] },
    { role, content: words },
  ];
}

function toInput(
  { settings }: RailContext,
  modelId: string,
  request: ModelRequest,
  { temperature, mixesBlocks }: Tolerance,
): ConverseCommandInput {
  const history = mixesBlocks ? tidyHistory(request) : tidyHistory(request).flatMap(unmixed);
  const cacheSystem = CLAUDE_OR_NOVA.test(modelId) && worthCachingSystem(request);
  const stable = modelId.includes('anthropic.') ? lastStableMessage(history) : -1;
  const tools = request.tools.map(wireTool).map(({ name, description, schema }) => ({
    toolSpec: { name, description, inputSchema: { json: asDocument(schema) } },
  }));
  const defaultCap = NEEDS_ROOM_TO_THINK.test(modelId) ? DEFAULT_MAX_TOKENS : undefined;
  const cap = settings.max_tokens ?? defaultCap;
  return {
    modelId,
    ...(request.system && {
      system: [{ text: request.system }, ...(cacheSystem ? [CACHE_POINT] : [])],
    }),
    messages: history.map(({ role, content }, index) => ({
      role,
      content: [
        ...content.map((block) => toBlock(block, modelId)),
        ...(index === stable ? [CACHE_POINT] : []),
      ],
    })),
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
    try {
      return await client.send(
        new ConverseCommand(toInput(context, model, request, tried)),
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

  async function invoke(request: ModelRequest, signal: AbortSignal): Promise<ModelReply> {
    if (!model) throw modelMissing();
    const response = await callAws(context, BedrockRuntimeClient, signal, (client, options) =>
      converse(client, request, options),
    );
    const content = response.output?.message?.content;
    if (!content) throw unusableReply(VENDOR);
    const usage = usageAddingCache({
      input: response.usage?.inputTokens,
      cached: response.usage?.cacheReadInputTokens,
      cacheWrite: response.usage?.cacheWriteInputTokens,
      output: response.usage?.outputTokens,
    });
    const usd = await listPrice(usage, {
      models: [model, model.split('/').at(-1)],
      vendor: { providerId: 'aws' },
      now: context.clock.now(),
    });
    const calls = content
      .flatMap(({ toolUse }) => toolUse ?? [])
      .map(({ toolUseId, name, input: args }) => readToolCall(request, toolUseId, name, args));
    return {
      text: content.map(({ text }) => text ?? '').join(''),
      ...endingOf(response.stopReason ?? 'end_turn', calls),
      usage,
      cost: { usd, basis: 'metered' },
    };
  }

  return {
    name: 'bedrock',
    model,
    invoke,
    status: () => awsStatus(context),
    async listModels(signal) {
      const { listBedrockModels } = await import('./catalog.ts');
      const models = await listBedrockModels(context, signal);
      return models.filter(({ suitable }) => suitable).flatMap(({ identifiers }) => identifiers);
    },
  };
}
