import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fileTools } from '../../../src-main/capabilities/files/tools.ts';
import { humanTools } from '../../../src-main/capabilities/human.ts';
import { maxCalls } from '../../../src-main/controls/max-calls.ts';
import { timeout } from '../../../src-main/controls/timeout.ts';
import { callTool, complete, say, scriptedRail } from '../../../src-main/rails/scripted.ts';
import { contextAt } from '../../../src-main/runtime/context-at.ts';
import { defaultContextBudget } from '../../../src-main/runtime/context-budget.ts';
import type { Storage } from '../../../src-main/runtime/storage.ts';
import { Failure } from '../../../src-shared/failure.ts';
import { type ModelRequest, NO_USAGE } from '../../../src-shared/model.ts';
import { scriptedClock } from '../../support/clock.ts';
import { pictureTool } from '../../support/picture-tool.ts';
import { testRuntime, testTool } from '../../support/runtime.ts';
import { SMALL_PNG } from '../../support/small-picture.ts';

const blocksOf = (request?: ModelRequest) =>
  request?.messages.flatMap(({ content }) => content) ?? [];
const resultsOf = (request?: ModelRequest) =>
  blocksOf(request).filter((block) => block.type === 'tool_result');
const newestText = (request: ModelRequest) =>
  request.messages.at(-1)?.content.findLast((block) => block.type === 'text')?.text ?? '';
const rebuilt = ({ journal }: Storage) =>
  journal.read({ kinds: ['model.request'] }).map((event) => contextAt(journal, event).messages);
const sent = (requests: ModelRequest[]) => requests.map(({ messages }) => messages);
const times = <Step>(count: number, step: (n: number) => Step) =>
  Array.from({ length: count }, (_, n) => step(n));

const pageText = (n: unknown) => `Page ${n}. ${'word '.repeat(800)}End of ${n}.`;
const page = testTool('page', ({ n }) => ({ output: { text: pageText(n) } }));
const pages = (count: number) => times(count, (n) => callTool('page', { n }));
const read = fileTools().filter(({ name }) => name === 'files.read');
const done = complete('done');
const settings = { contextBudget: 8000, maxIterations: 100 };

