import {
  BedrockRuntimeClient,
  type ContentBlock,
  ConverseCommand,
  type ConverseCommandInput,
  type ConverseCommandOutput,
  type ToolUseBlock,
} from '@aws-sdk/client-bedrock-runtime';
import type { JsonObject } from '../../../src-shared/json.ts';
import type { Block, ModelRequest } from '../../../src-shared/model.ts';
import type { ModelReply, Rail } from '../../runtime/rail.ts';
import {
  CUT_OFF_REASONS,
  DEFAULT_MAX_TOKENS,
  distrustLastCall,
  lastStableMessage,
  readToolCall,
  tidyHistory,
  wireName,
  wireTool,
  worthCachingSystem,
} from '../api/conversation.ts';
import { modelMissing, unusableReply } from '../api/failures.ts';
import type { RailContext } from '../rail-context.ts';
import { listPrice, usageAddingCache } from '../usage.ts';
import { awsStatus, callAws, VENDOR } from './aws.ts';

const CACHE_POINT = { cachePoint: { type: 'default' } } as const;
// Other makers' models refuse a cache point.
const TAKES_CACHE_POINT = /anthropic\.|amazon\.nova/;
// Without a cap the others get their own maximum, while these get too little to think in.
const NEEDS_ROOM_TO_THINK = /anthropic\.claude-(?!3)/;

const asDocument = (value: JsonObject): NonNullable<ToolUseBlock['input']> =>
  value as NonNullable<ToolUseBlock['input']>;

function toBlock(block: Block): ContentBlock {
  switch (block.type) {
    case 'text':
      return { text: block.text };
    case 'tool_call': {
      const input = asDocument(block.arguments);
      return { toolUse: { toolUseId: block.id, name: wireName(block.name), input } };
    }
    case 'tool_result': {
      const content = [{ json: asDocument(block.output) }];
      const status = block.is_error ? 'error' : undefined;
      return { toolResult: { toolUseId: block.call_id, content, status } };
    }
  }
}

function toInput(
  { settings }: RailContext,
  modelId: string,
  request: ModelRequest,
): ConverseCommandInput {
  const history = tidyHistory(request);
  const cacheSystem = TAKES_CACHE_POINT.test(modelId) && worthCachingSystem(request);
  const stable = modelId.includes('anthropic.') ? lastStableMessage(history) : -1;
  const tools = request.tools.map(wireTool).map(({ name, description, schema }) => ({
    toolSpec: { name, description, inputSchema: { json: asDocument(schema) } },
  }));
  const defaultCap = NEEDS_ROOM_TO_THINK.test(modelId) ? DEFAULT_MAX_TOKENS : undefined;
  return {
    modelId,
    ...(request.system && {
      system: [{ text: request.system }, ...(cacheSystem ? [CACHE_POINT] : [])],
    }),
    messages: history.map(({ role, content }, index) => ({
      role,
      content: [...content.map(toBlock), ...(index === stable ? [CACHE_POINT] : [])],
    })),
    ...(tools.length > 0 && { toolConfig: { tools } }),
    inferenceConfig: { maxTokens: settings.max_tokens ?? defaultCap },
  };
}

export function createBedrockRail(context: RailContext): Rail {
  const model = context.settings.model_id ?? '';
  let { temperature } = context.settings;

  /** Setup files have long said `temperature: 0`, which thinking models refuse, free of charge. */
  async function converse(
    client: BedrockRuntimeClient,
    input: ConverseCommandInput,
    options: { abortSignal: AbortSignal },
  ): Promise<ConverseCommandOutput> {
    const inferenceConfig = { ...input.inferenceConfig, temperature };
    try {
      return await client.send(new ConverseCommand({ ...input, inferenceConfig }), options);
    } catch (error) {
      const refused = /^ValidationException.*temperature/is.test(String(error));
      if (!refused || inferenceConfig.temperature === undefined) throw error;
      temperature = undefined;
      return converse(client, input, options);
    }
  }

  async function invoke(request: ModelRequest, signal: AbortSignal): Promise<ModelReply> {
    if (!model) throw modelMissing();
    const input = toInput(context, model, request);
    const response = await callAws(context, BedrockRuntimeClient, signal, (client, options) =>
      converse(client, input, options),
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
    const stopReason = response.stopReason ?? 'end_turn';
    const cutOff = CUT_OFF_REASONS.includes(stopReason);
    return {
      text: content.map(({ text }) => text ?? '').join(''),
      toolCalls: cutOff ? distrustLastCall(calls) : calls,
      stopReason,
      cutOff,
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
