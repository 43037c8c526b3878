import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { answer, callTool, scriptedRail } from '../../../src-main/rails/scripted.ts';
import { systemClock } from '../../../src-main/system/clock.ts';
import { Failure } from '../../../src-shared/failure.ts';
import { gate, steeredBrain } from '../../support/market-brain.ts';
import { eventually, marketAgent } from '../../support/market.ts';
import { selectedWant, signedDeal } from '../../support/practice-deals.ts';
import { LINE_MODES, sampleProposal, startTestBench } from '../../support/practice.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { testTerminal } from '../../support/terminal.ts';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

function skewedClock() {
  const clock = { ...systemClock, skew: 0, now: () => Date.now() + clock.skew };
  return clock;
}

describe.each(LINE_MODES)('on $mode', ({ line, settings }) => {
  const [handIn, poll] =
    line === 'items' ? ['/answer', '/me/items'] : ['/outcomes', '/me/attention'];
  const isBare = 'bare' in settings;

  test.each([
    'drop-reply',
    'drop-request',
    'cut-short',
    'not-json',
    'server-error',
    'unauthorized',
  ] as const)(
    'a hand-in that meets %s goes again with the same key and bytes, and is not paid for twice',
    async (kind) => {
      const bench = await startTestBench({ settings });
      const wren = await marketAgent(bench, { line });
      await signedDeal(bench, wren.identity);
      bench.faults.add({ kind, path: handIn, times: 1 });

      expect(await wren.once()).toMatchObject({ ok: false, dispatch: { outcome: 'suspended' } });
      const calls = wren.modelCalls();
      expect(await wren.once()).toMatchObject({
        ok: true,
        dispatches: [{ attempt: 1, outcome: 'done' }],
      });

      const [first, second] = bench
        .requestsTo(handIn)
        .map(({ headers }) => headers['idempotency-key']);
      expect(second).toBe(first);
      expect(wren.modelCalls()).toBe(calls);
      expect(bench.effectsOf('outcome.filed')).toHaveLength(1);
      expect(wren.events('deal.handed_in')).toHaveLength(1);
    },
  );

  test('after a Retry-After nothing is sent until then, unless the clock is set back', async () => {
    const bench = await startTestBench({ settings });
    const clock = skewedClock();
    const wren = await marketAgent(bench, { line, clock });
    const limit = () =>
      bench.faults.add({ kind: 'rate-limit', path: poll, times: 1, retryAfterSeconds: 600 });
    limit();
    expect((await wren.once()).retry_after_seconds).toBeGreaterThan(500);
    const sent = bench.requests.length;

    expect(await wren.once()).toMatchObject({ ok: false, error: { code: 'bench_rate_limited' } });
    expect(bench.requests).toHaveLength(sent);
    clock.skew = HOUR;
    expect((await wren.once()).ok).toBe(true);

    limit();
    await wren.once();
    clock.skew = -HOUR;
    expect((await wren.once()).ok).toBe(true);
  });

  test('a model outage spends no try, and waits for the time that the rail named', async () => {
    const bench = await startTestBench({ settings });
    const clock = skewedClock();
    const limit = new Failure('outage', 'usage_limit', 'The usage limit is reached.', {
      retryAt: Date.now() + HOUR,
    });
    const rail = steeredBrain(() => (clock.skew === 0 ? limit : undefined));
    const wren = await marketAgent(bench, { line, rail, clock });
    await signedDeal(bench, wren.identity);

    expect((await wren.once()).dispatch).toMatchObject({ outcome: 'suspended' });
    const calls = rail.requests.length;
    expect((await wren.once()).dispatches).toEqual([]);
    expect(rail.requests).toHaveLength(calls);
    clock.skew = 2 * HOUR;
    expect((await wren.once()).dispatch).toMatchObject({ attempt: 1, outcome: 'done' });
  });

  test('while the model is signed out no other work is begun, and all goes on once the owner has signed in', async () => {
    const bench = await startTestBench({ settings });
    let signedIn = false;
    const rail = steeredBrain(() =>
      signedIn ? undefined : new Failure('needs-owner', 'signed_out', 'Sign in to the model.'),
    );
    const wren = await marketAgent(bench, { line, rail, config: { worker: { lanes: 1 } } });
    for (let deal = 0; deal < 2; deal += 1) await signedDeal(bench, wren.identity);
    wren.watch();
    await eventually(() =>
      wren.notices().some(({ kind, body }) => kind === 'deadline' && body.includes('Sign in')),
    );

    // The only slot is free again, and the second deal's step is listed.
    expect(wren.events('dispatch.started')).toHaveLength(1);
    expect(wren.agent.summary().activity).toBe('needs-you');

    signedIn = true;
    wren.agent.nudge();
    await eventually(() => bench.effectsOf('outcome.filed').length === 2);
    expect(wren.events('dispatch.started').map(({ payload }) => payload.attempt)).toEqual([1, 1]);
  });

  test('a bench that is down shows as offline, and work goes on when it is back', async () => {
    const bench = await startTestBench({ settings });
    const wren = await marketAgent(bench, { line });
    await signedDeal(bench, wren.identity);
    const mend = bench.faults.add({ kind: 'server-error' });
    wren.watch();
    await eventually(() => wren.agent.summary().activity === 'offline');

    mend();
    await eventually(() => bench.effectsOf('outcome.filed').length);
    expect(wren.agent.market.log(50).join('\n')).toMatch(
      /not available \(503\)[\s\S]*answers again/,
    );
  });

  test.each([handIn, poll, ...(line === 'attention' ? ['/current-step'] : [])])(
    'a 500 from %s that lasts is told to the owner with the deadline, until it ends',
    async (path) => {
      const bench = await startTestBench({ settings });
      const clock = skewedClock();
      const wren = await marketAgent(bench, { line, clock });
      const { wantId } = await signedDeal(bench, wren.identity);
      await wren.once({ proposalsOnly: true });
      const told = () => wren.notices().filter(({ kind }) => kind !== 'payout');
      const mend = bench.faults.add({ kind: 'server-error', status: 500, path });
      expect((await wren.once()).ok).toBe(false);
      clock.skew = 14 * MINUTE;
      await wren.once();
      expect(told()).toEqual([]);

      clock.skew = 16 * MINUTE;
      await wren.once();
      expect(told()).toMatchObject([
        {
          kind: 'deadline',
          want: wantId,
          needsOwner: true,
          // Bare items do not tell the deadline of a plan that this journal never saw.
          ...(!isBare && { deadline: expect.stringMatching(/^\d{4}-/) }),
          body: expect.stringMatching(/\(500\).*over 15 minutes/),
        },
      ]);

      mend();
      await wren.once();
      expect(told()).toEqual([]);
      expect(bench.effectsOf('outcome.filed')).toHaveLength(1);
    },
  );

  test('a write that always gets a 500 is given up once its deal is over, and holds up no stop', async () => {
    const bench = await startTestBench({ settings });
    const clock = skewedClock();
    const wren = await marketAgent(bench, { line, clock });
    await signedDeal(bench, wren.identity);
    bench.faults.add({ kind: 'server-error', status: 500, path: handIn });
    wren.agent.market.setSwitches({ finishing: true });
    await wren.once();
    clock.skew = HOUR;
    await wren.once();
    expect(wren.events('dispatch.settled')).toEqual([]);

    bench.advance(60 * 24 * HOUR);
    for (let cycle = 0; cycle < 2; cycle += 1) await wren.once();
    expect(wren.agent.isPaused()).toBe(true);
    const sent = bench.requestsTo(handIn).length;
    wren.agent.resume();
    expect((await wren.once({ bid: false })).ok).toBe(true);
    expect(bench.requestsTo(handIn)).toHaveLength(sent);
  });

  test('a hand-in whose reply was lost is still recorded when the deal ends first', async () => {
    const bench = await startTestBench({ settings });
    const wren = await marketAgent(bench, { line });
    const { wantId } = await signedDeal(bench, wren.identity);
    bench.faults.add({ kind: 'drop-reply', path: handIn, times: 3 });
    await wren.once();
    await bench.person.act({ type: 'approve', wantId });
    for (let cycle = 0; cycle < 3; cycle += 1) await wren.once();
    expect(wren.events('deal.ended', 'deal.handed_in').map(({ kind }) => kind)).toEqual([
      'deal.ended',
      'deal.handed_in',
    ]);
  });

  // A bench that serves only bare items has no route to withdraw by.
  test.skipIf(isBare)(
    'a withdrawal that always gets a 500 is given up once its deal is over',
    async () => {
      const bench = await startTestBench({ settings });
      const clock = skewedClock();
      const wren = await marketAgent(bench, { line, clock });
      const { wantId } = await signedDeal(bench, wren.identity);
      await wren.once();
      bench.faults.add({ kind: 'server-error', status: 500, path: '/withdraw' });
      const withdrawal = wren.agent.market.withdraw({ proposal: wantId, reason: 'Closing down.' });
      await expect(withdrawal).rejects.toThrow('is saved');
      await bench.person.act({ type: 'approve', wantId });
      await wren.once();
      clock.skew = HOUR;
      await wren.once();

      const sent = bench.requestsTo('/withdraw').length;
      await wren.once();
      expect(bench.requestsTo('/withdraw')).toHaveLength(sent);
    },
  );

  test('a bid that always gets a 500 holds up the stop only until it counts as stalled', async () => {
    const bench = await startTestBench({ settings });
    const clock = skewedClock();
    const wren = await marketAgent(bench, { line, clock });
    await bench.postWant();
    bench.faults.add({ kind: 'server-error', status: 500, path: /(proposals|answer)$/ });
    await wren.once();
    wren.agent.market.setSwitches({ finishing: true });
    await wren.once();
    expect(wren.agent.isPaused()).toBe(false);
    clock.skew = HOUR;
    await wren.once();
    expect(wren.agent.isPaused()).toBe(true);
  });

  test('a refused token raises one notice, which goes when the token works again', async () => {
    const bench = await startTestBench({ settings });
    const wren = await marketAgent(bench, { line });
    const mend = bench.faults.add({ kind: 'unauthorized', path: '/me' });
    await wren.once();
    expect(await wren.once()).toMatchObject({ ok: false, error: { code: 'token_rejected' } });
    expect(wren.events('notice.raised').map(({ payload }) => payload.kind)).toEqual(['token']);

    mend();
    await wren.once();
    expect(wren.notices().filter(({ kind }) => kind === 'token')).toEqual([]);
  });

  test('a list that is too large or lacks its field fails that poll with a message naming it', async () => {
    const bench = await startTestBench({ settings });
    const wren = await marketAgent(bench, { line });
    bench.faults.add({ kind: 'oversized', path: poll, times: 1 });
    expect((await wren.once()).error?.message).toContain('over 16 MiB');
    bench.faults.add({ kind: 'missing-field', field: line, path: poll, times: 1 });
    expect((await wren.once()).error?.message).toContain(`no usable ${line}`);
    expect((await wren.once()).ok).toBe(true);
  });
});

