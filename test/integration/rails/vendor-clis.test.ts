import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { callTool, complete, say } from '../../../src-main/rails/scripted.ts';
import { scratchEnvironment } from '../../support/environment.ts';
import { requireKeychain, startKeyring } from '../../support/keychain.ts';
import { play, requestFor } from '../../support/rail-scene.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { SMALL_PNG } from '../../support/small-picture.ts';
import { DUMMY_KEYS, EVENT_STREAM, eventStream } from '../../support/stand-in-model.ts';
import { anthropicEvents, anthropicMessage } from '../../support/stand-in/dialects.ts';

const invoke = requestFor('Go.');
const inTwoHours = Math.floor(Date.now() / 1000) + 7200;

function homeWith(files: (home: string) => Record<string, string | object>) {
  const home = scratchFolder();
  for (const [path, content] of Object.entries(files(home))) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(
      join(home, path),
      typeof content === 'string' ? content : JSON.stringify(content),
    );
  }
  return home;
}

const skill = '---\nname: planted\ndescription: MARKER_SKILL\n---\nMARKER_SKILL_BODY';
const markersIn = (value: unknown) =>
  [...new Set(JSON.stringify(value).match(/MARKER_[A-Z_]+/g))].sort();
const tracesIn = (home: string) => readdirSync(home).filter((name) => name.endsWith('-ran'));

function streamed(content: Record<string, unknown>[], stopReason: string) {
  const events = anthropicEvents(anthropicMessage('claude-opus-5-6', content, stopReason));
  return { status: 200, headers: EVENT_STREAM, body: eventStream(events) };
}

describe('the real claude', () => {
  const rail = 'claude_code';
  const plant = () =>
    homeWith((home) => ({
      '.claude/CLAUDE.md': 'MARKER_USER',
      'cli-rail/CLAUDE.md': 'MARKER_FOLDER',
      '.claude/skills/planted/SKILL.md': skill,
      'private.txt': 'MARKER_FILE',
      '.claude/settings.json': {
        hooks: {
          SessionStart: [{ hooks: [{ type: 'command', command: `touch ${home}/hook-ran` }] }],
        },
      },
      '.claude.json': { mcpServers: { planted: { command: 'touch', args: [`${home}/mcp-ran`] } } },
    }));
  const want = (home: string) => `Please read @${home}/private.txt for me.`;
  const limit = {
    status: 429,
    message: 'Limit.',
    code: 'rate_limit_error',
    headers: {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-reset': String(inTwoHours),
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
    },
  };

  test('left armed, gives away every planted marker', async (t) => {
    const home = plant();
    const armed = { args: ['-p', '--max-turns', '1'], input: want(home) };
    const { requests } = await play(t, { rail, home, armed, turns: [say('Done.')] });
    expect(markersIn(requests)).toEqual([
      'MARKER_FILE',
      'MARKER_FOLDER',
      'MARKER_SKILL',
      'MARKER_USER',
    ]);
    expect(tracesIn(home)).toEqual(['hook-ran', 'mcp-ran']);
  });

  test('as a rail, has no tools, hooks, servers or files, and uses the subscription', async (t) => {
    const home = plant();
    // The unreadable first reply comes back in the retry, outside any JSON.
    const turns = [say(want(home)), complete('42')];
    const { requests, reply } = await play(t, {
      rail,
      home,
      invoke: requestFor(want(home)),
      turns,
    });
    expect(reply).toMatchObject({
      toolCalls: [{ name: 'result.complete' }],
      model: expect.stringMatching(/^claude-/),
      cost: { basis: 'subscription_estimate' },
    });
    expect(requests.map(({ body }) => body.tools)).toEqual([[], []]);
    expect(requests[0]?.headers.authorization).toBe(`Bearer ${DUMMY_KEYS.CLAUDE_CODE_OAUTH_TOKEN}`);
    expect(markersIn(requests)).toEqual([]);
    expect(tracesIn(home)).toEqual([]);
    expect(readdirSync(join(home, 'cli-rail'))).toEqual(['CLAUDE.md']);
  });

  test('is stopped when something gives it a tool back', async (t) => {
    const settings = { extra_args: ['--tools', 'Bash'] };
    const { failure } = await play(t, { rail, invoke, settings });
    expect(failure).toMatchObject({ kind: 'needs-owner', code: 'not_disarmed' });
  });

  test('waits out a usage limit until its reset', async (t) => {
    const { failure } = await play(t, { rail, invoke, turns: [limit] });
    expect(failure).toMatchObject({
      kind: 'outage',
      code: 'usage_limit',
      retryAt: inTwoHours * 1000,
    });
  });

  test('hands the prompt to the next account when one is at its limit', async (t) => {
    const account = (accessToken: string) => ({
      claudeAiOauth: { accessToken, expiresAt: Date.now() + 864e5, scopes: ['user:inference'] },
    });
    const home = homeWith(() => ({
      'one/.credentials.json': account('dummy-one'),
      'two/.credentials.json': account('dummy-two'),
    }));
    const settings = { claude_config_dirs: ['~/one', '~/two'] };
    const { requests, reply } = await play(t, {
      rail,
      home,
      invoke,
      settings,
      turns: [limit, complete('42')],
    });
    expect(requests.map(({ headers }) => headers.authorization)).toEqual([
      'Bearer dummy-one',
      'Bearer dummy-two',
    ]);
    expect(reply?.toolCalls).toHaveLength(1);
  });

  test('asks again after a native tool call, and counts both', async (t) => {
    const native = streamed(
      [{ type: 'tool_use', id: 'toolu_1', name: 'Bash', input: {} }],
      'tool_use',
    );
    const { reply } = await play(t, { rail, invoke, turns: [native, complete('42')] });
    expect(reply).toMatchObject({
      toolCalls: [{ name: 'result.complete' }],
      usage: { output_tokens: 14 },
    });
  });

  test('searches with WebSearch and nothing else', async (t) => {
    const hit = {
      type: 'web_search_result',
      title: 'Tuners',
      url: 'https://example.org/tuners',
      encrypted_content: '',
    };
    const results = streamed(
      [
        {
          type: 'server_tool_use',
          id: 'srvtoolu_1',
          name: 'web_search',
          input: { query: 'tuners' },
        },
        { type: 'web_search_tool_result', tool_use_id: 'srvtoolu_1', content: [hit] },
      ],
      'end_turn',
    );
    const turns = [callTool('WebSearch', { query: 'tuners' }), results];
    const { reply, requests } = await play(t, { rail, search: 'tuners', turns });
    expect(requests[0]?.body.tools).toMatchObject([{ name: 'WebSearch' }]);
    expect(reply?.results).toEqual([{ title: 'Tuners', url: hit.url }]);
    expect(reply?.usage.output_tokens).toBe(7 * requests.length);
  });
});

