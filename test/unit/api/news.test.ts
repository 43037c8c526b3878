import { expect, test } from 'vitest';
import { newsBetween } from '../../../src-main/alerts/news.ts';
import { testAgent } from '../../support/agent.ts';

test('the owner hears of selections, deliveries and what needs them, and of nothing twice', async () => {
  const { journal, inbox } = (await testAgent()).agent.store;
  const deal = { want: 'w', round: 2 };
  journal.append({
    ...deal,
    kind: 'deal.want_read',
    payload: { want: 'A tuner', budget_cents: 0, timeline_days: 1 },
  });
  journal.append({ ...deal, kind: 'deal.selected', payload: { proposal_id: 'p' } });
  journal.append({
    ...deal,
    kind: 'deal.selected',
    payload: { proposal_id: 'p' },
    marks: ['imported'],
  });
  journal.append({ ...deal, kind: 'deal.ended', payload: { deal_id: 'd', resolution: 'lapsed' } });
  journal.append({
    ...deal,
    kind: 'deal.ended',
    payload: { deal_id: 'd', resolution: 'delivered' },
  });
  for (const kind of ['question', 'parked', 'limit', 'update', 'question'] as const) {
    inbox.raise({ key: kind, kind, title: kind, body: '', needsOwner: kind !== 'update' });
  }

  const head = journal.head().seq;
  const news = newsBetween(journal, 0, head);
  expect(news.map(({ kind, body, place }) => [kind, body, place.tab])).toEqual([
    ['selected', 'A tuner', 'deals'],
    ['delivered', 'A tuner', 'deals'],
    ['needs-you', 'question', 'inbox'],
    ['parked', 'parked', 'loop-guard'],
    ['cap', 'limit', 'inbox'],
  ]);
  expect(news[0].place).toMatchObject(deal);
  expect(newsBetween(journal, head, head)).toEqual([]);
});
