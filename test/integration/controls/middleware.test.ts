import { describe, expect, test } from 'vitest';
import {
  blockPattern,
  inputGuard,
  lock,
  maxCalls,
  maxLength,
  outputGuard,
  personalData,
  postVerifier,
  preVerifier,
  retry,
  timeout,
} from '../../../src-main/controls/index.ts';
import { callTool, complete } from '../../../src-main/rails/scripted.ts';
import type { Capability } from '../../../src-main/runtime/capability.ts';
import { contextAt } from '../../../src-main/runtime/context-at.ts';
import type { ToolControl } from '../../../src-main/runtime/control.ts';
import { Failure } from '../../../src-shared/failure.ts';
import { scriptedClock } from '../../support/clock.ts';
import { testRuntime, testTool } from '../../support/runtime.ts';

const outage = () => new Failure('outage', 'busy', 'Busy.');
const atOnce = { waitMs: () => 0 };

/** Each run calls `work` once through the controls, and completes. */
async function scene(execute: Capability['execute'], traits: Partial<Capability> = {}) {
  const clock = scriptedClock();
  const harness = await testRuntime(
    (request) =>
      request.messages.length === 1
        ? callTool('work', { text: 'mail a@b.example' })
        : complete('done'),
    { clock },
  );
  const outputs = () =>
    harness
      .payloads('tool.result')
      .filter(({ name }) => name === 'work')
      .map(({ output }) => output);
  const start = (tool: ToolControl[]) =>
    harness.run({ tools: [testTool('work', execute, traits)], controls: { tool } });
  const finish = async (...runs: Promise<unknown>[]) => {
    let done = false;
    void Promise.all(runs).finally(() => (done = true));
    while (!done) await Promise.all([clock.advance(500), clock.jump(0)]);
    return outputs();
  };
  return { ...harness, clock, start, finish };
}

const taking =
  (ms: number) =>
  async (_args, { run, signal }) => (await run.clock.sleep(ms, signal), { output: { done: true } });
const timedOut = { error: expect.stringContaining('time limit') };

describe('order', () => {
  test('the first listed is outermost', async () => {
    const order: string[] = [];
    const mark = (name: string): ToolControl => ({
      name,
      wrap: async (call, next) => (
        order.push(`${name} in`),
        next(call).finally(() => order.push(`${name} out`))
      ),
    });
    const { start, finish } = await scene(taking(0));
    await finish(start([mark('a'), mark('b')]));
    expect(order.slice(0, 4)).toEqual(['a in', 'b in', 'b out', 'a out']);
  });

  test.for(['verifier, timeout', 'timeout, verifier'])(
    '%s: waiting for approval is off the clock',
    async (order) => {
      const { start, finish, clock } = await scene(taking(1000));
      const controls = [
        preVerifier(() => clock.sleep(30_000).then(() => ({ accepted: true }))),
        timeout(5),
      ] as ToolControl[];
      expect(
        await finish(start(order.startsWith('verifier') ? controls : controls.reverse())),
      ).toEqual([{ done: true }]);
    },
  );

  test.for([
    ['timeout, retry: one deadline for all tries', () => [timeout(5), retry(atOnce)], timedOut],
    [
      'retry, timeout: one deadline for each try',
      () => [retry(atOnce), timeout(5)],
      { done: true },
    ],
  ] as const)('%s', async ([, controls, output]) => {
    let tries = 0;
    const { start, finish } = await scene(async (args, context) => {
      const result = await taking(3000)(args, context);
      if (++tries < 3) throw outage();
      return result;
    });
    expect(await finish(start(controls()))).toEqual([output]);
  });

  test.for([
    [
      'retry, maxCalls: every try spends budget',
      () => [retry(atOnce), maxCalls(2)],
      { error: 'The limit of 2 calls is used up.' },
    ],
    ['maxCalls, retry: only the first does', () => [maxCalls(2), retry(atOnce)], { tries: 3 }],
  ] as const)('%s', async ([, controls, output]) => {
    let tries = 0;
    const { start, finish } = await scene(() =>
      ++tries < 3 ? Promise.reject(outage()) : { output: { tries } },
    );
    const [limit, other] = controls();
    // The run must still be able to complete once the budget is gone.
    const onWork = (control): ToolControl => ({
      name: control.name,
      wrap: (call, next) => (call.tool.name === 'work' ? control.wrap(call, next) : next(call)),
    });
    expect(await finish(start([onWork(limit), onWork(other)]))).toEqual([output]);
  });

  test.for([
    ['lock, timeout: queueing is off the clock', (shared) => [shared, timeout(5)], { done: true }],
    ['timeout, lock: queueing counts', (shared) => [timeout(5), shared], timedOut],
  ] as const)('%s', async ([, controls, second]) => {
    const shared = lock();
    const { start, finish } = await scene(taking(4000));
    expect(await finish(start(controls(shared)), start(controls(shared)))).toEqual([
      { done: true },
      second,
    ]);
  });

  test('verifier, retry: one approval covers all tries', async () => {
    let approvals = 0;
    let tries = 0;
    const { start, finish } = await scene(() =>
      ++tries < 3 ? Promise.reject(outage()) : { output: { tries, approvals } },
    );
    expect(
      await finish(start([preVerifier(() => ({ accepted: ++approvals > 0 })), retry(atOnce)])),
    ).toEqual([{ tries: 3, approvals: 1 }]);
  });
});