describe('results', () => {
  test('get 70% of the window by default, and at most 100,000 tokens', async () => {
    expect([32_000, 1_000_000].map(defaultContextBudget)).toEqual([22_400, 100_000]);
    const folds = async (window: number) => {
      const rail = { ...scriptedRail([...pages(10), done]), contextWindow: () => window };
      const { run, payloads } = await testRuntime([], {
        rail,
        settings: { contextBudget: undefined },
      });
      expect((await run({ tools: [page] })).status).toBe('completed');
      return payloads('run.folded').length;
    };
    expect([await folds(200_000), await folds(12_000)]).toEqual([0, 1]);
  });

  test('stay whole between folds, which are few, and every request is rebuilt exactly', async () => {
    const script = [...pages(12), say('Hm.'), ...pages(8), done];
    const { run, rail, store, payloads } = await testRuntime(script, { settings });
    const { status, run_id } = await run({ tools: [page, ...read] });
    expect(status).toBe('completed');

    const changed = rail.requests.slice(1).filter(({ messages }, index) => {
      const before = rail.requests[index]!.messages;
      return JSON.stringify(messages.slice(0, before.length)) !== JSON.stringify(before);
    });
    expect(changed).toHaveLength(payloads('run.folded').length);
    expect(changed.length).toSatisfy((folds: number) => folds > 1 && folds <= 5);
    for (const request of changed) expect(newestText(request)).toContain('use files.read');
    expect(rebuilt(store)).toEqual(sent(rail.requests));

    const file = String(resultsOf(changed[0])[0]?.output.note).split(' ').at(-1)!;
    const kept = readFileSync(join(store.artifacts.folder(run_id), file), 'utf8');
    expect(JSON.parse(kept)).toEqual({ text: pageText(0) });
  });

  test('fold to excerpts without files.read, and so do long arguments; some never fold', async () => {
    const script = [
      callTool('rules'),
      callTool('page', { n: 0, body: 'x'.repeat(5000) }),
      ...pages(6),
      done,
    ];
    const { run, rail, store } = await testRuntime(script, { settings });
    const { run_id } = await run({ tools: [page, { ...page, name: 'rules', keepWhole: true }] });
    const last = rail.requests.at(-1);
    const [rules, first] = resultsOf(last);
    expect(rules?.output).toHaveProperty('text');
    expect(first?.output.older_result).toBe(JSON.stringify({ text: pageText(0) }).slice(0, 400));
    expect(blocksOf(last).filter((block) => block.type === 'tool_call')[1]?.arguments).toEqual({
      n: 0,
      body: '[Left out to save room]',
    });
    expect(existsSync(join(store.artifacts.folder(run_id), '.folded'))).toBe(false);
  });

  test('one that is larger than the budget is cut to fit, also when no file can be written', async () => {
    const flood = testTool('flood', (_, { run }) => {
      writeFileSync(join(run.filesFolder(), '.folded'), 'In the way.');
      return { output: { text: '"quoted" '.repeat(50_000) } };
    });
    const { run, rail } = await testRuntime([callTool('flood'), done], { settings });
    expect((await run({ tools: [flood, ...read] })).status).toBe('completed');
    const { older_result, note } = resultsOf(rail.requests[1])[0]!.output;
    expect(JSON.stringify(older_result).length).toSatisfy((n: number) => n > 15_000 && n < 32_000);
    expect(note).toContain('Call the tool again');
  });

  test('are folded when the vendor finds the prompt too long', async () => {
    const tooLong = new Failure('attempt', 'prompt_too_long', 'Too long.');
    const { run, rail, store } = await testRuntime([...pages(4), tooLong, done]);
    expect((await run({ tools: [page] })).status).toBe('completed');
    expect(resultsOf(rail.requests[5]).map(({ output }) => 'text' in output)).toEqual([
      false,
      false,
      false,
      true,
    ]);
    expect(rebuilt(store)).toEqual(sent(rail.requests));
    const overgrown = await testRuntime([say('Hm.'), tooLong]);
    expect(await overgrown.run()).toMatchObject({
      status: 'failed',
      result: { error: 'Too long.' },
    });
  });

  test('stay within a small window that the task half fills, and a task beyond it is never sent', async () => {
    const small = { contextBudget: undefined, contextWindow: 4096 };
    const { run, rail } = await testRuntime([...pages(6), done], { settings: small });
    expect((await run({ tools: [page], goal: 'word '.repeat(1500) })).status).toBe('completed');
    for (const request of rail.requests)
      expect(JSON.stringify(request).length / 4).toBeLessThan(4096);

    expect((await run({ goal: 'word '.repeat(4000) })).suspension).toMatchObject({
      code: 'window_too_small',
      scope: 'run',
    });
    expect(rail.requests).toHaveLength(7);
  });

  test('of 300 calls fit the budget: old turns go to files, but for outside effects', async () => {
    const send = testTool('send', () => ({ output: { sent: true } }), { reach: 'outside' });
    const script = [callTool('send'), ...pages(300), done];
    const { run, rail, store } = await testRuntime(script, {
      settings: { ...settings, maxIterations: 400 },
    });
    const { status, run_id } = await run({
      tools: [send, page, ...read],
    });
    expect(status).toBe('completed');
    const last = rail.requests.at(-1)!;
    expect(resultsOf(last)[0]).toMatchObject({ name: 'send', output: { sent: true } });
    expect(resultsOf(last).length).toBeLessThan(100);
    expect(last.messages.every(({ role }, n) => role === (n % 2 ? 'assistant' : 'user'))).toBe(
      true,
    );
    expect(rebuilt(store)).toEqual(sent(rail.requests));

    // Following the files that are named, from the last prompt on, reaches every page.
    const named = (text: string) => text.match(/\.folded\/\w+\.txt/g) ?? [];
    let found = JSON.stringify(last.messages);
    const files = new Set(named(found));
    for (const file of files) {
      const text = readFileSync(join(store.artifacts.folder(run_id), file), 'utf8');
      found += text;
      for (const further of named(text)) files.add(further);
    }
    expect(new Set(found.match(/End of \d+/g)).size).toBe(300);
  });

  test('of an earlier wake do not crowd out the next one', async () => {
    const script = [...pages(15), callTool('human.request', { question: 'And?' }), done];
    const { run, rail } = await testRuntime(script, { settings });
    const tools = [page, ...read, ...humanTools];
    const { run_id: id } = await run({ tools });
    expect((await run({ tools }, { id })).status).toBe('completed');
    expect(newestText(rail.requests.at(-1)!)).toMatch(/\.folded\/.*End of 14\./);
  });

  test('a restart goes on with the same folds and pictures', async () => {
    const outage = new Failure('outage', 'unavailable', 'Down.');
    const before = scriptedRail([...pages(9), callTool('look'), outage], { takesPictures: true });
    const first = await testRuntime([], { rail: before, settings });
    const tools = [page, pictureTool, ...read];
    const { run_id: id } = await first.run({ tools });
    expect(first.payloads('run.folded')).toHaveLength(1);
    const after = scriptedRail([done], { takesPictures: true });
    const second = await testRuntime([], {
      rail: after,
      settings,
      directory: first.store.directory,
    });
    await second.run({ tools }, { id });
    expect(after.requests[0]).toEqual(before.requests.at(-1));
    expect(resultsOf(after.requests[0]).at(-1)?.pictures).toHaveLength(1);
  });

  test('a wake that was recorded with its older results cut is rebuilt so, and grows from there', async () => {
    const { run, rail, runtime, store } = await testRuntime([callTool('page', { n: 2 }), done]);
    const { id } = runtime.create({ purpose: 'goal', goal: 'A goal' });
    const note = (kind: string, payload: object) =>
      store.journal.append({ run: id, kind, payload } as never);
    const entries: object[] = [{ type: 'prompt', texts: ['Go.'], readThrough: 1 }];
    for (const n of [0, 1]) {
      const calls = [{ id: `c${n}`, name: 'page', arguments: { n } }];
      const result = {
        call_id: `c${n}`,
        name: 'page',
        output: { text: pageText(n) },
        is_error: false,
      };
      const parts = n === 0 ? [store.journal.putPart('Go.')] : [];
      note('model.request', { turn: n + 1, system: '', tools: '', expects: 'tool-call', parts });
      note('model.amended', { text: '', tool_calls: calls });
      note('tool.result', result);
      entries.push(
        { type: 'reply', text: '', calls, cutOff: false, usage: NO_USAGE, requestSeq: 2 },
        { type: 'result', block: { type: 'tool_result', ...result }, keepWhole: false },
      );
    }
    const third = { turn: 3, system: '', tools: '', expects: 'tool-call', parts: [] };
    note('model.request', third);
    note('model.amended', { text: 'Hm.', tool_calls: [] });
    entries.push({
      type: 'reply',
      text: 'Hm.',
      calls: [],
      cutOff: false,
      usage: NO_USAGE,
      requestSeq: 8,
    });
    entries.forEach((entry, index) => store.runs.addWakeEntry(id, index, entry));

    await run({ tools: [page] }, { id });
    const outputs = [
      {
        older_result: JSON.stringify({ text: pageText(0) }).slice(0, 400),
        note: 'Shortened to save room. Call the tool again if you need the rest.',
      },
      { text: pageText(1) },
    ];
    const all = rebuilt(store);
    expect(resultsOf({ messages: all[2] } as never).map(({ output }) => output)).toEqual(outputs);
    expect(resultsOf(rail.requests[1]).map(({ output }) => output)).toEqual([
      ...outputs,
      { text: pageText(2) },
    ]);
    expect(all.slice(3)).toEqual(sent(rail.requests));
  });
});

