// What single vendors and servers send, as their documents and error texts have it.
import { describe, expect, test } from 'vitest';
import { createRail } from '../../../src-main/rails/index.ts';
import { paidFor } from '../../../src-main/rails/openai/usage.ts';
import { callTool, say } from '../../../src-main/rails/scripted.ts';
import type { Message } from '../../../src-shared/model.ts';
import {
  contextOf,
  NEVER_CANCELLED,
  play,
  requestFor,
  SAVE_TOOL,
  standInModel,
} from '../../support/rail-scene.ts';
import type { Turn } from '../../support/stand-in-model.ts';
import { anthropicMessage } from '../../support/stand-in/dialects.ts';

const invoke = requestFor('Go.');
const usage = { prompt_tokens: 20, completion_tokens: 424 };
const ok = (body: object) => ({ status: 200, body });
const error = (status: number, fields: object) => ({
  status,
  body: { error: { code: status, ...fields } },
});
const chat = (choice: object, more: object = {}) =>
  ok({ choices: [{ message: { content: 'Half' }, ...choice }], usage, ...more });
const NEEDS_RESPONSES = { status: 400, message: 'Use v1/responses.' };
const response = (more: object) =>
  ok({ output: [], usage: { input_tokens: 20, output_tokens: 424 }, ...more });
const said = (text: string, phase: string) => ({
  type: 'message',
  role: 'assistant',
  phase,
  content: [{ type: 'output_text', text }],
});