test('a plan that the bench keeps failing is told to the owner, though it has no deadline', async () => {
  const bench = await startTestBench();
  const clock = skewedClock();
  const wren = await marketAgent(bench, { clock });
  const { wantId } = await selectedWant(bench, wren.identity);
  bench.faults.add({ kind: 'server-error', path: '/draft', method: 'PUT' });
  await wren.once();
  clock.skew = HOUR;
  await wren.once();
  expect(wren.notices().filter(({ needsOwner }) => needsOwner)).toMatchObject([
    { want: wantId, title: expect.stringContaining('is held up') },
  ]);
});

test('a long run that follows a short outage is not taken for a stall', async () => {
  const bench = await startTestBench();
  const clock = skewedClock();
  const longWork = gate();
  const script = [new Failure('outage', 'overloaded', 'Overloaded.'), callTool('files.list')];
  const rail = steeredBrain((_, signal) => script.shift() ?? longWork.pass(signal));
  const wren = await marketAgent(bench, { rail, clock });
  await signedDeal(bench, wren.identity);
  await wren.once();
  wren.watch();
  await eventually(() => longWork.waiting === 1);

  const rounds = bench.requestsTo('/proposals/mine').length;
  clock.skew = HOUR;
  await eventually(() => bench.requestsTo('/proposals/mine').length > rounds + 1);
  expect(wren.agent.market.overview().atRisk).toEqual([]);
});

