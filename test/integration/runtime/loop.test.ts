import { describe, expect, test } from 'vitest';
import { humanTools } from '../../../src-main/capabilities/human.ts';
import { answer, callTool, complete, say, together } from '../../../src-main/rails/scripted.ts';
import type { ModelRequest } from '../../../src-shared/model.ts';
import { testRuntime, testTool } from '../../support/runtime.ts';

const blocksOf = (request: ModelRequest | undefined) =>
  request?.messages.flatMap(({ content }) => content) ?? [];
const wakeOf = (request: ModelRequest | undefined) =>
  JSON.parse(blocksOf(request).find((block) => block.type === 'text')!.text);
const resultsOf = (request: ModelRequest | undefined) =>
  blocksOf(request).filter((block) => block.type === 'tool_result');

describe('a goal', () => {
  test('saves a checkpoint and completes', async () => {
    const { run, store } = await testRuntime([
      {
        ...callTool('state.save', { checkpoint: { number: 42 } }),
        usage: { input_tokens: 10, output_tokens: 2 },
      },
      { ...complete('42'), usage: { input_tokens: 20, output_tokens: 3 } },
    ]);
    const result = await run();
    expect(result).toMatchObject({
      run_id: expect.stringMatching(/^[0-9a-f]{32}$/),
      status: 'completed',
      result: { summary: '42', evidence: [] },
      checkpoint: { data: { number: 42 }, revision: 1, event_cursor: 1 },
      usage: { input_tokens: 30, output_tokens: 5, total_tokens: 35 },
      iterations: 2,
      observed_mode: 'autonomous',
    });
    expect(store.runs.wakeEntries(result.run_id)).toEqual([]);
  });

  test('opens with compact, sorted JSON that has text as itself and the time last', async () => {
    const { run, rail } = await testRuntime([complete('done')]);
    await run({ goal: 'Tromsø' });
    const { now } = wakeOf(rail.requests[0]);
    expect(now).toMatch(/^\w+day \d{4}-\d\d-\d\d \d\d:\d\d \S+ \(UTC[+-]\d\d:\d\d\)$/);
    expect(blocksOf(rail.requests[0])).toEqual([
      {
        type: 'text',
        text: `{"agent_identity":null,"checkpoint":{},"goal":"Tromsø","new_events":[],"persistent_knowledge":{},"now":"${now}"}`,
      },
    ]);
  });

  test('is never ended by plain text, and stops resumable at the iteration limit', async () => {
    const { run } = await testRuntime([say('Done!'), say('Really.'), complete('now')]);
    const first = await run({ maxIterations: 2 });
    expect(first).toMatchObject({
      status: 'limit_reached',
      result: { reason: 'Maximum iterations reached (2)' },
    });
    expect(await run({}, { id: first.run_id })).toMatchObject({
      status: 'completed',
      iterations: 1,
    });
  });

  test('gets bad arguments, unknown tools and throws back as error results', async () => {
    const { run, rail } = await testRuntime([
      together(
        callTool('state.save', { checkpoint: 'x' }),
        callTool('state.save', { checkpoint: { api_key: 'x' } }),
        callTool('shell'),
        callTool('broken'),
        callTool('form', { count: 'three' }),
        { toolCalls: [{ name: 'broken', malformed: 'not JSON' }] },
        callTool('state.save', { checkpoint: { max_tokens: 5, secretary: 'Al' } }),
      ),
      complete('done'),
    ]);
    const broken = testTool('broken', () => Promise.reject(new Error('It snapped.')));
    const form = {
      ...testTool('form'),
      check: undefined,
      inputSchema: { properties: { count: { type: 'integer' } } },
    };
    expect((await run({ tools: [broken, form] })).status).toBe('completed');
    expect(
      resultsOf(rail.requests[1]).map(({ is_error, output }) => is_error && output.error),
    ).toEqual([
      expect.stringContaining('checkpoint'),
      expect.stringContaining('"api_key" looks like a credential'),
      expect.stringContaining('"shell" is unknown'),
      'It snapped.',
      expect.stringContaining('count must be integer'),
      expect.stringContaining('not JSON'),
      false,
    ]);
  });

  test('runs the calls after a finish, and a finish beats a wait', async () => {
    const { run, payloads } = await testRuntime([
      together(complete('done'), callTool('human.request', { question: 'And?' })),
    ]);
    expect((await run({ tools: humanTools })).status).toBe('completed');
    expect(payloads('human.requested')).toHaveLength(1);
  });

  test('wakes from its checkpoint with only the events after the cursor', async () => {
    const { run, rail, store } = await testRuntime([
      callTool('look'),
      together(
        callTool('state.save', { checkpoint: { pending: ['city'] } }),
        callTool('human.request', { question: 'Where?' }),
      ),
      complete('Oslo'),
    ]);
    const tools = [testTool('look'), ...humanTools];
    const { run_id: id, status } = await run({ tools });
    expect(status).toBe('waiting');
    store.journal.append({
      run: id,
      kind: 'human.message',
      source: 'human',
      payload: { message: 'Oslo' },
    });
    await run({ tools }, { id });
    const wake = wakeOf(rail.requests[2]);
    expect(rail.requests[2]?.messages).toHaveLength(1);
    expect(wake.checkpoint).toEqual({ pending: ['city'] });
    expect(wake.new_events.map((event) => event.payload.name ?? event.kind)).toEqual([
      'state.save',
      'human.request',
      'human.message',
      'run.resumed',
    ]);
  });

  test('fails on the third failure of a protected write', async () => {
    const { run } = await testRuntime(() => callTool('file'));
    const file = testTool('file', () => ({ output: { ok: false } }), { protectedWrite: true });
    expect(await run({ tools: [file] })).toMatchObject({
      status: 'failed',
      iterations: 3,
      result: { tool: 'file', failed_attempts: 3 },
    });
  });

  test('fails when the rail is at fault', async () => {
    const { run } = await testRuntime([new Error('It crashed.')]);
    expect(await run()).toMatchObject({
      status: 'failed',
      result: { reason: 'Model invocation failed', error: 'It crashed.' },
    });
  });
});

