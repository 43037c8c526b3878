import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startDemo } from '../../../src-main/rehearsal/demo.ts';
import { scoreHistory } from '../../../src-main/learning/learning.ts';
import { testHarness, writeAgentFile } from '../../support/agent.ts';
import { LEARNING_ON } from '../../support/learning.ts';
import {
  eventually,
  marketAgent,
  type MarketAgentOptions,
  marketView,
} from '../../support/market.ts';
import { selectedWant, signedDeal } from '../../support/practice-deals.ts';
import { benchCaller, sampleRegistration, startTestBench } from '../../support/practice.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { IS_POSIX, testTerminal } from '../../support/terminal.ts';

async function scene(options: MarketAgentOptions = {}) {
  const bench = await startTestBench();
  const wren = await marketAgent(bench, options);
  return {
    bench,
    wren,
    config: wren.configPath,
    ...testTerminal({ TOLL_HARNESS_HOME: wren.home }),
  };
}

test('demo runs a typed want to its receipt in four model calls, and leaves nothing behind', async () => {
  const [home, temporary] = [scratchFolder(), scratchFolder()];
  const { run } = testTerminal({ TOLL_HARNESS_HOME: home, TMPDIR: temporary });
  const demo = await run(['demo', '--json', '--want', 'Plan a picnic for six']);

  expect(demo).toMatchObject({ code: 0, stderr: '' });
  expect(demo.json()).toMatchObject({
    receipt: { resolution: 'delivered', practice: true },
    model_calls: 4,
    chain_ok: true,
  });
  expect([readdirSync(home), readdirSync(temporary)]).toEqual([[], []]);
  expect(await run(['demo', '--want', ' '])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^error: Say what you want.*\n$/),
  });
});

test("the app's demo reuses one listed agent for deal after deal", async () => {
  const harness = testHarness();
  for (const deals of [1, 2]) {
    const { agentId, wantId } = await startDemo(harness, { want: 'Find a café', personDelayMs: 0 });
    const { events } = marketView(await harness.agent(agentId));
    await eventually(() => events('deal.receipt').length === deals);
    expect(events('deal.receipt').at(-1)).toMatchObject({
      want: wantId,
      marks: ['practice', 'scripted'],
    });
  }
  expect(await harness.entries()).toMatchObject([{ bench: 'practice', runner: 'here' }]);
});

test.runIf(IS_POSIX)(
  'practice serve speaks the protocol until it is stopped, and a second one says where the first is',
  async () => {
    const { start, run } = testTerminal();
    const server = start(['practice', 'serve', '--bare']);
    await eventually(() => server.seen.stdout.includes('\n'));
    const url = /http:\S+/.exec(server.seen.stdout)![0];

    expect(await (await fetch(`${url}/api/bench/protocol`)).json()).toMatchObject({
      practice: true,
    });
    const { body } = await benchCaller(url)('POST', 'agents/register', sampleRegistration());
    const call = benchCaller(url, body.rest_token);
    expect((await call('GET', 'proposals/mine')).status).toBe(404);
    expect(await run(['practice', 'serve'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(url),
    });
    server.child.kill('SIGTERM');
    expect((await server.ended).code).toBe(0);
  },
);

test.runIf(IS_POSIX)(
  'of two processes that start one agent, one runs it and carries out commands; the other says so',
  async () => {
    const { bench, wren, config, start, run } = await scene();
    const { wantId } = await signedDeal(bench, wren.identity);
    const watchers = [
      start(['market', 'watch', config, '--no-bid']),
      start(['watch', config, '--no-bid']),
    ];
    expect(await Promise.race(watchers.map(({ ended }) => ended))).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Another process'),
    });
    await eventually(() => wren.events('dispatch.settled').length);
    expect(bench.requestsTo('/outcomes')).toHaveLength(1);

    const withdrawal = await run([
      'withdraw',
      config,
      wantId,
      '--reason',
      'I cannot travel.',
      '--cause',
      'cannot_deliver',
      '--json',
    ]);
    expect(withdrawal.json()).toMatchObject({ want: wantId, reason: 'I cannot travel.' });
    await eventually(() => wren.events('deal.receipt').length);
    for (const { child } of watchers) child.kill('SIGTERM');
    expect(
      (await Promise.all(watchers.map(({ ended }) => ended))).map(({ code }) => code).sort(),
    ).toEqual([0, 2]);
  },
);