describe('a compatible server', () => {
  const rail = 'openai';

  test.for<[string, Turn, string, string]>([
    [
      'moderation',
      error(403, { message: 'No.', metadata: { reasons: ['violence'] } }),
      'refused',
      'content_refused',
    ],
    [
      'a guardrail',
      error(403, { message: 'Request blocked: prompt injection patterns detected' }),
      'refused',
      'content_refused',
    ],
    [
      'moderation of a want that reads like an error',
      error(403, {
        message: 'Flagged: insufficient credits, use v1/responses',
        metadata: { reasons: ['fraud'] },
      }),
      'refused',
      'content_refused',
    ],
    [
      "Azure's filter",
      { status: 400, code: 'content_filter', message: 'No.' },
      'refused',
      'content_refused',
    ],
    [
      'a flagged account',
      error(403, { message: 'Your account was flagged.' }),
      'needs-owner',
      'no_access',
    ],
    [
      'a moderation service that is down',
      error(503, { message: 'The content filter is down.' }),
      'outage',
      'unavailable',
    ],
    [
      'a throttle',
      error(429, { message: 'Too many tokens, please wait.' }),
      'outage',
      'rate_limited',
    ],
    [
      'an expired key',
      { status: 400, body: [{ error: { message: 'API key expired.' } }] },
      'signed-out',
      'key_rejected',
    ],
    [
      'a wrong key',
      error(400, { message: 'API key not valid. Please pass a valid API key.' }),
      'signed-out',
      'key_rejected',
    ],
    ['an empty account', error(402, { message: 'No.' }), 'needs-owner', 'no_credit'],
    [
      'a page that is not there',
      { status: 404, body: '404 page not found' },
      'needs-owner',
      'wrong_address',
    ],
    [
      'a path that is not there',
      { status: 404, body: { detail: 'Not Found' } },
      'needs-owner',
      'wrong_address',
    ],
    [
      'a model that is not there',
      { status: 404, body: { error: "model 'x' not found" } },
      'needs-owner',
      'unknown_model',
    ],
  ])('sorts %s', async ([, turn, ending, code], t) => {
    const { failure, requests } = await play(t, { rail, invoke, turns: [turn] });
    expect(failure).toMatchObject({ ending, code, mayBeBilled: false });
    expect(requests).toHaveLength(1);
  });

  test.for<[string, Turn[], string, string]>([
    [
      'an upstream error',
      [chat({ finish_reason: 'error', error: { code: 502, message: 'Gone.' } })],
      'lost',
      'Gone.',
    ],
    [
      'a lack of resources',
      [chat({ finish_reason: 'insufficient_system_resource' })],
      'lost',
      'insufficient',
    ],
    [
      'a filter upstream',
      [chat({ error: { code: 403, message: 'No.', metadata: { reasons: ['x'] } } })],
      'refused',
      'No.',
    ],
    [
      'a refusal',
      [chat({ message: { content: null, refusal: 'I cannot.' } })],
      'refused',
      'I cannot.',
    ],
    [
      'a filtered response',
      [NEEDS_RESPONSES, response({ incomplete_details: { reason: 'content_filter' } })],
      'refused',
      'content_filter',
    ],
    [
      'a failed response',
      [NEEDS_RESPONSES, response({ error: { code: 'server_error', message: 'Oh.' } })],
      'lost',
      'Oh.',
    ],
  ])('gives no reply for %s inside a 200, but its tokens', async ([, turns, ending, reason], t) => {
    const { failure } = await play(t, { rail, invoke, turns });
    expect(failure).toMatchObject({ ending, paid: { usage: { output_tokens: 424 } } });
    expect(failure?.message).toContain(reason);
  });

  test.for<[string, Turn, number | undefined]>([
    [
      'llama.cpp',
      error(400, {
        type: 'exceed_context_size_error',
        message: 'Too big.',
        n_prompt_tokens: 9100,
        n_ctx: 8192,
      }),
      8192,
    ],
    ['vLLM', error(400, { message: "This model's maximum context length is 4096 tokens." }), 4096],
    [
      'LM Studio',
      error(400, { message: 'The model is loaded with context length of only 2048 tokens.' }),
      2048,
    ],
    [
      'Gemini',
      error(400, {
        message: 'The input token count (9) exceeds the maximum number of tokens allowed (131072).',
      }),
      131_072,
    ],
    [
      'xAI',
      error(400, {
        message: "This model's maximum prompt length is 131072 but the request has more.",
      }),
      131_072,
    ],
    [
      'Groq',
      error(400, { message: 'Please reduce the length of the messages or completion.' }),
      undefined,
    ],
    [
      'a small account',
      error(429, {
        message:
          'Request too large for m on tokens per min (TPM): Limit 30000, Requested 31538. The input or output tokens must be reduced.',
      }),
      30_000,
    ],
  ])('learns the window from %s', async ([, turn, named], t) => {
    const settings = { model_id: 'local' };
    const { failure, window } = await play(t, { rail, invoke, settings, turns: [turn] });
    expect([failure?.ending, window]).toEqual(['too-long', named]);
  });

  test('forgets a window that a longer prompt has since fitted', async () => {
    const model = await standInModel([
      error(400, { message: 'Context size.', n_ctx: 100 }),
      say('Hi.'),
    ]);
    const made = await createRail(contextOf({ ...model.settings.openai, model_id: 'local' }));
    await expect(made.invoke(invoke, NEVER_CANCELLED)).rejects.toThrow('too long');
    expect(await made.contextWindow?.()).toBe(100);
    await made.invoke(invoke, NEVER_CANCELLED);
    expect(await made.contextWindow?.()).toBeUndefined();
  });

  test.for([
    { status: 404, body: '404 page not found' },
    error(404, { message: 'Invalid URL (POST /chat/completions)' }),
  ])('at an address that lacks /v1 is told by its 404 (%#)', async (turn, t) => {
    const settings = { base_url: '{url}/' };
    const { failure } = await play(t, { rail, invoke, settings, turns: [turn] });
    expect(failure).toMatchObject({ ending: 'needs-owner', code: 'wrong_address' });
    expect(failure?.message).toMatch(/lacks \/v1.* http:\/\/127\.0\.0\.1:\d+\/v1\.$/);
  });

  test.for<[string, (nowSeconds: number) => number, number]>([
    ['an epoch time', (now) => now + 600, 10],
    ['a year', () => 365 * 86_400, 60],
  ])('whose Retry-After is %s is not waited for beyond reason', async ([, after, minutes], t) => {
    const headers = { 'retry-after': String(after(Math.round(Date.now() / 1000))) };
    const { failure } = await play(t, { rail, invoke, turns: [{ status: 429, headers }] });
    expect((Number(failure?.retryAt) - Date.now()) / 60_000).toBeCloseTo(minutes, 0);
  });

  test('waits out a 402 that names a time', async (t) => {
    const before = Date.now();
    const turns = [
      { ...error(402, { message: 'Insufficient credits.' }), headers: { 'retry-after': '30' } },
    ];
    const { failure } = await play(t, { rail, invoke, turns });
    expect(failure?.ending).toBe('outage');
    expect(failure?.retryAt).toBeGreaterThanOrEqual(before + 30_000);
  });

  test.for([
    [true, 0.8],
    [false, 0.05],
  ] as const)(
    "on OpenRouter with the owner's provider key %s, costs $%d",
    async ([is_byok, usd], t) => {
      const bill = {
        ...usage,
        cost: 0.05,
        is_byok,
        cost_details: { upstream_inference_cost: 0.75 },
      };
      const settings = { base_url: '{url}/openrouter' };
      const { reply } = await play(t, {
        rail,
        invoke,
        settings,
        turns: [chat({}, { usage: bill })],
      });
      expect(reply?.cost.usd).toBeCloseTo(usd);
    },
  );

  test("counts Gemini's thinking, and prices its model under the name that it lists", async () => {
    const base_url = 'https://generativelanguage.googleapis.com/v1beta/openai';
    const completion = { usage: { ...usage, total_tokens: 1016 } };
    const call = {
      model: 'models/gemini-2.5-pro',
      address: base_url,
      openRouter: false,
      now: Date.now(),
    };
    const { usage: counted, cost } = await paidFor(completion as never, call);
    expect(counted.output_tokens).toBe(996);
    expect(cost.usd).toBeCloseTo((20 * 1.25 + 996 * 10) / 1e6, 8);
  });
});

