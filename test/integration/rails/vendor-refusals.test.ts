// Models that refuse the usual form of a request, in the words that their vendors use.
import { expect, test } from 'vitest';
import { createRail } from '../../../src-main/rails/index.ts';
import { callTool, say, together } from '../../../src-main/rails/scripted.ts';
import {
  contextOf,
  NEVER_CANCELLED,
  play,
  requestFor,
  standInModel,
} from '../../support/rail-scene.ts';
import { STAND_IN_USAGE } from '../../support/stand-in-model.ts';

const invoke = requestFor('', {
  messages: [
    { role: 'user', content: [{ type: 'text', text: 'Go.' }] },
    {
      role: 'assistant',
      content: [
        { type: 'text', text: 'Saving.' },
        { type: 'tool_call', id: 'c1', name: 'state.save', arguments: { n: 1 } },
      ],
    },
    {
      role: 'user',
      content: [
        {
          type: 'tool_result',
          call_id: 'c1',
          name: 'state.save',
          output: { error: 'No.' },
          is_error: true,
        },
        { type: 'text', text: 'Hurry.' },
      ],
    },
  ],
});

const toolsRefused = {
  status: 400,
  message:
    "Function tools with reasoning_effort are not supported for gpt-6.1-sol in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
};

test.for([
  toolsRefused,
  {
    status: 404,
    message: 'This model is only supported in v1/responses and not in v1/chat/completions.',
  },
])(
  'an OpenAI model that asks for the Responses API with a $status gets it from then on',
  async (refusal) => {
    const turn = together(say('Again.'), callTool('state.save', { n: 2 }));
    const model = await standInModel(({ path }) => (path.endsWith('/responses') ? turn : refusal));
    const rail = await createRail(contextOf(model.settings.openai));
    await rail.invoke(invoke, NEVER_CANCELLED);
    const reply = await rail.invoke(invoke, NEVER_CANCELLED);

    expect(model.requests.map(({ path }) => path)).toEqual([
      '/v1/chat/completions',
      '/v1/responses',
      '/v1/responses',
    ]);
    expect(model.requests[2]?.body).toMatchObject({
      instructions: invoke.system,
      store: false,
      max_output_tokens: 16_000,
      tools: [{ type: 'function', name: 'state__save', strict: false }],
      input: [
        { role: 'user', content: 'Go.' },
        { role: 'assistant', content: 'Saving.' },
        { type: 'function_call', call_id: 'c1', name: 'state__save', arguments: '{"n":1}' },
        { type: 'function_call_output', call_id: 'c1', output: '{"error":"No."}' },
        { role: 'user', content: 'Hurry.' },
      ],
    });
    expect(reply).toMatchObject({
      text: 'Again.',
      toolCalls: [{ id: expect.stringMatching(/^call_/), name: 'state.save', arguments: { n: 2 } }],
      usage: STAND_IN_USAGE,
    });
    expect(reply.cost.usd).toBeGreaterThan(0);
  },
);

test('a call that the cap cut off on the Responses API is not trusted', async (t) => {
  const turns = [toolsRefused, { ...callTool('state.save'), cutOff: true }];
  const { reply } = await play(t, { rail: 'openai', invoke, turns });
  expect(reply).toMatchObject({ cutOff: true, toolCalls: [{ malformed: expect.any(String) }] });
});

test.for([
  {
    server: 'DeepSeek',
    body: {
      error: { message: 'The `reasoning_content` in the thinking mode must be passed back.' },
    },
    gets: { reasoning_content: ' ' },
  },
  {
    server: 'Gemini',
    body: [{ error: { code: 400, message: 'Function call is missing a thought_signature.' } }],
    gets: {
      tool_calls: [
        { extra_content: { google: { thought_signature: 'skip_thought_signature_validator' } } },
      ],
    },
  },
])(
  '$server gets a stand-in for the thinking that it wants back, once',
  async ({ body, gets }, t) => {
    const refusal = { status: 400, body };
    const { reply, requests } = await play(t, {
      rail: 'openai',
      invoke,
      turns: [refusal, say('Hi.')],
    });
    expect(reply?.text).toBe('Hi.');
    expect(requests[0]?.body.messages[2]).not.toMatchObject(gets);
    expect(requests[1]?.body.messages[2]).toMatchObject(gets);

    const stubborn = await play(t, { rail: 'openai', invoke, turns: [refusal] });
    expect(stubborn.failure?.kind).toBe('attempt');
    expect(stubborn.requests).toHaveLength(2);
  },
);

test('Llama on Bedrock gets words and tool blocks in turns of their own, and no status', async (t) => {
  const message = 'Conversation blocks and tool use blocks cannot be provided in the same turn.';
  const turns = [{ status: 400, code: 'ValidationException', message }, say('Hi.')];
  const settings = { model_id: 'meta.llama4' };
  const { reply, requests } = await play(t, { rail: 'bedrock', invoke, settings, turns });
  expect(reply?.text).toBe('Hi.');
  expect(requests[1]?.body.messages).toEqual([
    { role: 'user', content: [{ text: 'Go.' }] },
    { role: 'assistant', content: [{ toolUse: expect.anything() }] },
    {
      role: 'user',
      content: [{ toolResult: { toolUseId: 'c1', content: [{ json: { error: 'No.' } }] } }],
    },
    { role: 'assistant', content: [{ text: expect.any(String) }] },
    { role: 'user', content: [{ text: 'Hurry.' }] },
  ]);
});