describe('an ask', () => {
  const check = (given) => (typeof given.odds === 'number' ? undefined : 'odds is missing');

  test.for([
    ['bare', answer({ odds: 0.5 })],
    ['fenced inside prose', say('Here {it} is:\n```json\n{"odds":0.5}\n```\nGood luck.')],
    ['wrapped in result.complete', callTool('result.complete', { result: { odds: 0.5 } })],
  ] as const)('takes an object that is %s', async ([, reply]) => {
    const { runtime } = await testRuntime([reply]);
    const run = await runtime.run({
      purpose: 'bid',
      goal: 'Bid',
      tools: [testTool('look')],
      finish: { by: 'answer', check },
    });
    expect(run).toMatchObject({
      status: 'completed',
      result: { answer: { odds: 0.5 } },
      iterations: 1,
    });
  });

  test('says what is wrong once, then fails', async () => {
    const { run, rail } = await testRuntime(() => answer({}));
    expect(await run({ finish: { by: 'answer', check } })).toMatchObject({
      status: 'failed',
      iterations: 2,
      result: { error: 'unusable_answer' },
    });
    expect(JSON.stringify(rail.requests[1]?.messages.at(-1))).toContain('odds is missing');
  });
});

test('a move written as text counts, and nothing runs after the one that ends the run', async () => {
  const call = { name: 'hand_in', arguments: {} };
  const { run } = await testRuntime([answer({ tool_calls: [call, call] })]);
  let handIns = 0;
  const handIn = testTool('hand_in', () => ({
    output: {},
    end: { status: 'completed', result: { handIns: ++handIns } },
  }));
  expect(await run({ tools: [handIn], finish: { by: 'tool' } })).toMatchObject({
    status: 'completed',
    result: { handIns: 1 },
  });
  expect(handIns).toBe(1);
});

describe('context', () => {
  const page = testTool('page', () => ({ output: { text: 'word '.repeat(400) } }));

  test('the budget stops a call that would be too large, on a rail that reports no tokens too', async () => {
    const { run, rail } = await testRuntime(() => callTool('page'), {
      settings: { contextBudget: 1800 },
    });
    const result = await run({ tools: [{ ...page, keepWhole: true }] });
    expect(result).toMatchObject({
      status: 'failed',
      result: { error: 'context_budget_exceeded', last_tool: 'page', model_calls: 3 },
    });
    expect(rail.requests).toHaveLength(3);
  });

  test('a known secret in a tool result reaches neither the model nor the journal', async () => {
    const { run, rail, store } = await testRuntime([callTool('echo'), complete('done')]);
    store.redactor.learn('KEY', 'hunter2-hunter2');
    await run({ tools: [testTool('echo', () => ({ output: { body: 'it is hunter2-hunter2' } }))] });
    expect(resultsOf(rail.requests[1])[0]?.output).toEqual({ body: 'it is [secret:KEY]' });
    expect(JSON.stringify(store.journal.read({}))).not.toContain('hunter2');
  });
});

test.for([
  ['result', complete('done')],
  ['answer', say('{"n": 1}')],
] as const)(
  'calls written between tags are made in a run that ends by its %s',
  async ([by, end]) => {
    const tagged = (n: number) =>
      `<tool_call>{"name": "files__list", "arguments": {"n": ${n}}}</tool_call>`;
    const { run, payloads } = await testRuntime([
      say(`I will look.\n${tagged(1)}\n${tagged(2)}`),
      end,
    ]);
    const { status } = await run({ finish: { by }, tools: [testTool('files.list')] });
    expect(status).toBe('completed');
    expect(payloads('tool.called').slice(0, 2)).toMatchObject([
      { name: 'files.list', arguments: { n: 1 } },
      { name: 'files.list', arguments: { n: 2 } },
    ]);
  },
);

test('knowledge that a parallel run changed is not overwritten until it is read again', async () => {
  const save = callTool('state.save', {
    checkpoint: { n: 1 },
    persistent_knowledge: { mine: true },
  });
  const { run, rail, store } = await testRuntime(
    [
      () => (store.runs.saveKnowledge('shared', { theirs: true }, 0), save),
      callTool('state.load'),
      save,
      complete('done'),
    ],
    { settings: { knowledgeNamespace: 'shared' } },
  );
  const { checkpoint } = await run();
  expect(resultsOf(rail.requests[3]).map(({ output }) => output)).toEqual([
    { error: expect.stringContaining('another run changed') },
    { checkpoint: {}, persistent_knowledge: { theirs: true } },
    { saved: true, revision: 1, persistent_knowledge_saved: true },
  ]);
  expect(checkpoint.revision).toBe(1);
});
