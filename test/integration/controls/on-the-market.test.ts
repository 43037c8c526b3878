// Caps and approvals on real deals with the Practice Bench.
import { describe, expect, test } from 'vitest';
import { saveAgentConfig } from '../../../src-main/config/save.ts';
import { createDemoBrain } from '../../../src-main/rails/demo/index.ts';
import type { Rail } from '../../../src-main/runtime/rail.ts';
import { testAgent } from '../../support/agent.ts';
import { eventually, marketAgent, marketView } from '../../support/market.ts';
import { LINE_MODES, startTestBench } from '../../support/practice.ts';

const DAYS = 86_400_000;

/** The demo brain, at a dollar a call for the want about a piano and free for any other. */
function pricedBrain(): Rail {
  const brain = createDemoBrain();
  return {
    ...brain,
    async invoke(request, signal) {
      const usd = Number(/piano/i.test(JSON.stringify(request.messages)));
      return { ...(await brain.invoke(request, signal)), cost: { usd, basis: 'metered' } };
    },
  };
}

describe.each(LINE_MODES)('on $mode', ({ line, settings }) => {
  test('a deal cap holds only its deal, across a restart, until it is raised', async () => {
    const bench = await startTestBench({ settings });
    const rail = pricedBrain();
    const config = { controls: { spend: { deal_usd: 2 } } };
    const wren = await marketAgent(bench, { line, rail, config });
    const dear = await bench.postWant({ script: {} });
    const stop = wren.watch({ scanIntervalSeconds: 0.05 });
    await eventually(() => wren.events('run.suspended').length);
    const cheap = await bench.postWant({ text: 'Plan a picnic for six', script: {} });
    await bench.untilDelivered(cheap.id);
    // A bare item has no field for the want's words.
    const name = 'bare' in settings ? 'This deal' : 'piano tuner';
    expect(wren.notices().filter(({ kind }) => kind === 'limit')).toMatchObject([
      { want: dear.id, needsOwner: true, body: expect.stringContaining(name) },
    ]);
    await stop();
    await wren.harness.close();

    const { configPath, home } = wren;
    const { agent } = await testAgent({ configPath, home, rail });
    const again = marketView(agent);
    await again.once();
    expect(agent.store.spend.total({ want: dear.id }).usd).toBe(2);
    again.watch();
    await saveAgentConfig(configPath, { controls: { spend: { deal_usd: 100 } } });
    await bench.untilDelivered(dear.id);
    expect(again.notices().filter(({ kind }) => kind === 'limit')).toEqual([]);
    expect(again.events('run.finished').map(({ payload }) => payload.status)).not.toContain(
      'failed',
    );
  });

  test('a held deal that runs out of time leaves nothing open and nothing in the inbox', async () => {
    const bench = await startTestBench({ settings });
    const config = { controls: { spend: { deal_usd: 2 } } };
    const wren = await marketAgent(bench, { line, rail: pricedBrain(), config });
    await bench.postWant({ script: {} });
    wren.watch();
    await eventually(() => wren.events('run.suspended').length);
    const held = wren.events('run.suspended')[0]!;
    bench.advance(60 * DAYS);
    await eventually(() => wren.agent.store.runs.get(held.run!)?.status === 'failed');
    // The want returns to the board, and its next round may be held in turn.
    await eventually(() =>
      wren.notices().every(({ kind, round }) => kind !== 'limit' || round !== held.round),
    );
  });
});

describe("an ask on a step's hand-in", () => {
  async function waitingToHandIn() {
    const bench = await startTestBench();
    const wren = await marketAgent(bench, {
      config: {
        runtime: { autonomy: 'supported' },
        controls: { tools: { 'toll_bench.file_outcome': 'ask' } },
      },
    });
    const want = await bench.postWant({ script: {} });
    const stop = wren.watch();
    await eventually(() => wren.agent.approvals().length);
    expect(bench.effectsOf('outcome.filed')).toEqual([]);
    return { bench, wren, want, stop };
  }

  test('survives a restart, and a yes hands in once without another model call', async () => {
    const { bench, wren, stop } = await waitingToHandIn();
    await stop();
    await wren.harness.close();
    const { agent } = await testAgent({ configPath: wren.configPath, home: wren.home });
    const { approvalId, runId } = agent.approvals()[0]!;
    const paidFor = agent.store.spend.total({ run: runId }).calls;
    marketView(agent).watch();
    await agent.decide(approvalId, true);
    await eventually(() => agent.store.runs.get(runId)?.status === 'completed');
    expect(bench.effectsOf('outcome.filed')).toHaveLength(1);
    expect(agent.store.spend.total({ run: runId }).calls).toBe(paidFor);
  });

  test('is taken back when the policy changes to allow', async () => {
    const { bench, wren, want } = await waitingToHandIn();
    await saveAgentConfig(wren.configPath, {
      controls: { tools: { 'toll_bench.file_outcome': 'allow' } },
    });
    await bench.untilDelivered(want.id);
    expect([wren.agent.approvals(), wren.events('operator.message')]).toEqual([[], []]);
  });

  test('is taken back when the deal ends unanswered', async () => {
    const { bench, wren } = await waitingToHandIn();
    const { approvalId } = wren.agent.approvals()[0]!;
    bench.advance(60 * DAYS);
    await eventually(() => wren.notices().every(({ data }) => data?.approvalId !== approvalId));
    await expect(wren.agent.decide(approvalId, true)).rejects.toThrow('No call waits');
  });
});
