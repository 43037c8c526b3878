import Anthropic from '@anthropic-ai/sdk';
import { CallFailure } from '../../src-shared/call-endings.ts';
import type { Failure } from '../../src-shared/failure.ts';
import { object } from '../../src-shared/json.ts';
import type {
  Block,
  Cost,
  ModelRequest,
  ToolCall,
  ToolResultBlock,
  Usage,
} from '../../src-shared/model.ts';
import { RAIL_CARDS } from '../../src-shared/rails.ts';
import type { ModelReply, Rail, SearchResult } from '../runtime/rail.ts';
import {
  cachedMessages,
  outputCap,
  readToolCall,
  tidyHistory,
  wireName,
  wireTool,
  worthCachingSystem,
} from './api/conversation.ts';
import { callVendor } from './api/deadline.ts';
import { sortRefusal, unreachable, unusableReply } from './api/failures.ts';
import { keyStatus, requiredKey } from './api/key.ts';
import { requireUsable, stoppedBy } from './api/stop-reasons.ts';
import { interleave, placeThinking, thinkingKey, thinkingOf } from './api/thinking.ts';
import { checkedAddress, clientOptions } from './api/transport.ts';
import { type PictureBytes, readPictures } from './pictures.ts';
import { SEARCH_SYSTEM, searchPrompt } from './prompts/search.ts';
import type { RailContext } from './rail-context.ts';
import { distinctResults } from './search-results.ts';
import { listedWindow, listPrice, usageAddingCache } from './usage.ts';

const VENDOR = 'Anthropic';
const DEFAULT_ADDRESS = 'https://api.anthropic.com';
const CACHE_MARK = { cache_control: { type: 'ephemeral' } } as const;

type Prompt = Pick<Anthropic.MessageCreateParams, 'system' | 'messages' | 'tools'>;

function resultContent(
  { output, pictures }: ToolResultBlock,
  bytesOf: PictureBytes,
): Anthropic.ToolResultBlockParam['content'] {
  const text = JSON.stringify(output);
  if (!pictures) return text;
  const images = pictures.map((picture): Anthropic.ImageBlockParam => {
    const data = bytesOf(picture).toString('base64');
    return { type: 'image', source: { type: 'base64', media_type: picture.media_type, data } };
  });
  return [{ type: 'text', text }, ...images];
}

function toBlock(block: Block, bytesOf: PictureBytes): Anthropic.ContentBlockParam {
  switch (block.type) {
    case 'text':
      return { type: 'text', text: block.text };
    case 'tool_call':
      return { type: 'tool_use', id: block.id, name: wireName(block.name), input: block.arguments };
    case 'tool_result':
      return {
        type: 'tool_result',
        tool_use_id: block.call_id,
        content: resultContent(block, bytesOf),
        is_error: block.is_error,
      };
  }
}

function toPrompt(request: ModelRequest, key: string, bytesOf: PictureBytes): Prompt {
  const history = tidyHistory(request, key);
  const cached = cachedMessages(history, request);
  const { system } = request;
  const tools = request.tools
    .map(wireTool)
    .map(({ name, description, schema }) => ({ name, description, input_schema: schema }));
  return {
    ...(system && {
      system: worthCachingSystem(request)
        ? [{ type: 'text', text: system, ...CACHE_MARK }]
        : system,
    }),
    messages: history.map((message, index) => {
      const blocks = message.content.map((block) => ({
        ...toBlock(block, bytesOf),
        ...(cached.includes(index) && block === message.content.at(-1) && CACHE_MARK),
      }));
      return { role: message.role, content: interleave(message, blocks) };
    }),
    ...(tools.length > 0 && { tools }),
  };
}

function kindOf(block: Anthropic.ContentBlock): 'thinking' | 'text' | 'call' | undefined {
  if (block.type === 'thinking' || block.type === 'redacted_thinking') return 'thinking';
  if (block.type === 'text') return block.text.trim() ? 'text' : undefined;
  return block.type === 'tool_use' ? 'call' : undefined;
}

function toolCallsOf(message: Anthropic.Message, request: ModelRequest): ToolCall[] {
  return message.content
    .filter((block) => block.type === 'tool_use')
    .map(({ id, name, input }) => readToolCall(request, id, name, input));
}

function searchResultsOf({ content }: Anthropic.Message): SearchResult[] {
  const citations = content
    .flatMap((block) => (block.type === 'text' ? (block.citations ?? []) : []))
    .filter((citation) => citation.type === 'web_search_result_location');
  return content
    .filter((block) => block.type === 'web_search_tool_result')
    .flatMap((block) => (Array.isArray(block.content) ? block.content : []))
    .map(({ title, url }) => {
      const snippet = citations.find((citation) => citation.url === url)?.cited_text;
      return { title, url, ...(snippet && { snippet }) };
    });
}

