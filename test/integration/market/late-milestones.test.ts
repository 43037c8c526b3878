import { describe, expect, test } from 'vitest';
import { CRASH_LIMIT } from '../../../src-main/market/dispatch-rows.ts';
import { type DealEvent, dealView } from '../../../src-shared/deal-view.ts';
import { eventually, marketAgent } from '../../support/market.ts';
import { selectedWant, signedDeal } from '../../support/practice-deals.ts';
import { sampleProposal, startTestBench } from '../../support/practice.ts';
import { testTerminal } from '../../support/terminal.ts';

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
    return { bench, wren, story, crashWhileSending };
  }

  test('a proposal that another program made is recorded before its selection', async () => {
    const { bench, wren, story } = await scene();
    const { proposalId } = await selectedWant(bench, wren.identity);
    await wren.once({ bid: false });
    expect(story().map(({ kind }) => kind)).toEqual([
      'deal.want_read',
      'deal.proposed',
      'deal.selected',
      'deal.plan_filed',
    ]);
    expect(dealView(story())).toMatchObject({
      phase: 'plan-review',
      askCents: sampleProposal().total_ask_cents,
      proposal: { proposal_id: proposalId },
    });
  });

  test('a list of proposals that cannot be had holds up no step, and is caught up with later', async () => {
    const { bench, wren, story } = await scene();
    await signedDeal(bench, wren.identity);
    const mend = bench.faults.add({ kind: 'server-error', path: '/proposals/mine' });
    await wren.once({ bid: false });
    expect(dealView(story())).toMatchObject({ phase: 'in-review', proposal: undefined });

    mend();
    await wren.once({ bid: false });
    expect(wren.events('deal.proposed')).toHaveLength(1);
    expect(dealView(story())).toMatchObject({
      phase: 'in-review',
      askCents: sampleProposal().total_ask_cents,
    });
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