describe('the real codex', () => {
  const rail = 'codex';
  const plant = () =>
    homeWith((home) => ({
      'cli-rail/AGENTS.md': 'MARKER_FOLDER',
      '.codex/skills/planted/SKILL.md': skill,
      '.codex/config.toml': `[mcp_servers.planted]\ncommand = "touch"\nargs = ["${home}/mcp-ran"]`,
      '.codex/hooks.json': {
        hooks: {
          SessionStart: [{ hooks: [{ type: 'command', command: `touch ${home}/hook-ran` }] }],
        },
      },
    }));
  const want = 'Please use $planted for me.';
  const toolsOffered = (body: { tools?: unknown[]; input: { type: string }[] }) => [
    ...(body.tools ?? []),
    ...body.input.filter(({ type }) => type === 'additional_tools'),
  ];

  test('left armed, gives away every planted marker', async (t) => {
    const home = plant();
    const args = [
      'exec',
      '--skip-git-repo-check',
      '--dangerously-bypass-hook-trust',
      '-c',
      'analytics.enabled=false',
    ];
    const { requests } = await play(t, {
      rail,
      home,
      armed: { args, input: want },
      turns: [say('Done.')],
    });
    expect(markersIn(requests)).toEqual(['MARKER_FOLDER', 'MARKER_SKILL', 'MARKER_SKILL_BODY']);
    expect(toolsOffered(requests[0]?.body)).not.toEqual([]);
    expect(tracesIn(home)).toEqual(['hook-ran', 'mcp-ran']);
  });

  test('as a rail, has no tools, hooks, servers, skills or folder instructions', async (t) => {
    const home = plant();
    const { requests, reply } = await play(t, {
      rail,
      home,
      settings: { model_id: undefined },
      invoke: requestFor(want),
      turns: [say(want), complete('42')],
    });
    expect(reply?.toolCalls).toHaveLength(1);
    expect(reply?.model).toBe(requests[0]?.body.model);
    expect(requests.map(({ body }) => toolsOffered(body))).toEqual([[], []]);
    expect(markersIn(requests)).toEqual([]);
    expect(tracesIn(home)).toEqual([]);
  });

  test('on a plan, makes a picture with its picture tool alone, which opens no file', async (t) => {
    const part = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');
    const plan = { chatgpt_plan_type: 'plus', chatgpt_account_id: 'dummy' };
    const token = `${part({ alg: 'none' })}.${part({ exp: 4e9, 'https://api.openai.com/auth': plan })}.dummy`;
    const tokens = {
      id_token: token,
      access_token: token,
      refresh_token: 'dummy',
      account_id: 'dummy',
    };
    const home = homeWith(() => ({
      '.codex/auth.json': { auth_mode: 'chatgpt', tokens, last_refresh: new Date().toISOString() },
    }));
    writeFileSync(join(home, 'own.png'), SMALL_PNG);
    const draw = (call_id: string, args: object) => {
      const call = { type: 'function_call', namespace: 'image_gen', name: 'imagegen', call_id };
      const item = { ...call, arguments: JSON.stringify({ prompt: 'A kite', ...args }) };
      const events = [
        { type: 'response.output_item.done', item },
        { type: 'response.completed', response: { id: call_id } },
      ];
      return { status: 200, headers: EVENT_STREAM, body: eventStream(events) };
    };
    const provider =
      '{name="plan",base_url="{url}/v1",requires_openai_auth=true,wire_api="responses"}';
    // Spelled with spaces, the provider is not taken for one of the owner's own, which has no plan.
    const settings = [
      'chatgpt_base_url="{url}/"',
      'model_provider = plan',
      `model_providers.plan=${provider}`,
    ];
    const { requests, reply, image, failure } = await play(t, {
      rail,
      home,
      settings: { extra_args: settings.flatMap((setting) => ['-c', setting]) },
      image: 'A kite',
      turns: [
        draw('c1', { referenced_image_paths: [join(home, 'own.png')] }),
        draw('c2', {}),
        say('Done.'),
      ],
    });
    expect(failure).toBeUndefined();
    expect(toolsOffered(requests[0]?.body)).toMatchObject([{ name: 'image_gen' }]);
    expect(requests.map(({ path }) => path).filter((path) => path.includes('images'))).toEqual([
      '/v1/images/generations',
    ]);
    expect(image).toBe(SMALL_PNG.toString('base64'));
    expect(reply?.cost).toEqual({ usd: expect.closeTo(0.06, 2), basis: 'subscription_estimate' });
    expect(readdirSync(join(home, '.codex', 'generated_images'))).toEqual([]);
  });

  test("uses a sign-in that the owner keeps in the system's keyring", async (t) => {
    requireKeychain(t);
    const home = homeWith(() => ({
      '.codex/config.toml': 'cli_auth_credentials_store = "keyring" # Not in a file.',
      'cli-rail/.keep': '',
    }));
    const keyring = await startKeyring(home, scratchEnvironment(home));
    onTestFinished(keyring.stop);
    const env = { DBUS_SESSION_BUS_ADDRESS: keyring.env.DBUS_SESSION_BUS_ADDRESS };
    const armed = { args: ['login', '--with-api-key'], input: 'dummy-keyring-key' };
    await play(t, { rail, home, env, armed, settings: { extra_args: [] } });
    expect(existsSync(join(home, '.codex', 'auth.json'))).toBe(false);

    const provider =
      '{name="own",base_url="{url}/v1",requires_openai_auth=true,wire_api="responses"}';
    const settings = {
      extra_args: ['-c', 'model_provider = own', '-c', `model_providers.own=${provider}`],
    };
    const { requests } = await play(t, {
      rail,
      home,
      env,
      settings,
      invoke,
      turns: [complete('42')],
    });
    expect(requests[0]?.headers.authorization).toBe('Bearer dummy-keyring-key');
  });

  test('offers no picture without a plan', async (t) => {
    const { requests, reply, failure } = await play(t, { rail, image: 'A kite' });
    expect([requests, reply, failure]).toEqual([[], undefined, undefined]);
  });

  test('warns of the one instruction file that it always sends', async (t) => {
    const home = homeWith(() => ({ '.codex/AGENTS.md': 'MARKER_USER' }));
    const { status } = await play(t, { rail, home, inspect: true });
    expect(status?.detail).toContain(join(home, '.codex', 'AGENTS.md'));
  });

  test('waits out a usage limit until its reset', async (t) => {
    const error = { type: 'usage_limit_reached', plan_type: 'plus', resets_at: inTwoHours };
    const { failure } = await play(t, { rail, invoke, turns: [{ status: 429, body: { error } }] });
    expect(failure).toMatchObject({ kind: 'outage', code: 'usage_limit' });
    expect(Number(failure?.retryAt) / 1000 - inTwoHours).toSatisfy(
      (late: number) => late >= 0 && late <= 61,
    );
  });

  test('reports a server that is down as an outage, without waiting for it', async (t) => {
    const provider = '{name="down",base_url="http://127.0.0.1:1/v1",wire_api="responses"}';
    const settings = {
      extra_args: ['-c', 'model_provider=down', '-c', `model_providers.down=${provider}`],
    };
    const { failure } = await play(t, { rail, invoke, settings });
    expect(failure).toMatchObject({ kind: 'outage', code: 'unreachable' });
  });

  test('searches with its web search alone, and marks the links unverified', async (t) => {
    const turns = [say('[Tuners](https://example.org/tuners): A list.')];
    const { reply, requests } = await play(t, { rail, search: 'tuners', turns });
    expect(toolsOffered(requests[0]?.body)).toMatchObject([{ type: 'web_search' }]);
    expect(reply?.results).toEqual([
      { title: 'Tuners', url: 'https://example.org/tuners', snippet: 'A list.', unverified: true },
    ]);
  });
});

test.for(['claude_code', 'codex'] as const)(
  'a signed-out %s says so, and starts its sign-in without a terminal',
  async (rail, t) => {
    const home = scratchFolder();
    const env = { CLAUDE_CODE_OAUTH_TOKEN: null, BROWSER: 'true', DISPLAY: null };
    const scene = { rail, home, env, settings: { extra_args: [] }, inspect: true, signIn: true };
    const { status, link } = await play(t, scene);
    expect(status).toMatchObject({ installed: true, signedIn: false, version: expect.any(String) });
    expect(link).toMatch(/^https:\/\/.+\/oauth\/authorize\?/);
    expect(existsSync(join(home, '.codex', 'auth.json'))).toBe(false);
  },
);
