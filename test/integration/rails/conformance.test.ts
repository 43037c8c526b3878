import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { answer, callTool, say, together } from '../../../src-main/rails/scripted.ts';
import { CALL_ENDINGS, type CallEnding } from '../../../src-shared/call-endings.ts';
import { RAIL_NAMES, type RailName } from '../../../src-shared/config.ts';
import { NO_USAGE } from '../../../src-shared/model.ts';
import { play, requestFor } from '../../support/rail-scene.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { SMALL_PNG } from '../../support/small-picture.ts';
import { DUMMY_KEYS, STAND_IN_USAGE, type Turn } from '../../support/stand-in-model.ts';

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

const API_RAILS: RailName[] = ['anthropic', 'openai', 'bedrock'];
const VENDOR_RAILS: RailName[] = [...API_RAILS, 'claude_code', 'codex'];

const PAGE = { status: 200, body: '<html>', headers: { 'content-type': 'text/html' } };
const refusal = (status: number, code: string, message = 'Not this time.') => ({
  status,
  code,
  message,
  headers: { 'retry-after': '0' },
});

/**
 * Every ending but `answered`, which the first test plays. `on` lists the rails that can meet the
 * case, and `reported` says that the model ran. The plans' usage limits are in vendor-clis.test.ts.
 */
const ENDINGS: {
  ending: Exclude<CallEnding, 'answered'>;
  given: string;
  turn: Turn;
  on?: RailName[];
  settings?: { timeout_seconds: number };
  reported?: boolean;
}[] = [
  { ending: 'cut-off', given: 'a reply at its cap', turn: { text: 'Half', cutOff: true } },
  {
    ending: 'refused',
    given: 'a filtered reply',
    turn: { ...callTool('state.save'), refused: true },
    reported: true,
  },
  {
    ending: 'refused',
    given: 'a flagged prompt',
    turn: refusal(403, 'Denied', 'Your input was flagged.'),
  },
  {
    ending: 'too-long',
    given: 'a long prompt',
    turn: refusal(400, 'ValidationException', 'prompt is too long'),
  },
  { ending: 'malformed', given: 'a 400', turn: refusal(400, 'ValidationException') },
  { ending: 'crashed', given: 'a program that fails', turn: refusal(429, 'Any'), on: ['external'] },
  {
    ending: 'crashed',
    given: 'a program that hangs',
    turn: 'hang',
    settings: { timeout_seconds: 0.2 },
    on: ['claude_code', 'codex', 'external'],
  },
  {
    ending: 'lost',
    given: 'no reply in time',
    turn: 'hang',
    settings: { timeout_seconds: 0.2 },
    on: API_RAILS,
  },
  { ending: 'lost', given: 'a reply cut after its 200', turn: 'cut' },
  { ending: 'lost', given: 'a 504', turn: refusal(504, 'Timeout') },
  { ending: 'outage', given: 'a 429', turn: refusal(429, 'ThrottlingException') },
  { ending: 'outage', given: 'a web page', turn: PAGE, on: [...API_RAILS, 'claude_code'] },
  // Codex reports a page in the same words as a stream that ended early.
  { ending: 'lost', given: 'a web page', turn: PAGE, on: ['codex'] },
  {
    ending: 'usage-limit',
    given: 'a spent allowance',
    turn: refusal(400, 'Limit', 'You will regain access on 2031-02-01 at 00:00 UTC.'),
  },
  { ending: 'signed-out', given: 'a 401', turn: refusal(401, 'UnrecognizedClientException') },
  {
    ending: 'needs-owner',
    given: 'an empty account',
    turn: { status: 402, code: 'Billing', message: 'Pay first.' },
  },
];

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

  test.for(ENDINGS.filter(({ on = VENDOR_RAILS }) => on.includes(rail)))(
    'ends a call as $ending for $given',
    async ({ ending, turn, settings, reported = false }, t) => {
      const scene = { rail, invoke: requestFor('Go.'), settings, turns: [turn] };
      const { reply, failure } = await play(t, scene);
      if (ending === 'cut-off') return expect(reply?.cutOff).toBe(true);
      const { kind, concerns, mayBeBilled } = CALL_ENDINGS[ending];
      expect(failure).toMatchObject({ ending, kind, mayBeBilled: mayBeBilled || reported });
      if (kind !== 'attempt') expect(failure?.scope).toBe(concerns);
      expect(failure?.message).not.toMatch(/\n\s+at /);
    },
  );

  test('sends half of an emoji as a whole character', async (t) => {
    const turns = [callTool('state.save')];
    const { requests } = await play(t, { rail, invoke: requestFor('fine \ud83d'), turns });
    expect(JSON.stringify(requests[0]?.body)).toContain('fine \ufffd');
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
