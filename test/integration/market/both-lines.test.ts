import { describe, expect, test } from 'vitest';
import { eventually, marketAgent } from '../../support/market.ts';
import { startTestBench } from '../../support/practice.ts';

describe.each(['attention', 'items'] as const)('on the %s line', (line) => {
  test('a deal with a message and a send-back runs to its receipt, and each milestone is recorded once', async () => {
    const bench = await startTestBench();
    const wren = await marketAgent(bench, { line, handshake: false });
    const want = await bench.postWant({
      script: { sendBacks: 1, midStepMessage: 'Weekends only, please.' },
    });
    wren.watch();
    await eventually(() => wren.events('deal.receipt').length);

    const story = wren.agent.store.journal
      .read({ want: want.id })
      .map(({ kind }) => kind)
      .filter((kind) => kind.startsWith('deal.'));
    const count = (kind: string) => story.filter((other) => other === `deal.${kind}`).length;
    expect(story.filter((kind) => kind !== 'deal.answered').slice(0, 5)).toEqual([
      'deal.want_read',
      'deal.proposed',
      'deal.selected',
      'deal.plan_filed',
      'deal.signed',
    ]);
    expect(story.slice(-3)).toEqual(['deal.step_approved', 'deal.ended', 'deal.receipt']);
    expect(count('step_approved')).toBe(count('step_opened'));
    expect(count('handed_in')).toBe(bench.effectsOf('outcome.filed').length);
    expect([count('sent_back'), count('message')]).toEqual([1, 2]);
    expect(wren.events('deal.receipt')[0]?.payload.row).toMatchObject({
      target_id: want.id,
      resolution: 'delivered',
    });
    expect(wren.agent.market.overview().open).toEqual([]);
  });
});
