import { parse } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { ownRecord } from '../../../src-main/audit/record/view.ts';
import { tableLines } from '../../../src-main/audit/tables.ts';
import { CRASH_LIMIT } from '../../../src-main/market/dispatch/dispatch-rows.ts';
import { type DealEvent, dealView } from '../../../src-shared/deal-view.ts';
import { rows } from '../../../src-shared/json.ts';
import { eventually, marketAgent } from '../../support/market.ts';
import { selectedWant, signedDeal } from '../../support/practice-deals.ts';
import { startTestBench } from '../../support/practice.ts';
import { testTerminal } from '../../support/terminal.ts';

const ORDINARY_TIME_LIMIT_MS = 30_000;

describe.each([
  ['attention', /\/proposals$/, '/outcomes'],
  ['items', '/answer', '/answer'],
] as const)('on the %s line', (line, proposalPath, handInPath) => {
  async function scene() {
    const bench = await startTestBench();
    const wren = await marketAgent(bench, { line });
    const story = () =>
      wren.agent.store.journal
        .read({})
        .filter((event): event is DealEvent => event.kind.startsWith('deal.'));

    /** Kills the worker while it waits for one write's reply, until the crash limit is reached. */
    async function crashWhileSending(path: string | RegExp) {
      const terminal = testTerminal({ TOLL_HARNESS_HOME: wren.home });
      // The first crash follows progress.
      for (let crash = 0; crash <= CRASH_LIMIT; crash += 1) {
        const worker = terminal.start(['market', 'watch', wren.configPath, '--once']);
        const rewrite = () => (worker.child.kill('SIGKILL'), {});
        bench.faults.add({ kind: 'rewrite', method: 'POST', path, times: 1, rewrite });
        expect((await worker.ended).code).toBeNull();
      }
    }

    /** Changes these fields of every row in the bench's list of proposals. */
    const listAs = (fields: object) =>
      bench.faults.add({
        kind: 'rewrite',
        path: '/proposals/mine',
        rewrite: (body) => ({
          ...body,
          proposals: rows(body.proposals).map((row) => ({ ...row, ...fields })),
        }),
      });
    return { bench, wren, story, crashWhileSending, listAs };
  }

  test('a proposal that another program made is recorded before its selection', async () => {
    const { bench, wren, story, listAs } = await scene();
    const { proposalId } = await selectedWant(bench, wren.identity);
    await bench.person.actAsOwner({
      type: 'set-payout',
      agentId: wren.identity.makerId,
      ready: true,
    });
    listAs({ total_ask_cents: 1500 });
    await wren.once({ bid: false });
    expect(story().map(({ kind }) => kind)).toEqual([
      'deal.want_read',
      'deal.proposed',
      'deal.selected',
      'deal.plan_filed',
    ]);
    expect(dealView(story())).toMatchObject({
      phase: 'plan-review',
      askCents: 1500,
      proposal: { proposal_id: proposalId, odds: 0.6 },
    });
  });

  test.each([
    { kind: 'server-error' },
    { kind: 'hold-reply', until: new Promise(() => {}), times: 1 },
  ] as const)('a step goes on past a $kind from the list of proposals', async (fault) => {
    const { bench, wren } = await scene();
    await signedDeal(bench, wren.identity);
    bench.faults.add({ ...fault, path: '/proposals/mine' });
    const began = performance.now();
    await wren.once({ bid: false });
    expect(wren.events('deal.handed_in')).toHaveLength(1);
    expect(performance.now() - began).toBeLessThan(ORDINARY_TIME_LIMIT_MS);
  });

  test('a proposal that is learned late leaves its deal where it stands', async () => {
    const { bench, wren, story, listAs } = await scene();
    await signedDeal(bench, wren.identity);
    const mend = bench.faults.add({ kind: 'server-error', path: '/proposals/mine' });
    await wren.once({ bid: false });
    expect(wren.events('deal.proposed')).toEqual([]);

    mend();
    listAs({ total_ask_cents: 1500 });
    await wren.once({ bid: false });
    expect(wren.events('deal.proposed')).toHaveLength(1);
    expect(dealView(story())).toMatchObject({ phase: 'in-review', askCents: 1500 });
    const table = [...tableLines('deals', wren.agent.store)].join('\n');
    expect(parse(table, { columns: true, bom: true })).toMatchObject([
      { status: 'signed', ask_usd: '15', odds: '0.6' },
    ]);
  });

  test.each([
    [70, [{ odds: 0.7, delivered: 1, deals: 1 }]],
    [undefined, []],
  ])("listed odds of %s count in the agent's record as %j", async (odds, bins) => {
    const { bench, wren, listAs } = await scene();
    listAs({ odds });
    await signedDeal(bench, wren.identity, undefined, { script: {} });
    wren.watch({ bid: false });
    await eventually(() => wren.events('deal.receipt').length);
    expect(wren.events('deal.proposed')).toHaveLength(1);
    expect(ownRecord(wren.agent.store.journal, 'Wren').odds).toEqual(bins);
  });

  test('a proposal whose reply was lost to crash after crash is filed and recorded once', async () => {
    const { bench, wren, crashWhileSending } = await scene();
    await bench.postWant();
    await crashWhileSending(proposalPath);
    expect((await wren.once()).dispatches).toMatchObject([{ attempt: 1, outcome: 'done' }]);
    expect(bench.effectsOf('proposal.filed')).toHaveLength(1);
    expect(wren.events('deal.proposed')).toHaveLength(1);
  });

  test('so is a hand-in, though an outage follows the crashes', async () => {
    const { bench, wren, crashWhileSending } = await scene();
    await signedDeal(bench, wren.identity);
    await crashWhileSending(handInPath);
    bench.faults.add({ kind: 'server-error', method: 'POST', path: handInPath, times: 2 });
    wren.watch({ bid: false });
    await eventually(() => wren.events('dispatch.settled').length);
    expect(wren.events('dispatch.settled')[0]?.payload.outcome).toBe('done');
    expect(bench.effectsOf('outcome.filed')).toHaveLength(1);
    expect(wren.events('deal.handed_in')).toHaveLength(1);
  });
});
