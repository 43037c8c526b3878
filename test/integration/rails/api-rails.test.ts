import { describe, expect, test } from 'vitest';
import { createRail } from '../../../src-main/rails/index.ts';
import { connect } from '../../../src-main/rails/openai/connection.ts';
import { searchWithOpenAi } from '../../../src-main/rails/openai/search.ts';
import { callTool, say } from '../../../src-main/rails/scripted.ts';
import {
  bareMachine,
  contextOf,
  NEVER_CANCELLED,
  play,
  requestFor,
  SAVE_TOOL,
  standInModel,
} from '../../support/rail-scene.ts';
import { DUMMY_KEYS, type Turn } from '../../support/stand-in-model.ts';
import { anthropicMessage } from '../../support/stand-in/dialects.ts';

const invoke = requestFor('Go.');
const longSystem = requestFor('Go.', { system: 'Be careful. '.repeat(400) });

describe.each(['anthropic', 'openai', 'bedrock'] as const)('the %s API', (rail) => {
  test('leaves thinking out of the reply, and room for it in the cap', async (t) => {
    const { reply, requests } = await play(t, {
      rail,
      invoke,
      turns: [{ text: 'Done.', thinking: 'Hmm.' }],
    });
    expect(reply?.text).toBe('Done.');
    expect(JSON.stringify(requests[0]?.body)).toMatch(/"max\w+":16000/);
    expect(JSON.stringify(requests[0]?.body)).not.toContain('temperature');
  });

  test('lowers the cap for a request that asks for less', async (t) => {
    const capped = { ...invoke, maxOutputTokens: 900 };
    const { requests } = await play(t, { rail, invoke: capped, turns: [say('Done.')] });
    expect(JSON.stringify(requests[0]?.body)).toMatch(/"max\w+":900\b/);
  });

  test('flags a cut-off reply, and does not trust the call it ended in', async (t) => {
    const turns = [{ toolCalls: [{ name: 'state.save' }, { name: 'state.save' }], cutOff: true }];
    const { reply } = await play(t, { rail, invoke, turns });
    expect(reply?.cutOff).toBe(true);
    expect(reply?.toolCalls.map(({ malformed }) => malformed)).toEqual([
      undefined,
      expect.stringContaining('output limit'),
    ]);
  });

  test('sends no empty turn, and no tool fields without tools', async (t) => {
    const messages = [
      ...invoke.messages,
      { role: 'assistant' as const, content: [{ type: 'text' as const, text: ' ' }] },
      ...invoke.messages,
    ];
    const { requests } = await play(t, {
      rail,
      invoke: { ...invoke, messages, tools: [] },
      turns: [say('Hi.')],
    });
    expect(JSON.stringify(requests[0]?.body)).not.toMatch(/assistant|tool/);
  });

  test('shows an unknown price as unknown', async (t) => {
    const { reply } = await play(t, {
      rail,
      invoke,
      settings: { model_id: 'new-model' },
      turns: [say('Hi.')],
    });
    expect(reply).toMatchObject({ cost: { usd: null }, usage: { output_tokens: 7 } });
  });

  test.for<[string, Turn, string, string]>([
    ['an overloaded server', { status: 529, message: 'Overloaded' }, 'outage', 'unavailable'],
    ['a dropped connection', 'drop', 'outage', 'unreachable'],
    [
      'an empty account',
      { status: 400, message: 'Your credit balance is too low' },
      'needs-owner',
      'no_credit',
    ],
    [
      'a spent quota',
      { status: 429, code: 'insufficient_quota', message: 'No.' },
      'needs-owner',
      'no_credit',
    ],
    ['a forbidden model', { status: 403, message: 'No.' }, 'needs-owner', 'no_access'],
    ['an unknown model', { status: 404, message: 'No.' }, 'needs-owner', 'unknown_model'],
    ['a web page', { status: 200, body: '<html>' }, 'outage', 'unusable_reply'],
    ['other JSON', { status: 200, body: { hello: 1 } }, 'outage', 'unusable_reply'],
    ['half of a reply', { status: 200, body: '{"id": "' }, 'outage', 'reply_cut_off'],
    ['a body that never ends', 'endless', 'outage', 'reply_too_large'],
  ])('sorts %s after one try', async ([, turn, kind, code], t) => {
    const { failure, requests } = await play(t, { rail, invoke, turns: [turn] });
    expect(failure).toMatchObject({ kind, code });
    expect(requests).toHaveLength(1);
  });

  test('gives up on a server that never answers', async (t) => {
    const { failure } = await play(t, { rail, invoke, settings: { timeout_seconds: 0.2 } });
    expect(failure?.kind).toBe('outage');
  });
});