/** Undefined if any search ran: a second one is refused, and takes nothing from the first. */
function searchErrorOf({ content }: Anthropic.Message): string | undefined {
  const errors = content
    .filter((block) => block.type === 'web_search_tool_result')
    .map((block) => (Array.isArray(block.content) ? undefined : block.content.error_code));
  return errors.includes(undefined) ? undefined : errors[0];
}

export function createAnthropicRail(context: RailContext): Rail {
  const { settings, env, clock } = context;
  const model = settings.model_id ?? RAIL_CARDS.anthropic.defaultModel;

  async function call<Result>(
    signal: AbortSignal | undefined,
    use: (client: Anthropic, signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    const key = await requiredKey(context, 'anthropic');
    const client = new Anthropic({
      ...clientOptions(context),
      apiKey: key,
      authToken: null,
      baseURL: checkedAddress(settings.base_url ?? (env.ANTHROPIC_BASE_URL || DEFAULT_ADDRESS)),
      openTelemetry: false,
    });
    const sort = (error: unknown): Failure => {
      if (error instanceof SyntaxError) return unusableReply(VENDOR);
      if (!(error instanceof Anthropic.APIError) || !error.status)
        return unreachable(VENDOR, error);
      const { status, type, headers, apiMessage, message } = error;
      const fields = object(object(error.error).error);
      return sortRefusal(
        { status, code: type, headers, message: apiMessage ?? message, fields },
        { vendor: VENDOR, model, now: clock.now(), key },
      );
    };
    return callVendor(context, { vendor: VENDOR, signal, sort }, (limit) => use(client, limit));
  }

  async function send(
    prompt: Prompt,
    signal: AbortSignal,
    cap?: number,
  ): Promise<Anthropic.Message> {
    const body = { model, max_tokens: outputCap(settings.max_tokens, cap), ...prompt };
    const message = await call(signal, (client, limit) =>
      client.messages.create(body, { signal: limit }),
    );
    if (!Array.isArray(message?.content)) throw unusableReply(VENDOR);
    return message;
  }

  async function listCost(usage: Usage, answered?: string, searches?: number): Promise<Cost> {
    const vendor = { providerId: 'anthropic' };
    const query = { models: [answered, model], vendor, searches, now: clock.now() };
    return { usd: await listPrice(usage, query), basis: 'metered' };
  }

  async function toReply(message: Anthropic.Message, calls: ToolCall[]): Promise<ModelReply> {
    const counts: Partial<Anthropic.Usage> = message.usage ?? {};
    const usage = usageAddingCache({
      input: counts.input_tokens,
      cached: counts.cache_read_input_tokens,
      cacheWrite: counts.cache_creation_input_tokens,
      output: counts.output_tokens,
    });
    const searches = counts.server_tool_use?.web_search_requests;
    const paid = { usage, cost: await listCost(usage, message.model, searches) };
    const { stop_details: details } = message;
    const stopReason = message.stop_reason ?? 'end_turn';
    requireUsable(VENDOR, stopReason, paid, details?.explanation ?? details?.category);
    return {
      text: message.content.map((block) => (block.type === 'text' ? block.text : '')).join(''),
      ...stoppedBy(stopReason, calls),
      ...paid,
    };
  }

  return {
    name: 'anthropic',
    model,
    contextWindow: () => listedWindow(model, { providerId: 'anthropic' }),
    maxOutputTokens: outputCap(settings.max_tokens),
    listCost,
    async invoke(request, signal) {
      const key = thinkingKey('anthropic', model, request);
      const prompt = toPrompt(request, key, await readPictures(request));
      const message = await send(prompt, signal, request.maxOutputTokens);
      const reply = await toReply(message, toolCallsOf(message, request));
      return { ...reply, ...thinkingOf(key, placeThinking(message.content, kindOf)) };
    },
    async search(query, limit, signal) {
      const message = await send(
        {
          system: SEARCH_SYSTEM,
          messages: [{ role: 'user', content: searchPrompt(query, limit) }],
          tools: [{ type: 'web_search_20250305', name: 'web_search', max_uses: 1 }],
        },
        signal,
      );
      const reply = await toReply(message, []);
      const code = searchErrorOf(message);
      if (!code) return { ...reply, results: distinctResults(searchResultsOf(message), limit) };
      const paid = { usage: reply.usage, cost: reply.cost };
      throw new CallFailure('crashed', code, `${VENDOR}'s web search failed: ${code}.`, { paid });
    },
    status: () => keyStatus(context, 'anthropic'),
    listModels: (signal) =>
      call(signal, async (client, limit) => {
        const page = await client.models.list({ limit: 1000 }, { signal: limit });
        return page.data.map(({ id }) => id);
      }),
  };
}