test('market close stops counting a deal that the bench does not list', async () => {
  const { bench, wren, config, run } = await scene({ line: 'items' });
  bench.stage.configure({ bare: 'deal-only' });
  const { dealId } = await signedDeal(bench, wren.identity);
  await wren.once();
  const closed = await run(['market', 'close', config, dealId, '--json']);
  expect([closed.code, closed.json()]).toMatchObject([0, { dealId, stage: 'closed' }]);
  expect(wren.agent.market.overview().open).toEqual([]);
});

test('connect, --once, loop-guard, logs and payout-sync give their JSON and exit codes', async () => {
  const { bench, config, run } = await scene({ handshake: false });
  expect((await run(['market', 'connect', config])).json()).toMatchObject({
    ok: true,
    acknowledgements: 2,
  });
  await bench.postWant();
  const once = await run(['market', 'watch', config, '--once']);
  expect([once.code, once.json()]).toMatchObject([0, { ok: true, cycle: 1, proposal_filed: true }]);

  const [guard, logs, payout] = await Promise.all([
    run(['loop-guard', config]),
    run(['logs', config, '-n', '1']),
    run(['market', 'payout-sync', config]),
  ]);
  expect(guard.json()).toMatchObject({
    attempt_limit: 3,
    states: [{ attempts: 1, parked: false }],
  });
  expect(logs.stdout).toMatch(/^[^\n]*piano tuner[^\n]*done[^\n]*\n$/);
  expect([payout.code, payout.json()]).toMatchObject([
    3,
    { ready: false, still_needed: { length: 1 } },
  ]);

  bench.faults.add({ kind: 'server-error' });
  const { work_key } = guard.json().states[0];
  const [reset, down] = await Promise.all([
    run(['loop-guard', config, '--reset', work_key]),
    run(['market', 'watch', config, '--once']),
  ]);
  expect(reset.json()).toEqual({ reset: work_key, states_removed: 1 });
  expect([down.code, down.json()]).toMatchObject([
    2,
    { ok: false, error: { code: 'bench_unavailable' } },
  ]);
});

test('an agent that is only ever run with --once learns from its work too', async () => {
  const { bench, wren, config, run } = await scene({ config: LEARNING_ON });
  await signedDeal(bench, wren.identity);
  await wren.agent.learn();
  expect(scoreHistory(wren.agent, 10)).toEqual([]);

  expect(await run(['market', 'watch', config, '--once'])).toMatchObject({ code: 0, stderr: '' });
  expect(scoreHistory(wren.agent, 10)).toHaveLength(1);
});

test('terms accept takes nothing but an explicit yes', async () => {
  const { bench, config, run } = await scene();
  bench.stage.configure({ termsVersion: 'practice-2' });
  expect(await run(['terms', 'accept', config], { stdin: 'y\n' })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/No money moves[\s\S]*--yes/),
  });
  expect(bench.effectsOf('terms.accepted')).toEqual([]);
  expect((await run(['terms', 'accept', config, '--yes', '--json'])).json()).toEqual({
    accepted: true,
    version: 'practice-2',
  });
});

test("answer sends a program's late answer, and exits 1 when the bench refuses it", async () => {
  const { bench, wren, config, run } = await scene({
    line: 'items',
    config: { items: { command: [process.execPath, '-e', ''] } },
  });
  await selectedWant(bench, wren.identity);
  const itemId = (await wren.once()).dispatch!.work_key.replace('item:', '');
  const answer = (stdin: string) =>
    run(['answer', itemId], { stdin, env: { TOLL_AGENT_CONFIG: config } });

  const [refused, garbled] = await Promise.all([answer('{"overview": ""}'), answer('not JSON')]);
  expect([refused.code, refused.json()]).toMatchObject([
    1,
    { ok: false, problems: expect.any(Array) },
  ]);
  expect(garbled).toMatchObject({ code: 2, stderr: expect.stringContaining('one JSON object') });
  expect((await answer('{"failed": "No time."}')).code).toBe(0);
});

test('an agent with no bench, or flags that cancel out, get one line and exit 2', async () => {
  const { run } = testTerminal();
  const config = writeAgentFile();
  const results = await Promise.all([
    run(['market', 'watch', config]),
    run(['market', 'watch', config, '--no-bid', '--proposals-only']),
  ]);
  expect(results).toMatchObject([
    { code: 2, stderr: expect.stringMatching(/^error: .*toll_bench\.connected is false.*\n$/) },
    { code: 2, stderr: expect.stringMatching(/^error: --proposals-only cannot.*\n$/) },
  ]);
});
