import { expect, test } from 'vitest';
import { editTool } from '../../../src-main/capabilities/files/edit.ts';
import { shellTools } from '../../../src-main/capabilities/sandbox/tools.ts';
import { answer, callTool, complete, together } from '../../../src-main/rails/scripted.ts';
import { Failure } from '../../../src-shared/failure.ts';
import { testRuntime, testTool } from '../../support/runtime.ts';

const id = 'a'.repeat(32);

test('an outage suspends the wake, which goes on with the same conversation after a restart', async () => {
  const before = await testRuntime([
    callTool('look'),
    new Failure('outage', 'busy', 'Busy.', { retryAt: 5000 }),
  ]);
  expect(await before.run({ tools: [testTool('look')] }, { id })).toMatchObject({
    status: 'running',
    suspension: { kind: 'outage', retry_at: 5000 },
  });

  const after = await testRuntime([complete('done')], { directory: before.store.directory });
  expect(await after.run({ tools: [testTool('look')] }, { id })).toMatchObject({
    status: 'completed',
    iterations: 2,
  });
  expect(after.rail.requests).toEqual([before.rail.requests[1]]);
});

test.for([
  ['a read runs again', { reach: 'read-only' }, 2, { done: true }],
  [
    'a keyed write runs again under the same key',
    { reach: 'outside', repeatable: true },
    2,
    { done: true },
  ],
  [
    'any other outside effect is reported as unknown',
    { reach: 'outside' },
    1,
    { error: expect.stringContaining('Outcome unknown') },
  ],
  ...[...shellTools(), editTool].map(
    ({ name, reach, repeatable }) =>
      [
        `${name} does not change a file a second time`,
        { reach, repeatable },
        1,
        { error: expect.stringContaining('Outcome unknown') },
      ] as const,
  ),
] as const)('after a crash in the middle of a call, %s', async ([, traits, calls, output]) => {
  const keys: string[] = [];
  let earlierCalls = 0;
  const earlier = testTool('earlier', () => ({ output: { calls: ++earlierCalls } }), {
    reach: 'outside',
  });
  const reached = Promise.withResolvers<void>();
  const act = testTool(
    'act',
    (_args, { effectKey }) =>
      keys.push(effectKey) > 1
        ? { output: { done: true } }
        : (reached.resolve(), new Promise(() => {})),
    traits,
  );
  const before = await testRuntime([together(callTool('earlier'), callTool('act'))]);
  void before.run({ tools: [earlier, act] }, { id });
  await reached.promise;
  before.store.close();

  const after = await testRuntime([complete('done')], { directory: before.store.directory });
  expect((await after.run({ tools: [earlier, act] }, { id })).status).toBe('completed');
  expect(keys).toEqual(Array(calls).fill(keys[0]));
  expect(earlierCalls).toBe(1);
  expect(after.rail.requests[0]?.messages.at(-1)?.content.at(-1)).toMatchObject({
    name: 'act',
    output,
  });
});

test('a finished run gives its answer again without a model call', async () => {
  const { run, rail } = await testRuntime([answer({ token: 'a word that the journal masks' })]);
  const first = await run({ finish: { by: 'answer' } }, { id });
  expect(await run({ finish: { by: 'answer' } }, { id })).toEqual(first);
  expect(first.result).toEqual({ answer: { token: 'a word that the journal masks' } });
  expect(rail.requests).toHaveLength(1);
});

test('stopping leaves the run resumable, even when the rail ignores the signal', async () => {
  const stop = new AbortController();
  const { run } = await testRuntime([
    () => (stop.abort(), new Promise(() => {})),
    complete('done'),
  ]);
  expect(await run({}, { id, signal: stop.signal })).toMatchObject({
    status: 'running',
    suspension: { kind: 'stopped' },
  });
  expect((await run({}, { id })).status).toBe('completed');
});

test('a full disk suspends the run, and the reply that was paid for is not bought again', async () => {
  const { run, rail, store } = await testRuntime([
    () => (
      store.database.exec('PRAGMA max_page_count = 1'),
      answer({ essay: 'long '.repeat(20_000) })
    ),
  ]);
  expect(await run({ finish: { by: 'answer' } }, { id })).toMatchObject({
    status: 'running',
    suspension: { kind: 'needs-owner', code: 'disk_full' },
  });
  store.database.exec('PRAGMA max_page_count = 1000000');
  expect((await run({ finish: { by: 'answer' } }, { id })).status).toBe('completed');
  expect(rail.requests).toHaveLength(1);
  expect(store.spend.total().calls).toBe(1);
});