describe('pictures', () => {
  async function looking(count: number, takesPictures?: boolean, contextBudget = 0) {
    const rail = scriptedRail([...times(count, () => callTool('look')), done], { takesPictures });
    const scene = await testRuntime([], { rail, settings: { ...settings, contextBudget } });
    expect((await scene.run({ tools: [pictureTool] })).status).toBe('completed');
    expect(rebuilt(scene.store)).toEqual(sent(rail.requests));
    const shown = rail.requests.map(
      (request) => resultsOf(request).filter((it) => it.pictures).length,
    );
    return { last: rail.requests.at(-1), shown };
  }

  test('reach a rail that takes them, with a way to their bytes', async () => {
    const { last } = await looking(1, true);
    const [{ output, pictures } = {}] = resultsOf(last);
    expect(output).toEqual({ path: 'logo.png' });
    expect(readFileSync(last!.pictureFiles![pictures![0]!.sha256]!)).toEqual(SMALL_PNG);
  });

  test('reach any other rail as full paths, and a model that takes none is told so', async () => {
    const { output } = resultsOf((await looking(1)).last)[0]!;
    expect(readFileSync((output.picture_files as string[])[0]!)).toEqual(SMALL_PNG);
    const blind = resultsOf((await looking(1, false)).last)[0];
    expect(blind?.pictures).toBeUndefined();
    expect(blind?.output.picture_not_shown).toContain('takes no pictures');
  });

  test('are at most 20 a request, and count in the budget', async () => {
    expect((await looking(22, true)).shown.slice(19)).toEqual([19, 20, 10, 11]);
    expect(Math.max(...(await looking(8, true, 8000)).shown)).toBe(4);
  });
});

describe('the model is warned', () => {
  const warned = (requests: ModelRequest[]) =>
    requests.flatMap((request, index) => {
      const warning = /^(.*) before this run is stopped/.exec(newestText(request))?.[1];
      return warning ? [[index + 1, warning]] : [];
    });
  const idle = () => callTool('state.load');

  test('before its calls run out, whichever limit is nearer', async () => {
    const own = await testRuntime(idle);
    await own.run();
    expect(warned(own.rail.requests)).toEqual([
      [18, 'You have 3 replies left'],
      [20, 'Your next reply is your last'],
    ]);
    const capped = await testRuntime(idle);
    await capped.run({ controls: { model: [maxCalls(6)] } });
    expect(warned(capped.rail.requests).map(([turn]) => turn)).toEqual([4, 6]);
  });

  test('once, before its time runs out', async () => {
    const clock = scriptedClock();
    const slow = async () => {
      for (let second = 0; second < 25; second++) await clock.advance(1000);
      return idle();
    };
    const { run, rail } = await testRuntime([slow, slow, idle, done], { clock });
    expect((await run({ controls: { run: [timeout(60)] } })).status).toBe('completed');
    expect(warned(rail.requests)).toEqual([[3, 'You have about 10 seconds left']]);
  });
});
