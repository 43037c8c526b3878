// The Responses API: the only one with web search, and with tools for OpenAI's newest models.
import type OpenAI from 'openai';
import type { Message, ModelRequest, ToolResultBlock } from '../../../src-shared/model.ts';
import type { ModelReply } from '../../runtime/rail.ts';
import { endingOf, outputCap, readToolCall, tidyHistory, wireName } from '../api/conversation.ts';
import { modelMissing, unusableReply } from '../api/failures.ts';
import { interleave, placeThinking, thinkingKey, thinkingOf } from '../api/thinking.ts';
import { dataUrl, type PictureBytes, readPictures } from '../pictures.ts';
import type { RailContext } from '../rail-context.ts';
import { listPrice, usageOf } from '../usage.ts';
import { functionOf, parseArguments } from './chat.ts';
import type { Connection } from './connection.ts';

type Prompt = Pick<
  OpenAI.Responses.ResponseCreateParams,
  'instructions' | 'input' | 'tools' | 'tool_choice' | 'include' | 'max_output_tokens'
>;

/** Makes one call that leaves nothing stored with the vendor. The reply lists no tool calls. */
export async function respond(
  { settings, clock }: RailContext,
  connection: Connection,
  prompt: Prompt,
  signal: AbortSignal,
): Promise<{ reply: ModelReply; output: OpenAI.Responses.ResponseOutputItem[] }> {
  const { model_id: model } = settings;
  const cap = outputCap(settings.max_tokens, prompt.max_output_tokens ?? undefined);
  if (!model) throw modelMissing();
  const response = await connection.call(signal, (client, deadline) =>
    client.responses.create(
      { model, ...prompt, max_output_tokens: cap, store: false },
      { signal: deadline },
    ),
  );
  if (!Array.isArray(response?.output)) throw unusableReply(connection.vendor);
  const { output } = response;
  const usage = usageOf({
    input: response.usage?.input_tokens,
    cached: response.usage?.input_tokens_details?.cached_tokens,
    cacheWrite: response.usage?.input_tokens_details?.cache_write_tokens,
    output: response.usage?.output_tokens,
  });
  const usd = await listPrice(usage, {
    models: [response.model, model],
    vendor: { providerId: 'openai' },
    searches: output.filter((item) => item.type === 'web_search_call').length,
    now: clock.now(),
  });
  const text = output
    .flatMap((item) => (item.type === 'message' ? item.content : []))
    .map((part) => (part.type === 'refusal' ? part.refusal : part.text))
    .join('');
  const stopReason = response.incomplete_details?.reason ?? response.status ?? 'completed';
  const cost = { usd, basis: 'metered' } as const;
  return { reply: { text, ...endingOf(stopReason, []), usage, cost }, output };
}

function resultOutput(
  { output, pictures }: ToolResultBlock,
  bytesOf: PictureBytes,
): OpenAI.Responses.ResponseInputItem.FunctionCallOutput['output'] {
  const text = JSON.stringify(output);
  if (!pictures) return text;
  const images = pictures.map((picture) => ({
    type: 'input_image' as const,
    image_url: dataUrl(picture, bytesOf),
  }));
  return [{ type: 'input_text', text }, ...images];
}

function kindOf(
  item: OpenAI.Responses.ResponseOutputItem,
): 'thinking' | 'text' | 'call' | undefined {
  // Nothing is stored with the vendor, so reasoning that came without its content is lost.
  if (item.type === 'reasoning') return item.encrypted_content ? 'thinking' : undefined;
  if (item.type === 'message') return 'text';
  return item.type === 'function_call' ? 'call' : undefined;
}

// A call goes back without its item id, which would tie it to reasoning that a fold takes out.
function toItems(message: Message, bytesOf: PictureBytes): OpenAI.Responses.ResponseInputItem[] {
  const { role, content } = message;
  const items = content.map((block): OpenAI.Responses.ResponseInputItem => {
    switch (block.type) {
      case 'text':
        return { role, content: block.text };
      case 'tool_call':
        return {
          type: 'function_call',
          call_id: block.id,
          name: wireName(block.name),
          arguments: JSON.stringify(block.arguments),
        };
      case 'tool_result':
        return {
          type: 'function_call_output',
          call_id: block.call_id,
          output: resultOutput(block, bytesOf),
        };
    }
  });
  return interleave(message, items);
}

export async function invokeWithResponses(
  context: RailContext,
  connection: Connection,
  request: ModelRequest,
  signal: AbortSignal,
): Promise<ModelReply> {
  // Strict mode, which is the default here, would make every optional argument required.
  const tools = request.tools.map((tool) => ({
    type: 'function' as const,
    ...functionOf(tool),
    strict: false,
  }));
  const key = thinkingKey('responses', context.settings.model_id ?? '', request);
  const bytesOf = await readPictures(request);
  const prompt: Prompt = {
    instructions: request.system,
    max_output_tokens: request.maxOutputTokens,
    input: tidyHistory(request, key).flatMap((message) => toItems(message, bytesOf)),
    include: ['reasoning.encrypted_content'],
    ...(tools.length > 0 && { tools }),
  };
  const { reply, output } = await respond(context, connection, prompt, signal);
  const calls = output
    .filter((item) => item.type === 'function_call')
    .map((call) => readToolCall(request, call.call_id, call.name, parseArguments(call.arguments)));
  return {
    ...reply,
    ...endingOf(reply.stopReason, calls),
    ...thinkingOf(key, placeThinking(output, kindOf)),
  };
}
