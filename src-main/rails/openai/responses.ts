// The Responses API: the only one with web search, and with tools for OpenAI's newest models.
import type OpenAI from 'openai';
import type { Message, ToolResultBlock } from '../../../src-shared/model.ts';
import type { ModelReply, Rail } from '../../runtime/rail.ts';
import { outputCap, readToolCall, tidyHistory, wireName } from '../api/conversation.ts';
import { brokeOff, modelMissing, unusableReply } from '../api/failures.ts';
import { requireUsable, stoppedBy } from '../api/stop-reasons.ts';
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

type OutputItem = OpenAI.Responses.ResponseOutputItem;
type OutputMessage = OpenAI.Responses.ResponseOutputMessage;

/** The messages that make the reply's text: the final answer, or all if none is marked as that. */
function answerIn(output: OutputItem[]): OutputMessage[] {
  const messages = output.filter((item) => item.type === 'message');
  const final = messages.filter(({ phase }) => phase === 'final_answer');
  return final.length > 0 ? final : messages;
}

function wordsOf({ content }: OutputMessage): string {
  return content.map((part) => (part.type === 'output_text' ? part.text : '')).join('');
}

/** Makes one call that leaves nothing stored with the vendor. The reply lists no tool calls. */
export async function respond(
  { settings, clock }: RailContext,
  connection: Connection,
  prompt: Prompt,
  signal: AbortSignal,
): Promise<{ reply: ModelReply; output: OutputItem[] }> {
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
  const paid = { usage, cost: { usd, basis: 'metered' } } as const;
  if (response.error) throw brokeOff(connection.vendor, response.error, paid);
  const refusal = output
    .flatMap((item) => (item.type === 'message' ? item.content : []))
    .find((part) => part.type === 'refusal')?.refusal;
  const stopReason = response.incomplete_details?.reason ?? response.status ?? 'completed';
  requireUsable(connection.vendor, refusal ? 'refusal' : stopReason, paid, refusal);
  const text = answerIn(output).map(wordsOf).join('\n\n');
  return { reply: { text, ...stoppedBy(stopReason, []), ...paid }, output };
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

function kindOf(item: OutputItem): 'thinking' | 'call' | undefined {
  // Nothing is stored with the vendor, so reasoning that came without its content is lost.
  if (item.type === 'reasoning') return item.encrypted_content ? 'thinking' : undefined;
  if (item.type === 'message') return 'thinking';
  return item.type === 'function_call' ? 'call' : undefined;
}

// A call goes back without its item id, which would tie it to reasoning that a fold takes out.
function toItems(
  message: Message,
  bytesOf: PictureBytes,
  namesPhases: boolean,
): OpenAI.Responses.ResponseInputItem[] {
  const { role, content } = message;
  const phase = content.some(({ type }) => type === 'tool_call') ? 'commentary' : 'final_answer';
  const items = content.map((block): OpenAI.Responses.ResponseInputItem => {
    switch (block.type) {
      case 'text':
        return { role, content: block.text, ...(namesPhases && role === 'assistant' && { phase }) };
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

/** Commentary that is no part of the reply's text goes back in its place, as reasoning does. */
function keptFrom(output: OutputItem[]): unknown[] {
  const answer: OutputItem[] = answerIn(output);
  const placed = placeThinking(output, (item) => (answer.includes(item) ? 'text' : kindOf(item)));
  return placed.map(({ after, item }) => ({
    after,
    item:
      item.type === 'message'
        ? { role: 'assistant', content: wordsOf(item), phase: item.phase }
        : item,
  }));
}

export function responsesApi(context: RailContext, connection: Connection): Rail['invoke'] {
  let namesPhases = false;
  return async (request, signal) => {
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
      input: tidyHistory(request, key).flatMap((each) => toItems(each, bytesOf, namesPhases)),
      include: ['reasoning.encrypted_content'],
      ...(tools.length > 0 && { tools }),
    };
    const { reply, output } = await respond(context, connection, prompt, signal);
    namesPhases ||= output.some((item) => item.type === 'message' && item.phase);
    const calls = output
      .filter((item) => item.type === 'function_call')
      .map((call) =>
        readToolCall(request, call.call_id, call.name, parseArguments(call.arguments)),
      );
    return {
      ...reply,
      ...stoppedBy(reply.stopReason, calls),
      ...thinkingOf(key, keptFrom(output)),
    };
  };
}
