import { describe, expect, test } from 'vitest';
import { callTool, complete, scriptedRail } from '../../../src-main/rails/scripted.ts';
import { systemClock } from '../../../src-main/system/clock.ts';
import type { Line } from '../../../src-shared/market.ts';
import { testAgent } from '../../support/agent.ts';
import { FULL_TOOLS, onStep } from '../../support/deal-scene.ts';
import { frontPage, nested } from '../../support/front-server.ts';
import { steeredBrain } from '../../support/market-brain.ts';
import { type MarketAgentOptions, marketAgent } from '../../support/market.ts';
import { signedDeal } from '../../support/practice-deals.ts';
import { startTestBench } from '../../support/practice.ts';

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;

function skewedClock() {
  const clock = { ...systemClock, skew: 0, now: () => Date.now() + clock.skew };
  return clock;
}

async function sceneOf(line: Line, options: MarketAgentOptions = {}) {
  const bench = await startTestBench();
  const clock = skewedClock();
  const wren = await marketAgent(bench, { line, clock, ...options });
  return {
    bench,
    clock,
    wren,
    sign: () => signedDeal(bench, wren.identity),
    async cycles(count: number) {
      for (let cycle = 0; cycle < count; cycle += 1) await wren.once();
    },
    keysAt: (path: RegExp) =>
      bench.requests
        .filter((request) => request.method === 'POST' && path.test(request.path))
        .map(({ headers }) => headers['idempotency-key']),
  };
}

describe.each([
  ['attention', /\/messages$/, /\/proposals$/, /\/outcomes$/],
  ['items', /\/answer$/, /\/answer$/, /\/answer$/],
] as const)('on the %s line', (line, message, bid, handIn) => {
  test('a message whose reply was lost keeps its key through every page of a front server', async () => {
    const { bench, wren, sign, cycles, keysAt } = await sceneOf(line);
    const { wantId } = await sign();
    await cycles(1);
    await bench.person.act({ type: 'message', wantId, text: 'Which one would you pick?' });
    bench.requests.length = 0;
    const statuses = [403, 404, 302, 200, 304, 400, 401, 409, 410, 413, 422];
    bench.faults.add({ kind: 'drop-reply', path: message, times: 1 });
    for (const status of statuses)
      bench.faults.add({ ...frontPage(status), path: message, times: 1 });
    const gateway = { kind: 'reply', status: 403, body: { message: 'Forbidden' } } as const;
    bench.faults.add({ ...gateway, path: message, times: 1 });
    await cycles(statuses.length + 4);

    const keys = keysAt(message);
    expect(keys).toEqual(Array(statuses.length + 3).fill(keys[0]));
    const { deal } = await bench.person.want(wantId);
    expect(deal?.steps[0]?.thread.filter(({ who }) => who === 'agent')).toHaveLength(1);
    expect(wren.events('bench.refusal')).toEqual([]);
  });

  test('a bid that meets a 404 page is sent again, and not paid for again', async () => {
    const { bench, wren, cycles } = await sceneOf(line);
    await bench.postWant();
    bench.faults.add({ ...frontPage(404), method: 'POST', path: bid, times: 1 });
    await cycles(1);
    const calls = wren.modelCalls();
    await cycles(1);
    expect(bench.effectsOf('proposal.filed')).toHaveLength(1);
    expect([wren.modelCalls(), wren.events('deal.lost')]).toEqual([calls, []]);
  });

  test('one 404 page for the list does not mean that the line is gone', async () => {
    const { bench, wren, sign } = await sceneOf(line);
    await sign();
    bench.faults.add({ ...frontPage(404), path: /(items|attention)$/, times: 1 });
    expect((await wren.once()).dispatch).toMatchObject({ outcome: 'done' });
  });

  test('a hand-in that is told to wait holds up no other deal and no bid, and waits an hour at most', async () => {
    const { bench, clock, sign, cycles, keysAt } = await sceneOf(line);
    await sign();
    const body = { ok: false, error: 'busy', retry_after: (30 * DAY) / 1000 };
    bench.faults.add({ kind: 'reply', status: 503, body, path: handIn, times: 1 });
    await cycles(1);
    const [waiting] = keysAt(handIn);
    await sign();
    const { id } = await bench.postWant();
    await cycles(3);
    expect(bench.effectsOf('outcome.filed')).toHaveLength(1);
    expect(bench.effectsOf('proposal.filed').at(-1)).toMatchObject({ wantId: id });
    expect(keysAt(handIn).filter((key) => key === waiting)).toHaveLength(1);

    clock.skew = 61 * MINUTE;
    await cycles(1);
    expect(bench.effectsOf('outcome.filed')).toHaveLength(2);
  });

  test.each([
    ['nested over 100 deep', { kind: 'rewrite', rewrite: () => nested(5000) }],
    ['over 16 MiB', { kind: 'oversized' }],
  ] as const)('a hand-in whose reply is %s is sent once, and told of', async (why, fault) => {
    const { bench, wren, sign, cycles, keysAt } = await sceneOf(line);
    await sign();
    await sign();
    bench.faults.add({ ...fault, path: handIn, times: 1 });
    await cycles(3);

    expect([keysAt(handIn).length, bench.effectsOf('outcome.filed').length]).toEqual([2, 2]);
    expect(wren.events('deal.handed_in')).toHaveLength(2);
    expect(wren.notices().filter(({ body }) => body.includes(why))).toHaveLength(1);
  });
});