test("OpenAI's final answer is the text, and each message goes back with its phase", async () => {
  const output = [said('Let me see.', 'commentary'), said('{"n": 1}', 'final_answer')];
  const model = await standInModel([NEEDS_RESPONSES, response({ output })]);
  const rail = await createRail(contextOf(model.settings.openai));
  const { text, thinking } = await rail.invoke(invoke, NEVER_CANCELLED);
  expect(text).toBe('{"n": 1}');

  const reply: Message = { role: 'assistant', content: [{ type: 'text', text }], thinking };
  const messages = [...invoke.messages, reply, ...invoke.messages];
  await rail.invoke({ ...invoke, messages }, NEVER_CANCELLED);
  expect(model.requests.at(-1)?.body.input).toEqual([
    { role: 'user', content: 'Go.' },
    { role: 'assistant', content: 'Let me see.', phase: 'commentary' },
    { role: 'assistant', content: text, phase: 'final_answer' },
    { role: 'user', content: 'Go.' },
  ]);
});

describe('anthropic', () => {
  const rail = 'anthropic';
  const message = (content: Record<string, unknown>[], stopReason = 'end_turn') =>
    anthropicMessage('claude-opus-4-8', content, stopReason);

  test('says why it refused', async (t) => {
    const stop_details = {
      type: 'refusal',
      category: 'cyber',
      explanation: 'It asks for malware.',
    };
    const turns = [ok({ ...message([], 'refusal'), stop_details })];
    const { failure } = await play(t, { rail, invoke, turns });
    expect(failure?.message).toContain('It asks for malware.');
  });

  test('reports a search that failed, unless another ran', async (t) => {
    const result = (content: unknown) => ({ type: 'web_search_tool_result', content });
    const failed = result({
      type: 'web_search_tool_result_error',
      error_code: 'too_many_requests',
    });
    const found = result([{ title: 'A', url: 'https://example.org/a' }]);
    const turns = [ok(message([failed]))];
    expect((await play(t, { rail, search: 'tuners', turns })).failure).toMatchObject({
      code: 'too_many_requests',
      paid: { usage: { output_tokens: 7 } },
    });
    const both = await play(t, { rail, search: 'tuners', turns: [ok(message([found, failed]))] });
    expect(both.reply?.results).toHaveLength(1);
  });

  test('shows the model the arguments of every branch of a union', async (t) => {
    const [text, number] = [{ type: 'string' }, { type: 'number' }];
    const $defs = { byName: { properties: { id: text, name: text }, required: ['id', 'name'] } };
    const anyOf = [{ $ref: '#/$defs/byName' }, { properties: { id: number }, required: ['id'] }];
    const tools = [{ ...SAVE_TOOL, input_schema: { type: 'object', $defs, anyOf } }];
    const turns = [callTool('state.save')];
    const { requests } = await play(t, { rail, invoke: { ...invoke, tools }, turns });
    expect(requests[0]?.body.tools[0].input_schema).toEqual({
      type: 'object',
      $defs,
      properties: { id: { anyOf: [text, number] }, name: text },
      required: ['id'],
    });
  });
});

test("Bedrock's guardrail is a refusal, and its canned words are no reply", async (t) => {
  const output = { message: { role: 'assistant', content: [{ text: 'Sorry.' }] } };
  const turns = [ok({ output, stopReason: 'guardrail_intervened' })];
  const { failure } = await play(t, { rail: 'bedrock', invoke, turns });
  expect(failure).toMatchObject({ ending: 'refused', mayBeBilled: true });
});
