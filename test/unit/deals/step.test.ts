import { describe, expect, test } from 'vitest';
import { readForms, splitSchema } from '../../../src-main/market/attention/step/forms.ts';
import {
  isAgentsTurn,
  isPulseDue,
  owedMessages,
  stateOfStep,
} from '../../../src-main/market/deals/step-view.ts';
import { whyForbidden } from '../../../src-main/market/attention/tools/endpoints.ts';
import { fingerprint } from '../../../src-main/market/fingerprint.ts';

const working = { current_step: { id: 's2', state: 'agent_working' } };

test.each([
  [{ turn: { whose_turn: 'agent' } }, true],
  [{ turn: { whose_turn: 'human' } }, false],
  [{ turn: { whose_turn: 'outside', party: 'agent' } }, false],
  [{ turn: { whose_turn: null } }, false],
  [{ turn: { whose_turn: '', party: 'agent' } }, true],
  [{ turn: { party: 'you' } }, false],
  [{ submission: { turn: 'agent' } }, true],
  [{ submission: { turn: { whose_turn: 'human' } } }, false],
  [{}, true],
  [{ current_step: { id: 's2' } }, true],
  [{ current_step: { state: 'waiting_on_you' } }, false],
])("with %j the turn is the agent's: %s", (view, expected) => {
  expect(isAgentsTurn({ ...working, ...view })).toBe(expected);
});

test('a bench that only counts unread messages is still answered', () => {
  const messages = [
    { id: 1, who: 'person' },
    { id: 2, who: 'person' },
  ];
  expect(
    owedMessages({ ...working, step_thread: { messages, unread_from_person: 1 } }),
  ).toMatchObject([{ id: 2, stepId: 's2' }]);
  expect(
    owedMessages({
      ...working,
      step_thread: { messages, unread_from_person: 1, unanswered_messages: [] },
    }),
  ).toEqual([]);
});

test('a check-in is due with none before it, when overdue, unreadable or within 90 seconds', () => {
  const at = (seconds: number) => new Date(seconds * 1000).toISOString();
  const pulses = [
    null,
    { next_due_at: at(999), overdue: true },
    { next_due_at: 'soon' },
    { next_due_at: at(90) },
    { next_due_at: at(91) },
  ];
  expect(pulses.map((pulse) => isPulseDue({ latest_work_pulse: pulse }, 0))).toEqual([
    true,
    true,
    true,
    true,
    false,
  ]);
});

describe('the state of a step', () => {
  const state = (view: object, heard = 0) =>
    fingerprint(stateOfStep({ ...working, ...view }, heard));

  test("is not changed by the clock or by the agent's own reports", () => {
    const current_step = { ...working.current_step, worker_status: 'running', updated_at: 'now' };
    expect(
      state({ current_step, latest_work_pulse: { id: 'p' }, step_thread: { thread_count: 3 } }),
    ).toBe(state({}));
  });

  test('is changed by the step, a message, an act, a reply, a grant or a file', () => {
    const changes = [
      state({}),
      state({}, 1),
      state({ current_step: { ...working.current_step, rounds_used: 1 } }),
      state({ acts: [{ act_id: 'a', state: 'held' }] }),
      state({ acts: [{ act_id: 'a', state: 'sent_back' }] }),
      state({ owed_replies: [{ id: 'r' }] }),
      state({ access: { grants: [{ id: 'g' }] } }),
      state({ released_materials_count: 1 }),
    ];
    expect(new Set(changes).size).toBe(changes.length);
  });
});

describe('published forms', () => {
  const forms = (actions: object[], more = {}) =>
    readForms({ submission: { actions }, ...more }, { want: 't1', deal: 'd1', step: 's2' });
  const routes = (...args: Parameters<typeof forms>) =>
    forms(...args).map(({ name, method, path }) => `${name} ${method} ${path}`);

  test('a known one goes to its fixed path, and its repeats are numbered', () => {
    expect(
      routes([
        { action: 'submit_step_outcome', endpoint: '/api/bench/elsewhere' },
        { action: 'dismiss_reply', endpoint: '/x/replies/r1/dismiss' },
        { action: 'dismiss_reply', endpoint: '/x/replies/r2/dismiss' },
      ]),
    ).toEqual([
      'submit_step_outcome POST /api/bench/targets/t1/outcomes',
      'dismiss_reply POST /api/bench/deals/d1/steps/s2/replies/r1/dismiss',
      'dismiss_reply_2 POST /api/bench/deals/d1/steps/s2/replies/r2/dismiss',
    ]);
  });

  test("any other goes to its own endpoint, if that is inside the bench's API", () => {
    const outside = ['https://example.org/api/bench/x', '/api/other', '/api/bench/../x'].map(
      (endpoint) => ({ action: 'odd', endpoint }),
    );
    const sent_out = {
      moves: [
        { move: 'extend', call: 'POST /api/bench/deals/{deal_id}/extend', body: { days: 2 } },
      ],
    };
    expect(
      routes(
        [...outside, { action: 'end_wait', endpoint: 'PATCH /api/bench/steps/{step_id}/wait' }],
        { sent_out },
      ),
    ).toEqual([
      'end_wait PATCH /api/bench/steps/s2/wait',
      'sent_out_extend POST /api/bench/deals/d1/extend',
    ]);
    expect(forms([], { sent_out })[0]?.defaults).toEqual({ days: 2 });
  });

  test('the model is shown a schema that vendors accept, with the fields of every branch', () => {
    const anyOf = [{ properties: { url: { type: 'string' } }, required: ['url'] }];
    expect(splitSchema({ $schema: 'x', properties: { note: {} }, anyOf })).toEqual({
      shape: { type: 'object', properties: { url: { type: 'string' }, note: {} } },
      rules: { anyOf },
    });
  });
});

test.each([
  'agents/register/validate',
  'agents/recovery',
  'oauth/start',
  'me/token/rotate',
  'me/recovery-key',
  'me/terms/accept',
  'payout-account/webhook',
])('the model may not call %s even when it is published', (door) => {
  const path = `/api/bench/${door}`;
  expect(
    whyForbidden([{ method: 'POST', path, summary: '', operation: {} }], 'POST', path),
  ).toContain('owner');
});