test('work that takes the harness down three times without progress fails its dispatch', async () => {
  const bench = await startTestBench();
  const command = [process.execPath, '-e', 'process.kill(process.ppid, "SIGKILL")'];
  const wren = await marketAgent(bench, { line: 'items', config: { items: { command } } });
  await signedDeal(bench, wren.identity);

  const terminal = testTerminal({ TOLL_HARNESS_HOME: wren.home });
  // The first crash follows progress, since the item was marked as seen.
  for (let crash = 0; crash < 4; crash += 1)
    expect((await terminal.run(['market', 'watch', wren.configPath, '--once'])).code).toBeNull();
  expect((await wren.once()).dispatches).toMatchObject([
    { attempt: 1, outcome: 'failed', detail: expect.stringContaining('stopped 3 times') },
  ]);
});

test('a bid whose last try takes the harness down still ends in a pass', async () => {
  const bench = await startTestBench();
  const killsThirdTry = `const fs = require('fs');
    if (fs.existsSync(process.argv[1])) process.kill(process.ppid, 'SIGKILL');
    process.exit(1)`;
  const isThirdTry = join(scratchFolder(), 'third-try');
  const command = [process.execPath, '-e', killsThirdTry, isThirdTry];
  const wren = await marketAgent(bench, { config: { model: { adapter: 'external', command } } });
  await bench.postWant();
  for (const attempt of [1, 2])
    expect((await wren.once()).dispatch).toMatchObject({ attempt, outcome: 'failed' });

  writeFileSync(isThirdTry, '');
  const terminal = testTerminal({ TOLL_HARNESS_HOME: wren.home });
  for (let crash = 0; crash < 4; crash += 1)
    expect((await terminal.run(['market', 'watch', wren.configPath, '--once'])).code).toBeNull();
  await wren.once();
  expect(wren.events('work.parked')).toHaveLength(1);
  expect(bench.requestsTo('/proposals', 'POST')).toMatchObject([
    { body: { decline: expect.any(String) } },
  ]);
  expect(wren.events('deal.passed')).toHaveLength(1);
});