describe('anthropic', () => {
  const rail = 'anthropic';

  test('prices fresh, cached and written tokens each at their own rate', async (t) => {
    const { reply } = await play(t, { rail, invoke, turns: [say('Hi.')] });
    expect(reply?.cost.usd).toBeCloseTo((100 * 5 + 20 * 0.5 + 10 * 6.25 + 7 * 25) / 1e6, 10);
  });

  test('marks for the cache a long system text and the ends of this request and the last', async (t) => {
    const messages = [
      ...requestFor('Long. '.repeat(900)).messages,
      { role: 'assistant' as const, content: [{ type: 'text' as const, text: 'Noted.' }] },
      ...invoke.messages,
    ];
    const { requests } = await play(t, {
      rail,
      invoke: { ...longSystem, messages },
      turns: [say('Hi.')],
    });
    const { system, messages: sent } = requests[0]?.body ?? {};
    const marked = [system, ...sent].map((part) => JSON.stringify(part).includes('ephemeral'));
    expect(marked).toEqual([true, true, false, true]);
  });

  test('maps tool names that the API would refuse, both ways', async () => {
    const names = ['toll_bench.read_brief', 'mcp.my__server.get', `mcp.ünï code.${'x'.repeat(70)}`];
    const tools = names.map((name) => ({ ...SAVE_TOOL, name, input_schema: { anyOf: [] } }));
    const model = await standInModel(({ body }) => ({ toolCalls: body.tools }));
    const made = await createRail(contextOf(model.settings.anthropic, bareMachine(model.env)));
    const reply = await made.invoke({ ...invoke, tools }, NEVER_CANCELLED);
    expect(reply.toolCalls.map(({ name }) => name)).toEqual(names);
    const wire = {
      name: expect.stringMatching(/^[\w-]{1,64}$/),
      description: expect.any(String),
      input_schema: { type: 'object' },
    };
    expect(model.requests[0]?.body.tools).toEqual([wire, wire, wire]);
  });

  test('waits as long as the server says', async (t) => {
    const before = Date.now();
    const slowDown = await play(t, {
      rail,
      invoke,
      turns: [{ status: 429, headers: { 'retry-after': '3600' } }],
    });
    expect(slowDown.failure?.retryAt).toBeGreaterThanOrEqual(before + 3_600_000);
    const message =
      'You have reached your usage limits. You will regain access on 2031-02-01 at 00:00 UTC.';
    const limit = await play(t, { rail, invoke, turns: [{ status: 400, message }] });
    expect(limit.failure).toMatchObject({ kind: 'outage', retryAt: Date.UTC(2031, 1, 1) });
  });

  test('searches with only the web search tool, and charges for the search', async (t) => {
    const hits = ['a', 'a', 'b', 'c'].map((title) => ({
      title,
      url: `https://example.org/${title}`,
    }));
    const message = anthropicMessage(
      'claude-opus-4-8',
      [{ type: 'web_search_tool_result', content: hits }],
      'end_turn',
    );
    const body = {
      ...message,
      usage: { ...message.usage, server_tool_use: { web_search_requests: 1 } },
    };
    const { reply, requests } = await play(t, {
      rail,
      search: 'tuners',
      turns: [{ status: 200, body }],
    });
    expect(requests[0]?.body.tools).toMatchObject([{ name: 'web_search' }]);
    expect(reply?.results.map(({ title }) => title)).toEqual(['a', 'b']);
    expect(reply?.cost.usd).toBeGreaterThan(0.01);
  });

  test('prefers a saved key, reads it at each call, and never quotes it', async () => {
    const model = await standInModel(({ headers }) => ({
      status: 401,
      message: `Bad: ${headers.authorization}`,
    }));
    const saved = ['first-saved-key', 'second-saved-key\n'];
    const context = contextOf({ adapter: rail, api_key_secret: 'mine' }, bareMachine(model.env));
    const made = await createRail({ ...context, secret: async () => saved.shift() });
    for (const key of ['first-saved-key', 'second-saved-key']) {
      await expect(made.invoke(invoke, NEVER_CANCELLED)).rejects.toThrow(/Bad: Bearer \[key\]/);
      expect(model.requests.at(-1)?.headers.authorization).toBe(`Bearer ${key}`);
    }
  });
});

