import { expect, test } from 'vitest';
import { type DealEvent, dealView } from '../../../src-shared/deal-view.ts';
import { phaseWords } from '../../../src-shared/sentences/deal-phase.ts';

type Milestone = [kind: string, payload: object];

const view = (...milestones: Milestone[]) =>
  dealView(
    milestones.map(
      ([kind, payload], seq) =>
        ({ kind: `deal.${kind}`, payload, seq, want: 'w', round: 1, time: `t${seq}` }) as DealEvent,
    ),
  )!;

const steps = ['Search', 'Compare', 'Book'].map((title) => ({ title, hands_over: 'A list' }));
const IN_STEP_TWO: Milestone[] = [
  ['want_read', { want: 'A piano tuner' }],
  ['proposed', { ask_cents: 1500 }],
  ['selected', {}],
  ['plan_filed', { steps }],
  ['signed', { deal_id: 'd', deadline: '2030-01-01' }],
  ['step_opened', { step_id: 'a', number: 1, title: 'Search' }],
  ['handed_in', { step_id: 'a' }],
  ['sent_back', { step_id: 'a' }],
  ['handed_in', { step_id: 'a' }],
  ['step_opened', { step_id: 'b', number: 2, title: 'Compare' }],
];

test('a deal says where it stands after each milestone', () => {
  expect(
    IN_STEP_TWO.map((_milestone, index) => phaseWords(view(...IN_STEP_TWO.slice(0, index + 1)))),
  ).toEqual([
    'No bid made',
    'Proposed',
    'Planning',
    'Plan in review',
    'Signed',
    'Step 1 of 3',
    'Step 1 in review',
    'Step 1 of 3',
    'Step 1 in review',
    'Step 2 of 3',
  ]);
});

test('each step holds its own events, and one that was passed counts as done', () => {
  expect(view(...IN_STEP_TWO).steps.map(({ state, events }) => [state, events.length])).toEqual([
    ['done', 4],
    ['open', 1],
    ['upcoming', 0],
  ]);
});

test('a failed deal earns nothing, and a milestone noticed late does not reopen it', () => {
  const deal = view(
    ...IN_STEP_TWO,
    ['ended', { resolution: 'lapsed' }],
    ['sent_back', { step_id: 'b' }],
  );
  expect(deal).toMatchObject({ phase: 'failed', earnedCents: 0, reason: 'lapsed' });
  expect(deal.steps[1].state).toBe('unfinished');
});

test.each([
  [12.5, 1250],
  ['12.50', 1250],
  [0, 0],
  ['', 1500],
  ['None', 1500],
])(
  'a receipt that says %j was paid earns %i cents, in either order with the end',
  (paid, cents) => {
    const receipt: Milestone = ['receipt', { row: { resolution: 'delivered', C_usd: paid } }];
    const end: Milestone = ['ended', { resolution: 'delivered' }];
    expect(view(...IN_STEP_TWO, end, receipt).earnedCents).toBe(cents);
    expect(view(...IN_STEP_TWO, receipt, end).earnedCents).toBe(cents);
  },
);

test('a deal that was first seen part-way still shows its step', () => {
  const deal = view(['step_opened', { step_id: 'c', number: 3, title: 'Book' }]);
  expect(deal.steps).toMatchObject([{ number: 3, title: 'Book', state: 'open' }]);
});