test.each([
  ['cut short', { kind: 'cut-short' }],
  ['an HTML 200', { kind: 'not-json' }],
  ['a 403 page', frontPage(403)],
  ['a 503 that names a time', { kind: 'reply', status: 503, body: { retry_after: 600 } }],
  ['too deep', { kind: 'rewrite', rewrite: () => nested(5000) }],
] as const)('a deal whose step is %s waits alone', async (_what, fault) => {
  const { bench, clock, sign, cycles } = await sceneOf('attention');
  const [troubled, other] = [await sign(), await sign()];
  const { id } = await bench.postWant();
  const mend = bench.faults.add({ ...fault, path: `${troubled.dealId}/current-step` });
  await cycles(2);
  expect(bench.effectsOf('outcome.filed')).toMatchObject([{ wantId: other.wantId }]);
  expect(bench.effectsOf('proposal.filed').at(-1)).toMatchObject({ wantId: id });

  mend();
  clock.skew = 11 * MINUTE;
  await cycles(1);
  expect(bench.effectsOf('outcome.filed')).toHaveLength(2);
});

test('a step whose read hung is left out of the next polls, which would wait for it', async () => {
  const { bench, clock, sign, cycles } = await sceneOf('attention');
  await sign();
  const hang = () => ((clock.skew += 30_000), 'Nothing came for a long time.');
  bench.faults.add({ kind: 'rewrite', rewrite: hang, path: '/current-step', times: 1 });
  await cycles(2);
  expect(bench.effectsOf('outcome.filed')).toEqual([]);
  clock.skew += 2 * MINUTE;
  await cycles(1);
  expect(bench.effectsOf('outcome.filed')).toHaveLength(1);
});

describe('after a clock that was 30 days fast is corrected', () => {
  const config = { runtime: { tools: [...FULL_TOOLS, 'wake.set_timer'] } };
  const timer = callTool('wake.set_timer', { seconds: 60 });

  test("a step's timer fires", async () => {
    const script = [timer];
    const rail = steeredBrain(() => script.shift());
    const { bench, clock, wren, sign, cycles } = await sceneOf('attention', { rail, config });
    await sign();
    clock.skew = 30 * DAY;
    expect((await wren.once()).dispatch).toMatchObject({ outcome: 'waiting' });
    clock.skew = 0;
    await cycles(1);
    expect(wren.events('run.resumed')).toMatchObject([{ payload: { cause: 'timer' } }]);
    expect(bench.effectsOf('outcome.filed')).toHaveLength(1);
  });

  test("a goal's timer fires, though a small correction does not ring it", async () => {
    const clock = skewedClock();
    const rail = scriptedRail([timer, complete('Done.')]);
    const { agent } = await testAgent({ clock, rail, config });
    const workDue = () => agent.asRunner(() => agent.goals.workDue(new AbortController().signal));
    clock.skew = 30 * DAY;
    await agent.goals.run('Wait a minute.');
    clock.skew -= 20_000;
    expect(await workDue()).toEqual([]);
    clock.skew = 0;
    expect(await workDue()).toMatchObject([{ status: 'completed' }]);
  });

  test('a step that rests for an answer does not rest for a month', async () => {
    const scene = await onStep();
    scene.advance(DAY);
    scene.modelWill(callTool('post_step_message', { reply: 'Which town?' }), complete('Asked.'));
    await scene.cycles(2);
    expect(scene.bench.effectsOf('outcome.filed')).toEqual([]);
    scene.advance(-DAY);
    await scene.once();
    expect(scene.bench.effectsOf('outcome.filed')).toHaveLength(1);
  });
});
