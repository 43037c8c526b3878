import type OpenAI from 'openai';
import { Failure } from '../../../src-shared/failure.ts';
import { object } from '../../../src-shared/json.ts';
import type { ModelRequest } from '../../../src-shared/model.ts';
import { type ModelReply, type Rail, REFUSED } from '../../runtime/rail.ts';
import { outputCap } from '../api/conversation.ts';
import { brokeOff, modelMissing, sortRefusal, unusableReply } from '../api/failures.ts';
import { keyStatus } from '../api/key.ts';
import { requireUsable, stoppedBy } from '../api/stop-reasons.ts';
import { thinkingKey, thinkingOf } from '../api/thinking.ts';
import { readPictures } from '../pictures.ts';
import type { RailContext } from '../rail-context.ts';
import { askAgain, listedWindow } from '../usage.ts';
import {
  type ChatPrompt,
  textOf,
  THINKING_STAND_INS,
  thinkingItemsOf,
  type ThinkingStandIn,
  toChatPrompt,
  toolCallsOf,
} from './chat.ts';
import { connect, isBadRequest } from './connection.ts';
import { generateWithOpenAi } from './image.ts';
import { responsesApi } from './responses.ts';
import { searchWithOpenAi } from './search.ts';
import { listCost, listedName, paidFor } from './usage.ts';

const NEEDS_NEW_CAP_FIELD = /(^|\/)(gpt-([5-9]|\d\d)|o\d)/;
const NOT_FOR_CHAT = /embed|whisper|tts|dall-e|image|audio|realtime|transcribe|moderation|sora/;
// From GPT-5.6 on, Chat Completions refuses tools to a model that reasons, and names this API.
const ASKS_FOR_RESPONSES = /v1\/responses/;
const ASKS_TO_SEPARATE = /role 'user' after role 'tool'/;
/** Chat Completions refuses a request with more, and so does a gateway to it. */
const MOST_TOOLS = 128;

type CapField = 'max_tokens' | 'max_completion_tokens';

