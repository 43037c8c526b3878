import { expect, test } from 'vitest';
import type { Fault } from '../../../src-main/practice/index.ts';
import { benchCaller, sampleProposal, startTestBench } from '../../support/practice.ts';

async function proposing(fault: Fault) {
  const bench = await startTestBench();
  const { call } = await bench.registerAgent();
  const { id } = await bench.postWant();
  bench.faults.add({ ...fault, method: 'POST', path: '/proposals', times: 1 });
  return {
    bench,
    propose: () =>
      call('POST', `targets/${id}/proposals`, sampleProposal(), { 'idempotency-key': 'k' }),
  };
}

test.each(['drop-reply', 'cut-short'] as const)(
  '%s loses the reply after the effect, and a resend replays it',
  async (kind) => {
    const { bench, propose } = await proposing({ kind });
    await expect(propose()).rejects.toThrow();
    expect((await propose()).status).toBe(201);
    expect(bench.effectsOf('proposal.filed')).toHaveLength(1);
    expect(bench.requestsTo('/proposals')).toMatchObject([
      { status: 0, replayed: false },
      { status: 201, replayed: true },
    ]);
  },
);

test.each<[Fault, number, Record<string, string>]>([
  [{ kind: 'rate-limit', retryAfterSeconds: 7 }, 429, { 'retry-after': '7' }],
  [{ kind: 'server-error' }, 503, {}],
  [{ kind: 'unauthorized' }, 401, {}],
  [{ kind: 'redirect', location: '/elsewhere' }, 307, { location: '/elsewhere' }],
])('%j answers in place of the call', async (fault, status, headers) => {
  const { bench, propose } = await proposing(fault);
  const reply = await propose();
  expect(reply.status).toBe(status);
  expect(Object.fromEntries(reply.headers)).toMatchObject(headers);
  expect(bench.effectsOf('proposal.filed')).toEqual([]);
});

test('a reply can be made unreadable, too large or short of a field', async () => {
  const replyUnder = async (fault: Fault) => (await proposing(fault)).propose();
  expect((await replyUnder({ kind: 'not-json' })).body).toMatch(/^<html>/);
  expect(
    Number((await replyUnder({ kind: 'oversized' })).headers.get('content-length')),
  ).toBeGreaterThan(16 * 2 ** 20);
  expect(
    Object.keys((await replyUnder({ kind: 'missing-field', field: 'proposal_id' })).body),
  ).toEqual(['ok', 'trimmed', 'bench_fixed']);
});

test('a seed fixes which calls a random fault strikes', async () => {
  const bench = await startTestBench();
  async function statuses(seed: number) {
    const remove = bench.faults.add({ kind: 'server-error', probability: 0.5, seed });
    const seen = [];
    for (let call = 0; call < 16; call += 1)
      seen.push((await benchCaller(bench.url)('GET', 'protocol')).status);
    remove();
    return seen;
  }
  const first = await statuses(1);
  expect(new Set(first)).toEqual(new Set([200, 503]));
  expect(await statuses(1)).toEqual(first);
  expect(await statuses(2)).not.toEqual(first);
});

test('a line that is switched off answers 404, even to a poll that it was holding', async () => {
  const bench = await startTestBench();
  const { call } = await bench.registerAgent();
  const held = call('GET', 'me/items?wait=55');
  await expect.poll(() => bench.requestsTo('/me/items')).toHaveLength(1);
  bench.stage.configure({ itemLine: false });
  expect((await held).status).toBe(404);
  expect((await call('GET', 'me/attention')).status).toBe(200);
});