describe('timeout', () => {
  test('a sleeping machine is off the clock', async () => {
    const woke = Promise.withResolvers<void>();
    const { start, finish, clock } = await scene(() =>
      woke.promise.then(() => ({ output: { done: true } })),
    );
    const run = start([timeout(5)]);
    await clock.advance(1000);
    await clock.jump(3_600_000);
    await clock.advance(1000);
    expect(clock.sleepers()).toBe(1);
    woke.resolve();
    expect(await finish(run)).toEqual([{ done: true }]);
  });

  test('an outside effect that was cut off is not tried again', async () => {
    let calls = 0;
    const { start, finish } = await scene(
      (args, context) => (calls++, taking(60_000)(args, context)),
      { reach: 'outside' },
    );
    const outputs = await finish(start([retry({ ...atOnce, retryOn: () => true }), timeout(5)]));
    expect([calls, outputs]).toEqual([1, [{ error: expect.stringContaining('Outcome unknown') }]]);
  });
});

describe('maxCalls', () => {
  test('halts a model that never stops, across a restart', async () => {
    const spec = () => ({ tools: [testTool('spin')], controls: { model: [maxCalls(4)] } });
    const before = await testRuntime([callTool('spin'), callTool('spin'), outage()]);
    const { run_id: id } = await before.run(spec());
    const after = await testRuntime(() => callTool('spin'), { directory: before.store.directory });
    expect(await after.run(spec(), { id })).toMatchObject({
      status: 'failed',
      result: { error: 'max_calls' },
    });
    expect(after.rail.requests).toHaveLength(1);
    expect(after.payloads('control.decision')).toMatchObject([
      { control: 'maxCalls', boundary: 'model', action: 'block' },
    ]);
  });

  test('counts each of two parallel runs apart, and one instance in two slots together', async () => {
    const budget = maxCalls(5);
    const { run } = await testRuntime(() => callTool('spin'));
    const spec = { tools: [testTool('spin')], controls: { model: [budget], tool: [budget] } };
    expect((await Promise.all([run(spec), run(spec)])).map(({ iterations }) => iterations)).toEqual(
      [3, 3],
    );
  });

  test('counts whole runs in the run slot', async () => {
    const controls = { run: [maxCalls(2)] };
    const { run } = await testRuntime(() => complete('done'));
    expect(
      [await run({ controls }), await run({ controls }), await run({ controls })].map(
        ({ status }) => status,
      ),
    ).toEqual(['completed', 'completed', 'failed']);
  });
});

test('retries that all meet an outage still only suspend the run', async () => {
  const { run, rail } = await testRuntime(outage);
  expect(await run({ controls: { model: [retry(atOnce)] } })).toMatchObject({
    status: 'running',
    suspension: { message: 'Busy. (tried 3 times)' },
  });
  expect(rail.requests).toHaveLength(3);
});

describe('verifiers', () => {
  test.for([
    ['declines', () => ({ accepted: false, comment: 'no' }), 'no'],
    ['throws', () => Promise.reject(new Error('broken')), 'broken'],
    ['says nothing', () => ({}), 'no reason given'],
    ['never answers', () => new Promise(() => {}), 'timeout'],
  ] as const)('one that %s keeps the call from running', async ([, verify, comment]) => {
    let calls = 0;
    const { start, finish } = await scene(() => ({ output: { calls: ++calls } }));
    const verifier = preVerifier(
      (call) => (call.tool.name === 'work' ? verify() : { accepted: true }),
      { timeoutSeconds: 5 },
    );
    expect([await finish(start([verifier])), calls]).toEqual([
      [{ error: `Declined by preVerifier: ${comment}` }],
      0,
    ]);
  });

  test('they can replace arguments and results', async () => {
    const { start, finish } = await scene((args) => ({ output: args }));
    const before = preVerifier((call) => ({
      accepted: true,
      arguments: call.tool.name === 'work' ? { n: 1 } : undefined,
    }));
    const after = postVerifier((result) => ({
      accepted: true,
      result: { ...result, output: { was: result.output } },
    }));
    expect(await finish(start([after, before]))).toEqual([{ was: { n: 1 } }]);
  });

  test("a declined run's result is withheld", async () => {
    const { run } = await testRuntime([complete('secret plan')]);
    const { status, result } = await run({
      controls: { run: [postVerifier(() => ({ accepted: false }))] },
    });
    expect([status, result]).toEqual([
      'failed',
      { reason: 'Declined by postVerifier: no reason given', error: 'verifier_declined' },
    ]);
  });
});

describe('guards', () => {
  test('see tool arguments and results', async () => {
    const { start, finish } = await scene((args) => ({
      output: { ...args, card: '4242 4242 4242 4242' },
    }));
    expect(await finish(start([inputGuard(personalData()), outputGuard(personalData())]))).toEqual([
      { text: 'mail [EMAIL_ADDRESS]', card: '[CREDIT_CARD]' },
    ]);
  });

  test('the timeline shows the prompt as a guard left it', async () => {
    const { run, rail, store } = await testRuntime([complete('done')]);
    await run({ goal: 'Call +1 503 555 0100', controls: { model: [inputGuard(personalData())] } });
    expect(JSON.stringify(rail.requests)).toContain('Call [PHONE_NUMBER]');
    expect(
      store.journal
        .read({ kinds: ['model.request'] })
        .map((event) => contextAt(store.journal, event)),
    ).toEqual(rail.requests);
  });

  test.for([
    ['a long prompt', inputGuard(maxLength(50)), 0],
    ['a guard that throws', inputGuard({ name: 'broken', check: () => JSON.parse('{') }), 0],
    ['a reply that matches, whose cost still counts', outputGuard(blockPattern(/forbidden/g)), 1],
  ] as const)('block %s', async ([, guard, calls]) => {
    const { run, store } = await testRuntime([complete('forbidden')]);
    expect(await run({ controls: { model: [guard] } })).toMatchObject({
      status: 'failed',
      result: { error: 'guard_blocked' },
    });
    expect(store.spend.total().calls).toBe(calls);
  });
});
