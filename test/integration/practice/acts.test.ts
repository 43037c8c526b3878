import { expect, test } from 'vitest';
import { signedDeal } from '../../support/practice-deals.ts';
import { sampleOutcome, sampleStep, startTestBench, whoStep } from '../../support/practice.ts';

const email = {
  kind: 'email',
  contact_ref: 'c1',
  subject: 'Lane hire',
  body_text: 'Is a lane free on Friday?',
};

/** Step 1 picks two contacts, and step 2 is open. */
async function acting(fields: Record<string, unknown>) {
  const bench = await startTestBench();
  const agent = await bench.registerAgent();
  const deal = await signedDeal(bench, agent, [whoStep(), sampleStep(fields)]);
  const { wantId } = deal;
  await bench.person.act({ type: 'provide', wantId, answers: { who: 'c1,c2' } });
  return {
    bench,
    agent,
    ...deal,
    act: async (body: Record<string, unknown>, door = 'acts') =>
      (await deal.post(2, door, body)).body,
    finish: async () => (await deal.handIn(sampleOutcome(deal.stepIds[1]!))).body,
    approveAct: async () =>
      bench.person.act({
        type: 'approve-act',
        wantId,
        actId: (await deal.read()).acts.at(-1).act_id,
      }),
    owed: async () => (await agent.call('GET', 'me/attention')).body.attention,
  };
}

test('an email runs only once the person approves its exact content', async () => {
  const { bench, wantId, act, finish, read, approveAct, owed } = await acting({ verb: 'emails' });
  expect((await finish()).error).toBe('acts_not_filed');
  expect(await act({ ...email, to: 'a@b.example' })).toMatchObject({
    code: 'invalid_act',
    error: 'Fix to.',
  });
  expect((await act({ ...email, contact_ref: 'c3' })).code).toBe('contact_required');
  expect((await act({ kind: 'fax' })).kinds).toContain('email');
  const { act_id: actId } = await act(email);
  expect((await act(email)).code).toBe('duplicate_act');
  expect(await read()).toMatchObject({
    turn: { whose_turn: 'human' },
    current_step: { state: 'agent_working' },
  });

  await bench.person.act({ type: 'send-back-act', wantId, actId, reason: 'Say please.' });
  expect(await owed()).toMatchObject([{ kind: 'draft_sent_back' }]);
  expect((await act(email)).code).toBe('act_unchanged');
  await act({ ...email, body_text: 'Please, is a lane free?' });
  await approveAct();
  expect(bench.effectsOf('act.executed')).toMatchObject([
    { detail: { body_text: 'Please, is a lane free?' } },
  ]);
  expect((await finish()).ok).toBe(true);
});

test('an outside reply blocks the step until it is answered or dismissed, and shows in the mailbox', async () => {
  const { bench, agent, wantId, proposalId, act, finish, read, approveAct } = await acting({
    verb: 'emails',
  });
  await act(email);
  await approveAct();
  for (const text of ['What time?', 'I am away until Monday.'])
    await bench.person.act({ type: 'outside-reply', wantId, text });
  expect((await finish()).error).toBe('reply_owed');
  const [question, automatic] = (await read()).owed_replies;
  await act({ reason: 'Automatic.' }, `replies/${automatic.id}/dismiss`);

  const [thread] = (await agent.call('GET', `/api/agent-email/threads?proposal_id=${proposalId}`))
    .body.threads;
  expect(thread.messages).toHaveLength(3);
  expect(
    (await agent.call('POST', `/api/agent-email/threads/${thread.id}/reply`, { body_text: 'Six.' }))
      .status,
  ).toBe(403);
  await act({ ...question.answer_with, body_text: 'At six.' });
  await approveAct();
  expect((await finish()).ok).toBe(true);
});

