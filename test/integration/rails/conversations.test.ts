// Whole runs of the loop over the three APIs.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { imageTools } from '../../../src-main/capabilities/image-generate.ts';
import { SpendCaps } from '../../../src-main/controls/spend-caps.ts';
import { createRail } from '../../../src-main/rails/index.ts';
import { connect } from '../../../src-main/rails/openai/connection.ts';
import { generateWithOpenAi } from '../../../src-main/rails/openai/image.ts';
import { callTool, complete, scriptedRail } from '../../../src-main/rails/scripted.ts';
import { pictureTool } from '../../support/picture-tool.ts';
import { bareMachine, contextOf, standInModel } from '../../support/rail-scene.ts';
import { testRuntime, testTool } from '../../support/runtime.ts';
import { SMALL_PNG } from '../../support/small-picture.ts';
import type { Turn } from '../../support/stand-in-model.ts';
import { startToolRun } from '../../support/tool-run.ts';

const refusal = (message: string, status = 400) => ({
  status,
  code: 'ValidationException',
  message,
});
const thinks = (thinking: string, tool = 'state.load') => ({ ...callTool(tool), thinking });
const done = complete('done');
const tools = [pictureTool, testTool('page', () => ({ output: { text: 'word '.repeat(3000) } }))];

describe.each(['anthropic', 'openai', 'responses', 'bedrock'] as const)('over %s', (api) => {
  async function scene(turns: Turn[], contextBudget = 0) {
    const queue = [...turns];
    const model = await standInModel(({ path }) =>
      api === 'responses' && path.includes('chat') ? refusal('Use /v1/responses.') : queue.shift()!,
    );
    // The AWS SDK reads the process's own environment.
    for (const [name, value] of Object.entries(model.env)) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
    const settings = model.settings[api === 'responses' ? 'openai' : api];
    const start = async (changes = {}, directory?: string) => {
      const rail = await createRail(contextOf({ ...settings, ...changes }, bareMachine(model.env)));
      return { ...(await testRuntime([], { rail, directory, settings: { contextBudget } })), rail };
    };
    const bodies = () =>
      model.requests
        .filter(({ path }) => api !== 'responses' || !path.includes('chat'))
        .map(({ body }) => JSON.stringify(body));
    const thoughts = () => bodies().map((body) => body.match(/THOUGHT_\w/g)?.join(' ') ?? '');
    return { ...(await start()), start, bodies, thoughts };
  }

  test('a refused reply ends the run at once, and its call is not made', async () => {
    const { run, payloads, bodies } = await scene([
      { ...callTool('page'), text: 'Sure, I', refused: true },
    ]);
    expect(await run({ tools, finish: { by: 'text' } })).toMatchObject({
      status: 'failed',
      result: { error: 'content_refused', reason: expect.stringContaining('for its content') },
    });
    expect([bodies().length, payloads('tool.called')]).toEqual([1, []]);
  });

  test('a window that a refusal names is kept to from then on', async () => {
    const tooLong = refusal('prompt is too long: 11000 tokens > 8192 maximum');
    const pages = [callTool('page'), callTool('page'), callTool('page')];
    const { run, bodies } = await scene([...pages, tooLong, ...pages, done]);
    expect((await run({ tools })).status).toBe('completed');
    const fits = bodies().map((body) => body.length / 4 < 8192);
    expect(fits.slice(3)).toEqual([false, true, true, true, true]);
  });

  test('thinking goes back until a fold, and stays out of the journal', async () => {
    const turns = [
      thinks('THOUGHT_A', 'page'),
      thinks('THOUGHT_B', 'page'),
      thinks('THOUGHT_C'),
      done,
    ];
    const { run, thoughts, store } = await scene(turns, 7000);
    expect((await run({ tools })).status).toBe('completed');
    expect(thoughts()).toEqual(['', 'THOUGHT_A', '', 'THOUGHT_C']);
    expect(JSON.stringify(store.journal.read({}))).not.toContain('THOUGHT');
  });

  test('thinking outlasts a restart, but never reaches another model', async () => {
    const down = { status: 503, message: 'Down.' };
    const { run, start, store, thoughts } = await scene([
      thinks('THOUGHT_A'),
      down,
      down,
      thinks('THOUGHT_B'),
      done,
    ]);
    const { run_id: id } = await run();
    await (await start({}, store.directory)).run({}, { id });
    await (await start({ model_id: 'another-model' }, store.directory)).run({}, { id });
    expect(thoughts()).toEqual(['', 'THOUGHT_A', 'THOUGHT_A', '', 'THOUGHT_B']);
  });

  test('thinking that is refused is left out, and the run goes on', async () => {
    const { run, thoughts } = await scene([
      thinks('THOUGHT_A'),
      refusal('Invalid `signature` in `thinking` block.'),
      done,
    ]);
    expect((await run()).status).toBe('completed');
    expect(thoughts()).toEqual(['', 'THOUGHT_A', '']);
  });

  test.for([
    ['No endpoints found that support image input', 404, false],
    ['Could not process image', 400, true],
  ] as const)(
    'after "%s" the model is told, and the run goes on',
    async ([said, status, takes]) => {
      const look = callTool('look');
      const { run, rail, bodies } = await scene([look, { status, message: said }, look, done]);
      expect((await run({ tools })).status).toBe('completed');
      const shown = bodies().map((body) => body.includes(SMALL_PNG.toString('base64')));
      expect(shown).toEqual([false, true, false, takes]);
      expect(bodies()[2]).toContain(takes ? 'refused the request' : 'takes no pictures');
      expect(rail.takesPictures).toBe(takes);
    },
  );

  if (api === 'openai') {
    test("a call's signature goes back on it, and Mistral gets a turn before a picture", async () => {
      const extra_content = { google: { thought_signature: 'THOUGHT_A' } };
      const call = { id: 'c1', function: { name: 'look', arguments: '{}' }, extra_content };
      const signed = { status: 200, body: { choices: [{ message: { tool_calls: [call] } }] } };
      const order = refusal("Unexpected role 'user' after role 'tool'");
      const { run, bodies } = await scene([signed, order, done]);
      expect((await run({ tools })).status).toBe('completed');
      expect(JSON.parse(bodies()[2]!).messages.slice(2)).toMatchObject([
        { tool_calls: [{ extra_content }] },
        { role: 'tool' },
        { role: 'assistant' },
        { role: 'user', content: [{ type: 'text' }, { type: 'image_url' }] },
      ]);
    });
  }

  if (api === 'bedrock') {
    test("redacted reasoning goes back, and another maker's model gets a picture beside the result", async () => {
      const content = [
        { reasoningContent: { redactedContent: 'AAEC/w==' } },
        { toolUse: { toolUseId: 'c1', name: 'look', input: {} } },
      ];
      const { start, bodies } = await scene([
        { status: 200, body: { output: { message: { content } } } },
        done,
      ]);
      const { run } = await start({ model_id: 'us.meta.llama4-scout' });
      expect((await run({ tools })).status).toBe('completed');
      expect(JSON.parse(bodies()[1]!).messages.slice(1)).toMatchObject([
        { content },
        { content: [{ toolResult: { content: [{ json: {} }] } }, { image: { format: 'png' } }] },
      ]);
    });
  }

  test("knows its model's window from the price list", async () => {
    const { rail, start } = await scene([]);
    expect(await rail.contextWindow?.()).toBeGreaterThanOrEqual(200_000);
    expect(await (await start({ model_id: 'new-model' })).rail.contextWindow?.()).toBeUndefined();
  });
});