describe('openai', () => {
  const rail = 'openai';
  const capOf = ({ body }: { body: object }) =>
    Object.keys(body).find((key) => key.startsWith('max_'));

  test.for([
    ['gpt-6.1-sol', 'max_completion_tokens'],
    ['llama3', 'max_tokens'],
  ])('caps %s with %s', async ([model_id, field], t) => {
    const { requests } = await play(t, {
      rail,
      invoke,
      settings: { model_id },
      turns: [say('Hi.')],
    });
    expect(requests.map(capOf)).toEqual([field]);
  });

  test('remembers the cap field that a server turned out to want', async () => {
    const refusal = {
      status: 400,
      code: 'unsupported_parameter',
      message: "Unsupported: 'max_tokens'",
    };
    const model = await standInModel(({ body }) => (body.max_tokens ? refusal : say('Hi.')));
    const made = await createRail(contextOf({ ...model.settings.openai, model_id: 'renamed' }));
    await made.invoke(invoke, NEVER_CANCELLED);
    await made.invoke(invoke, NEVER_CANCELLED);
    expect(model.requests.map(capOf)).toEqual([
      'max_tokens',
      'max_completion_tokens',
      'max_completion_tokens',
    ]);
  });

  test('on OpenRouter, marks the cache and asks again when thinking used up the reply', async () => {
    const mandatory = { status: 400, message: 'Reasoning is mandatory for this endpoint.' };
    const model = await standInModel([{ cutOff: true }, mandatory, callTool('state.save')]);
    const made = await createRail(
      contextOf({ ...model.settings.openai, base_url: `${model.url}/openrouter` }),
    );
    const reply = await made.invoke(longSystem, NEVER_CANCELLED);
    expect(model.requests.map(({ body }) => body.reasoning?.effort)).toEqual([
      undefined,
      'none',
      'low',
    ]);
    expect(JSON.stringify(model.requests[0]?.body.messages[0])).toContain('ephemeral');
    expect(reply).toMatchObject({ cutOff: false, usage: { output_tokens: 14 } });
  });

  test('reads a terse compatible server, whose cost is unknown rather than zero', async (t) => {
    const message = {
      content: '<think>Hmm.</think>\nHi.',
      tool_calls: [{ function: { name: 'state__save', arguments: '' } }],
    };
    const { reply } = await play(t, {
      rail,
      invoke,
      turns: [{ status: 200, body: { choices: [{ message }] } }],
    });
    expect(reply).toMatchObject({ text: 'Hi.', cost: { usd: null } });
    expect(reply?.toolCalls).toEqual([
      { id: expect.stringMatching(/^call_/), name: 'state.save', arguments: {} },
    ]);
  });

  test("never sends OpenAI's key to a server whose own key is missing", async (t) => {
    const { requests } = await play(t, {
      rail,
      invoke,
      settings: { api_key_secret: 'theirs' },
      turns: [say('Hi.')],
    });
    expect(requests[0]?.headers.authorization).not.toContain(DUMMY_KEYS.OPENAI_API_KEY);
  });

  test('searches through the Responses API, which only OpenAI itself is offered', async () => {
    const cited = { type: 'url_citation', title: 'A', url: 'https://example.org/a' };
    const output = [
      {
        type: 'web_search_call',
        action: { type: 'search', sources: [{ url: 'https://example.org/b' }] },
      },
      { type: 'message', content: [{ type: 'output_text', text: 'A.', annotations: [cited] }] },
    ];
    const usage = { input_tokens: 10, output_tokens: 5 };
    const model = await standInModel([
      { status: 200, body: { object: 'response', output, usage } },
    ]);
    const context = contextOf(model.settings.openai);
    const reply = await searchWithOpenAi(context, connect(context), {
      query: 'a',
      limit: 5,
      signal: NEVER_CANCELLED,
    });
    expect(model.requests[0]?.body.tools).toEqual([{ type: 'web_search' }]);
    expect(reply.results.map(({ url }) => url)).toEqual([cited.url, 'https://example.org/b']);
    expect(reply.cost.usd).toBeGreaterThan(0.01);
    expect((await createRail(context)).search).toBeUndefined();
    expect((await createRail(contextOf({ adapter: rail }))).search).toBeDefined();
  });
});

describe('bedrock', () => {
  const rail = 'bedrock';

  test.for([
    ['us.anthropic.claude-opus-4-8', true],
    ['amazon.nova-pro-v1:0', true],
    ['meta.llama4', false],
  ] as const)('%s gets a cache point: %s', async ([model_id, cached], t) => {
    const { requests } = await play(t, {
      rail,
      invoke: longSystem,
      settings: { model_id },
      turns: [say('Hi.')],
    });
    expect(JSON.stringify(requests[0]?.body).includes('cachePoint')).toBe(cached);
  });

  test('drops a temperature that the model refuses', async (t) => {
    const refusal = {
      status: 400,
      code: 'ValidationException',
      message: '`temperature` is deprecated.',
    };
    const { reply, requests } = await play(t, {
      rail,
      invoke,
      settings: { temperature: 0 },
      turns: [refusal, say('Hi.')],
    });
    expect(requests.map(({ body }) => body.inferenceConfig.temperature)).toEqual([0, undefined]);
    expect(reply?.text).toBe('Hi.');
  });
});