test('an outside act is filed by the bench and closed with evidence', async () => {
  const { bench, wantId, act, read, approveAct } = await acting({ verb: 'calls' });
  const evidence = (summary = 'Phoned the pool; lane 3 is held.') =>
    act({ summary }, 'acts/evidence');
  expect((await evidence()).code).toBe('not_allowed_yet');
  await approveAct();
  expect((await read()).submission.recommended_action).toBe('file_outside_evidence');
  expect(await evidence('Done.')).toMatchObject({ code: 'invalid_evidence', field: 'summary' });
  expect((await evidence()).state).toBe('executed');
  expect((await evidence()).code).toBe('already_done');
  expect((await bench.person.act({ type: 'approve', wantId })).status).toBe('delivered');
});

test.each([{ verb: 'meeting' }, { tool: 'calendar.events.list' }])(
  'the bench runs %j by itself once approved',
  async (fields) => {
    const { approveAct, owed } = await acting(fields);
    expect(await owed()).toEqual([]);
    expect((await approveAct()).status).toBe('delivered');
  },
);

test.each([
  [{ verb: 'posts', words: 'Repair café on Saturday.' }, {}],
  [
    { tool: 'calendar.event.create' },
    { start: '2027-01-08T10:00:00Z', end: { dateTime: '2027-01-08T11:00:00Z' } },
  ],
])('the act of %j is filed from its published template', async (fields, rest) => {
  const { act, read, approveAct, finish } = await acting(fields);
  expect((await act({ ...(await read()).submission.actions[0].template, ...rest })).status).toBe(
    'held',
  );
  await approveAct();
  expect((await finish()).ok).toBe(true);
});

test('a loop takes one act for each contact, or a skip', async () => {
  const { act, read, approveAct, finish } = await acting({
    verb: 'emails',
    repeats: { cadence: 'for_each', of_step: 'who' },
  });
  expect((await read()).submission.actions.slice(0, 2)).toMatchObject([
    { action: 'propose_act', repeat_item: 'c1' },
    { action: 'propose_act', repeat_item: 'c2' },
  ]);
  expect(await act(email)).toMatchObject({
    code: 'repeat_item_not_open',
    open_items: ['c1', 'c2'],
  });
  await act({ ...email, repeat_item: 'c1' });
  await approveAct();
  expect((await finish()).error).toBe('repeats_not_ended');
  await act({ repeat_item: 'c2', reason: 'They have closed.' }, 'repeat/skip');
  expect((await finish()).ok).toBe(true);
});

test('a failed act is owed again until its declaration is withdrawn', async () => {
  const { bench, wantId, act, read, finish } = await acting({ verb: 'emails' });
  await act(email);
  bench.stage.failAct(wantId, 'recipient_bounced');
  expect((await read()).acts).toMatchObject([
    { state: 'failed', error: 'recipient_bounced', note: null },
  ]);
  expect((await finish()).error).toBe('acts_not_filed');
  await act({ kind: 'email', reason: 'Booked online instead.' }, 'acts/withdraw');
  expect((await finish()).ok).toBe(true);
});

test('a correction is refiled from its attention entry alone', async () => {
  const { bench, wantId, act, owed } = await acting({ tool: 'calendar.events.list' });
  bench.stage.requestCorrection(wantId);
  const [{ kind, correction }] = await owed();
  expect(kind).toBe('act_correction');
  expect((await act({ kind: 'calls', source_correction: correction })).status).toBe('held');
  expect(await owed()).toEqual([]);
});

test('the scripted person gives files, picks contacts, sends an act back and plays the recipient', async () => {
  const bench = await startTestBench();
  const agent = await bench.registerAgent();
  const steps = [
    whoStep(),
    sampleStep({ verb: 'emails', ask: [{ label: 'Your notes', kind: 'file' }] }),
  ];
  const { read, post } = await signedDeal(bench, agent, steps, {
    script: { actSendBacks: 1, outsideReply: 'Yes, at six.' },
  });
  for (const body_text of ['First try.', 'Second try.']) {
    await agent.call('GET', 'me/attention?wait=20');
    await post(3, 'acts', { ...email, body_text });
  }
  await agent.call('GET', 'me/attention?wait=20');
  expect(await read()).toMatchObject({
    released_materials_count: 1,
    acts: [{ state: 'sent_back' }, { state: 'executed' }],
    owed_replies: [{ snippet: 'Yes, at six.' }],
  });
});
