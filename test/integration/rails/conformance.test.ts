import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { answer, callTool, say, together } from '../../../src-main/rails/scripted.ts';
import { RAIL_NAMES } from '../../../src-shared/config.ts';
import { NO_USAGE } from '../../../src-shared/model.ts';
import { play, requestFor } from '../../support/rail-scene.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { SMALL_PNG } from '../../support/small-picture.ts';
import { DUMMY_KEYS, STAND_IN_USAGE } from '../../support/stand-in-model.ts';

const OWN_KEY = {
  anthropic: 'ANTHROPIC_API_KEY',
  openai: 'OPENAI_API_KEY',
  bedrock: 'AWS_ACCESS_KEY_ID',
  claude_code: 'CLAUDE_CODE_OAUTH_TOKEN',
  codex: undefined,
  external: undefined,
};

const secondTurn = requestFor('', {
  messages: [
    { role: 'user', content: [{ type: 'text', text: 'Find a tuner in Zürich 🎹' }] },
    {
      role: 'assistant',
      content: [
        { type: 'tool_call', id: 'c1', name: 'state.save', arguments: { note: 'earlier-call' } },
      ],
    },
    {
      role: 'user',
      content: [
        {
          type: 'tool_result',
          call_id: 'c1',
          name: 'state.save',
          output: { note: 'earlier-result' },
          is_error: false,
        },
      ],
    },
  ],
});

function withPicture() {
  const kept = join(scratchFolder(), 'kept');
  writeFileSync(kept, SMALL_PNG);
  const pictures = [
    {
      sha256: 'a1',
      media_type: 'image/png' as const,
      width: 40,
      height: 30,
      file: '/run/logo.png',
    },
  ];
  const messages = secondTurn.messages.map(({ role, content }) => ({
    role,
    content: content.map((block) =>
      block.type === 'tool_result' ? { ...block, pictures } : block,
    ),
  }));
  return { ...secondTurn, messages, pictureFiles: { a1: kept } };
}