export function createOpenAiRail(context: RailContext): Rail {
  const { settings, clock } = context;
  const model = settings.model_id ?? '';
  const connection = connect(context);
  const { address, vendor, compatible } = connection;
  const invokeWithResponses = responsesApi(context, connection);
  const openRouter = address.includes('openrouter');

  // Servers disagree on the cap's name and size, and say so in a refusal that costs nothing.
  // These are tried in order, and the one that worked moves to the front. Undefined sends no cap.
  const fields: CapField[] = ['max_completion_tokens', 'max_tokens'];
  if (compatible && !NEEDS_NEW_CAP_FIELD.test(model)) fields.reverse();
  let capChoices = settings.max_tokens ? fields : [...fields, undefined];
  let leastReasoning: 'none' | 'low' = 'none';
  let needsResponses = false;
  let standIn: ThinkingStandIn | undefined;
  let takesThinkingBack = true;
  let separatesResults = false;
  const keyFor = (request: ModelRequest): string => thinkingKey(address, model, request);

  async function create(
    client: OpenAI,
    prompt: ChatPrompt,
    tokens: number,
    signal: AbortSignal,
  ): Promise<OpenAI.ChatCompletion> {
    let refusal: unknown;
    for (const field of capChoices) {
      const cap = field && { [field]: tokens };
      try {
        const completion = await client.chat.completions.create(
          { model, ...prompt, ...cap },
          { signal },
        );
        capChoices = [field, ...capChoices.filter((other) => other !== field)];
        return completion;
      } catch (error) {
        if (!isBadRequest(error, /max_(completion_)?tokens|maximum context length/)) throw error;
        refusal ??= error;
      }
    }
    throw refusal;
  }

  async function createWithLeastReasoning(
    client: OpenAI,
    prompt: ChatPrompt,
    tokens: number,
    signal: AbortSignal,
  ): Promise<OpenAI.ChatCompletion> {
    const effort = leastReasoning;
    const hurried = { ...prompt, reasoning: { effort } };
    try {
      return await create(client, hurried, tokens, signal);
    } catch (error) {
      if (effort === 'low' || !isBadRequest(error, /reasoning is mandatory|cannot be disabled/i))
        throw error;
      leastReasoning = 'low';
      return createWithLeastReasoning(client, prompt, tokens, signal);
    }
  }

  async function toReply(
    completion: OpenAI.ChatCompletion,
    request: ModelRequest,
  ): Promise<ModelReply> {
    const choice = completion?.choices?.[0];
    // Gateways report a failure further upstream in the body of a 200.
    const fields = object(object(choice).error ?? object(completion).error);
    const error = typeof fields.message === 'string' && { message: fields.message, fields };
    if (!choice) {
      if (!error || typeof fields.code !== 'number') throw unusableReply(vendor);
      throw sortRefusal({ ...error, status: fields.code }, { vendor, model, now: clock.now() });
    }
    const paid = await paidFor(completion, { model, address, openRouter, now: clock.now() });
    if (error) throw brokeOff(vendor, error, paid);
    const { message } = choice;
    const stopReason = message?.refusal ? 'refusal' : (choice.finish_reason ?? 'stop');
    requireUsable(vendor, stopReason, paid, message?.refusal);
    if (!message) throw unusableReply(vendor);
    return {
      text: textOf(message),
      ...stoppedBy(stopReason, toolCallsOf(message, request)),
      ...paid,
      ...(takesThinkingBack && thinkingOf(keyFor(request), thinkingItemsOf(message))),
    };
  }

  async function chat(request: ModelRequest, signal: AbortSignal): Promise<ModelReply> {
    const dialect = {
      takesCacheMark: openRouter,
      standIn,
      separatesResults,
      thinkingKey: takesThinkingBack ? keyFor(request) : undefined,
    };
    const prompt = toChatPrompt(request, dialect, await readPictures(request));
    const tokens = outputCap(settings.max_tokens, request.maxOutputTokens);
    const send = (how: typeof create): Promise<OpenAI.ChatCompletion> =>
      connection.call(signal, (client, limit) => how(client, prompt, tokens, limit));
    const completion = await send(create);
    const reply = await toReply(completion, request);
    const reasoned = completion.usage?.completion_tokens_details?.reasoning_tokens;
    const lostToReasoning =
      reply.cutOff && reply.toolCalls.length === 0 && (!reply.text.trim() || reasoned);
    if (!openRouter || !lostToReasoning) return reply;
    return askAgain(reply, async () => toReply(await send(createWithLeastReasoning), request));
  }

  /** Does as a refusal asks, at once and from then on. A refused request costs nothing. */
  async function invoke(request: ModelRequest, signal: AbortSignal): Promise<ModelReply> {
    if (!model) throw modelMissing();
    if (needsResponses) return invokeWithResponses(request, signal);
    const tried = { standIn, takesThinkingBack, separatesResults };
    try {
      return await chat(request, signal);
    } catch (error) {
      const refusal =
        error instanceof Failure && error.kind !== 'outage' && error.code !== REFUSED.content
          ? error.message
          : '';
      const asked = THINKING_STAND_INS.find(({ askedBy }) => askedBy.test(refusal));
      if (ASKS_FOR_RESPONSES.test(refusal)) needsResponses = true;
      else if (ASKS_TO_SEPARATE.test(refusal) && !tried.separatesResults) separatesResults = true;
      else if (asked && !tried.standIn) standIn = asked;
      // Refused even with the field on every turn: it is the field itself that is unwelcome.
      else if (asked && tried.takesThinkingBack && request.messages.some((it) => it.thinking))
        [standIn, takesThinkingBack] = [undefined, false];
      else throw error;
      return invoke(request, signal);
    }
  }

  return {
    name: 'openai',
    model,
    contextWindow: async () =>
      (await listedWindow(listedName(model), { providerApiUrl: address })) ??
      listedWindow(listedName(model)),
    mostTools: MOST_TOOLS,
    maxOutputTokens: outputCap(settings.max_tokens),
    listCost: (usage) => listCost(usage, { model, address, now: clock.now() }),
    invoke,
    ...(!compatible && {
      search: (query, limit, signal) =>
        searchWithOpenAi(context, connection, { query, limit, signal }),
      generateImage: (prompt, signal) => generateWithOpenAi(context, connection, prompt, signal),
    }),
    async status() {
      const status = await keyStatus(context, 'openai');
      if (!compatible || status.signedIn !== false) return status;
      const detail = `Using ${vendor} without a key. A test shows if it needs one.`;
      return { installed: true, signedIn: null, detail };
    },
    listModels: (signal) =>
      connection.call(signal, async (client, limit) => {
        const page = await client.models.list({ signal: limit });
        return page.data
          .toSorted((a, b) => b.created - a.created)
          .map(({ id }) => id)
          .filter((id) => !NOT_FOR_CHAT.test(id));
      }),
  };
}