describe('image.generate', () => {
  async function drawing(turn: Turn = {}) {
    const model = await standInModel([turn]);
    const context = contextOf(model.settings.openai);
    const generateImage = (prompt: string, signal: AbortSignal) =>
      generateWithOpenAi(context, connect(context), prompt, signal);
    return { model, tools: imageTools({ ...scriptedRail([]), generateImage }) };
  }

  test('is offered by OpenAI itself, and by no compatible server', async () => {
    const offered = async (base_url?: string) =>
      imageTools(await createRail(contextOf({ adapter: 'openai', base_url }))).length;
    expect([await offered(), await offered('http://127.0.0.1:1/v1')]).toEqual([1, 0]);
  });

  test('saves the picture in the format that its name says, and spends nothing on a bad path', async () => {
    const { model, tools } = await drawing();
    const { store, payloads } = await testRuntime([]);
    const run = await startToolRun(store, tools);
    mkdirSync(join(run.folder, 'folder.png'));
    writeFileSync(join(run.folder, 'file'), '');
    for (const path of ['../kite.png', 'kite.txt', 'folder.png', 'file/kite.png'])
      expect(await run.refusal('image.generate', { prompt: 'A kite', path })).toMatch(
        /path|folder/,
      );
    expect(model.requests).toEqual([]);

    await run.call('image.generate', { prompt: 'A kite', path: 'art/kite.png' });
    expect(readFileSync(join(run.folder, 'art', 'kite.png'))).toEqual(SMALL_PNG);
    expect(model.requests[0]?.body).toMatchObject({ prompt: 'A kite' });
    expect(await run.call('image.generate', { prompt: 'A kite', path: 'kite.jpg' })).toMatchObject({
      media_type: 'image/jpeg',
      width: 40,
    });
    expect(payloads('tool.result').at(-1)?.pictures).toHaveLength(1);
  });

  test('counts against the caps', async () => {
    const { model, tools } = await drawing();
    const { run, store } = await testRuntime(() =>
      callTool('image.generate', { prompt: 'A kite', path: 'kite.png' }),
    );
    const caps = new SpendCaps({ storage: store, limits: () => ({ day_usd: 0.05 }) });
    const { suspension } = await run({ tools, controls: { model: [caps] } });
    expect(suspension?.code).toBe('spend_cap_day_usd');
    expect(model.requests).toHaveLength(2);
    expect(store.spend.total().usd).toBeCloseTo((2 * (10 * 5 + 1000 * 30)) / 1e6, 6);
  });

  test('an account that may not make pictures gets an error result, and is not paused', async () => {
    const { tools } = await drawing({ status: 403, message: 'Verify your organization.' });
    const run = await startToolRun((await testRuntime([])).store, tools);
    expect(await run.refusal('image.generate', { prompt: 'A kite', path: 'kite.png' })).toContain(
      'may not use',
    );
  });
});