describe.each(RAIL_NAMES)('the %s rail', (rail) => {
  // A command of the owner's has no way to report tokens, or why it failed.
  const plainCommand = rail === 'external';

  test('carries a conversation to the model, and its calls, tokens and cost back', async (t) => {
    const turn = together(
      say('Saving – två'),
      callTool('state.save', { checkpoint: { n: 42 } }),
      callTool('state.save'),
    );
    const { reply, failure, requests } = await play(t, { rail, invoke: secondTurn, turns: [turn] });

    expect(failure).toBeUndefined();
    expect(reply).toMatchObject({
      text: 'Saving – två',
      toolCalls: [
        { name: 'state.save', arguments: { checkpoint: { n: 42 } } },
        { name: 'state.save', arguments: {} },
      ],
      usage: plainCommand ? NO_USAGE : STAND_IN_USAGE,
    });
    expect(new Set(reply?.toolCalls.map(({ id }) => id)).size).toBe(2);
    if (plainCommand) expect(reply?.cost.usd).toBeNull();
    else expect(reply?.cost.usd).toBeGreaterThan(0);

    expect(requests).toHaveLength(1);
    const sent = JSON.stringify(requests);
    for (const part of ['Zürich 🎹', 'earlier-call', 'earlier-result', 'Saves the checkpoint'])
      expect(sent).toContain(part);
    expect(sent.match(/careful agent/g)).toHaveLength(1);
    const keysSent = Object.entries(DUMMY_KEYS).filter(([, key]) => sent.includes(key));
    expect(keysSent.map(([name]) => name)).toEqual(OWN_KEY[rail] ? [OWN_KEY[rail]] : []);
  });

  if (plainCommand) {
    test('keeps its wire when a result has a picture', async (t) => {
      const turns = [callTool('state.save')];
      const plain = await play(t, { rail, invoke: secondTurn, turns });
      const { requests, takesPictures } = await play(t, { rail, invoke: withPicture(), turns });
      expect(requests[0]?.body.prompt).toBe(plain.requests[0]?.body.prompt);
      expect(takesPictures).toBeUndefined();
    });
  } else {
    test('shows the model the picture of a result, and gains no tool by it', async (t) => {
      const turns = [callTool('state.save')];
      const { requests, takesPictures } = await play(t, { rail, invoke: withPicture(), turns });
      const { body } = requests[0] ?? {};
      expect(JSON.stringify(body).split(SMALL_PNG.toString('base64'))).toHaveLength(2);
      expect(JSON.stringify(body)).not.toContain('/run/logo.png');
      if (rail === 'claude_code' || rail === 'codex') expect(body.tools).toEqual([]);
      expect(takesPictures).toBe(true);
    });

    test('learns from a refusal that its model takes no pictures', async (t) => {
      const message = 'This model does not support image input.';
      const turns = [{ status: 400, code: 'ValidationException', message }];
      expect(await play(t, { rail, invoke: withPicture(), turns })).toMatchObject({
        failure: { kind: 'attempt', code: 'pictures_refused' },
        takesPictures: false,
      });
    });

    test('tells a prompt that is too long from other refusals', async (t) => {
      const turns = [{ status: 400, code: 'ValidationException', message: 'prompt is too long' }];
      const { failure } = await play(t, { rail, invoke: secondTurn, turns });
      expect(failure).toMatchObject({ kind: 'attempt', code: 'prompt_too_long' });
    });
  }

  test('returns a bare answer whole, with tools on offer and a field named text', async (t) => {
    const proposal = { text: 'I can do this.', price: 15 };
    const invoke = requestFor('Bid.', { expects: 'object' });
    const { reply } = await play(t, { rail, invoke, turns: [answer(proposal)] });
    expect(reply).toMatchObject({ text: JSON.stringify(proposal), toolCalls: [] });
  });

  test('survives tool arguments that are no object, and counts every call made', async (t) => {
    const turns = [{ toolCalls: [{ name: 'state.save', malformed: '{"checkpoint": ' }] }];
    const { reply, requests } = await play(t, { rail, invoke: requestFor('Go.'), turns });
    if (requests.length === 1) expect(reply?.toolCalls[0]?.malformed).toMatch(/JSON object/);
    else expect(reply).toMatchObject({ stopReason: 'envelope_unparsed', toolCalls: [] });
    expect(reply?.usage.output_tokens).toBe(plainCommand ? 0 : 7 * requests.length);
  });

  test.for([
    { status: 401, code: 'UnrecognizedClientException', kind: 'needs-owner' },
    { status: 429, code: 'ThrottlingException', kind: 'outage' },
    { status: 400, code: 'ValidationException', kind: 'attempt' },
  ])('sorts a $status as $kind', async ({ status, code, kind }, t) => {
    const turns = [{ status, code, message: 'Not this time.', headers: { 'retry-after': '0' } }];
    const { failure } = await play(t, { rail, invoke: requestFor('Go.'), turns });
    expect(failure?.kind).toBe(plainCommand ? 'attempt' : kind);
    expect(failure?.message).not.toMatch(/\n\s+at /);
  });

  test('stops a call that is cancelled', async (t) => {
    const { failure } = await play(t, { rail, invoke: requestFor('Go.'), cancelOnceAsked: true });
    expect(failure?.message).toBe('Cancelled.');
  });

  test('says that it is ready and lists its models, without calling one', async (t) => {
    const { status, models, requests, failure } = await play(t, { rail, inspect: true });
    expect(failure).toBeUndefined();
    expect(status).toMatchObject({ installed: true, signedIn: expect.toBeOneOf([true, null]) });
    if (!plainCommand) expect(models?.length).toBeGreaterThan(1);
    expect(requests).toEqual([]);
  });

  test('asks for the owner when it has nothing to sign in with', async (t) => {
    const env = Object.fromEntries(Object.keys(DUMMY_KEYS).map((name) => [name, null]));
    const settings = { extra_args: [], command: ['no-such-program'] };
    // A compatible server may need no key, and only its refusal tells.
    const turns = [{ status: 401, message: 'No key.' }];
    const { failure } = await play(t, { rail, env, settings, turns, invoke: requestFor('Go.') });
    expect(failure).toMatchObject({
      kind: 'needs-owner',
      message: expect.stringMatching(/Sign in|settings/i),
    });
  });
});