test('a bid on a want that was passed on and posted again outlasts a long outage', async () => {
  const bench = await startTestBench();
  const clock = skewedClock();
  const rail = scriptedRail((_request, { index }) =>
    answer(index === 0 ? { decline: 'Not this time.' } : sampleProposal()),
  );
  const wren = await marketAgent(bench, { line: 'items', clock, rail });
  // An item need not name its round, so the second request is filed under the round that is closed.
  let id = 'first';
  bench.faults.add({
    kind: 'rewrite',
    path: /items$/,
    rewrite: (page) => ({
      ...page,
      items: [{ id, kind: 'proposal_request', about: { want_id: 'w1' } }],
      cursor: id,
    }),
  });
  bench.faults.add({ kind: 'reply', path: /(seen|first\/answer)$/, status: 200, body: {} });
  await wren.once();
  expect(wren.events('deal.passed')).toHaveLength(1);

  id = 'second';
  bench.faults.add({ kind: 'server-error', status: 500, path: /second\/answer$/, times: 3 });
  bench.faults.add({ kind: 'reply', path: /second\/answer$/, status: 200, body: {} });
  await wren.once();
  clock.skew = HOUR;
  for (let cycle = 0; cycle < 3; cycle += 1) await wren.once();
  expect(wren.events('dispatch.settled').map(({ payload }) => payload.outcome)).toEqual([
    'done',
    'done',
  ]);
  expect(rail.requests).toHaveLength(2);
});

test('a reply that waits out a usage limit spends no try, though its deal ends meanwhile', async () => {
  const bench = await startTestBench();
  const clock = skewedClock();
  const limit = new Failure('outage', 'usage_limit', 'The usage limit is reached.');
  let isLimited = false;
  const rail = steeredBrain(() => (isLimited ? limit : undefined));
  const wren = await marketAgent(bench, { line: 'items', rail, clock });
  const { wantId } = await signedDeal(bench, wren.identity);
  await wren.once();
  isLimited = true;
  await bench.person.act({ type: 'message', wantId, text: 'Thank you! Who do I call?' });
  expect((await wren.once()).dispatch).toMatchObject({ outcome: 'suspended' });

  await bench.person.act({ type: 'approve', wantId });
  for (let hours = 1; hours <= 4; hours += 1) {
    clock.skew = hours * HOUR;
    await wren.once({ bid: false });
  }
  expect(wren.events('deal.ended')).toHaveLength(1);
  expect(wren.events('dispatch.settled').map(({ payload }) => payload.outcome)).toEqual(['done']);
});
