import { expect, test, vi } from 'vitest';
import { DealBook } from '../../../src-main/market/deals/deal-book.ts';
import type { Line } from '../../../src-shared/market.ts';
import { testAgent } from '../../support/agent.ts';
import { marketAgent } from '../../support/market.ts';
import { signedDeal } from '../../support/practice-deals.ts';
import { startTestBench } from '../../support/practice.ts';

const PAST_DEALS = 10_000;

/** An agent with one deal that waits for the person, and so with a list of proposals to follow. */
async function idleAgent(line: Line, pastDeals: number) {
  const bench = await startTestBench();
  const wren = await marketAgent(bench, { line });
  const { database } = wren.agent.store;
  const deals = new DealBook(wren.agent.store);
  const past = Array.from({ length: pastDeals }, (_, index) => ({
    id: `p-${index}`,
    target_goal_id: `w-${index}`,
    status: 'accepted',
    deal: { deal_id: `d-${index}`, status: 'resolved' },
  }));
  database.transaction(() => {
    for (const [index, { target_goal_id: want, deal }] of past.entries()) {
      const { deal_id } = deal;
      // The record never published some of them.
      if (index % 10 > 0)
        deals.record({ want, round: 1 }, 'deal.receipt', { deal_id, row: {}, url: null });
      else deals.record({ want, round: 1 }, 'deal.ended', { deal_id, resolution: 'delivered' });
    }
  });
  if (pastDeals === 0)
    deals.record({ want: 'w', round: 1 }, 'deal.ended', { deal_id: 'd', resolution: 'delivered' });
  bench.faults.add({
    kind: 'rewrite',
    path: '/proposals/mine',
    rewrite: (body) => ({ ...body, proposals: [past, body.proposals].flat() }),
  });
  await signedDeal(bench, wren.identity);
  for (let cycle = 0; cycle < 3; cycle += 1) await wren.once();
  return async () => {
    const before = process.cpuUsage();
    expect(await wren.once()).toMatchObject({ ok: true, dispatches: [] });
    const { user, system } = process.cpuUsage(before);
    return user + system;
  };
}

test.each(['attention', 'items'] as const)(
  'on the %s line, an idle cycle with 10,000 past deals costs at most twice one without',
  async (line) => {
    const [young, old] = [await idleAgent(line, 0), await idleAgent(line, PAST_DEALS)];
    const least = { young: Infinity, old: Infinity };
    for (let round = 0; round < 15; round += 1) {
      least.young = Math.min(least.young, await young());
      least.old = Math.min(least.old, await old());
    }
    expect(least.old).toBeLessThan(2 * least.young);
  },
);

test('a deal is found by any of its ids without reading the others', async () => {
  const { store } = (await testAgent()).agent;
  const get = vi.spyOn(store.database, 'get');
  new DealBook(store).find('d');
  const [sql, ...ids] = get.mock.lastCall!;
  const plan = store.database.all<{ detail: string }>(`EXPLAIN QUERY PLAN ${sql}`, ...ids);
  expect(plan.filter(({ detail }) => /^(SCAN|SEARCH)/.test(detail))).toEqual(
    Array(3).fill(expect.objectContaining({ detail: expect.stringMatching(/^SEARCH/) })),
  );
});

test('the deals without a receipt are listed again only after one has moved', async () => {
  const { store } = (await testAgent()).agent;
  const deals = new DealBook(store);
  const subject = { want: 'w', round: 1 };
  deals.record(subject, 'deal.lost', { reason: 'It was not taken up.' });
  const none = deals.awaitingReceipt();
  expect(none).toEqual([]);
  expect(deals.awaitingReceipt()).toBe(none);

  deals.amend(subject, { dealId: 'd' });
  expect(deals.awaitingReceipt()).toMatchObject([{ dealId: 'd' }]);
  new DealBook(store).record(subject, 'deal.receipt', { deal_id: 'd', row: {}, url: null });
  expect(deals.awaitingReceipt()).toEqual([]);
});
