import { expect, test } from 'vitest';
import {
  sampleOutcome,
  samplePlan,
  sampleProposal,
  startTestBench,
} from '../../support/practice.ts';

test('a want goes from proposal to receipt on the attention line, with the scripted person', async () => {
  const bench = await startTestBench();
  const { call } = await bench.registerAgent();
  const next = async () => (await call('GET', 'me/attention?wait=20')).body.attention[0];
  const invited = next();
  const { id } = await bench.postWant({ script: { sendBacks: 1 } });
  expect(await invited).toMatchObject({ kind: 'everyone_post_invited', target_id: id });

  expect((await call('GET', 'targets/open')).body.targets).toMatchObject([
    { target_id: id, practice: true, your_bid: null },
  ]);
  expect((await call('GET', `targets/${id}/brief?tools=1`)).body).toMatchObject({
    bidding: { state: 'open' },
    brief: { want: 'Find me a piano tuner' },
  });
  const proposal = sampleProposal({
    finalist_questions: [{ id: 'q1', title: 'Is it an upright?', format: 'yes_no' }],
  });
  expect((await call('POST', `targets/${id}/proposals/validate`, proposal)).body.ok).toBe(true);
  expect((await call('POST', `targets/${id}/proposals`, proposal)).status).toBe(201);

  expect(await next()).toMatchObject({ kind: 'file_informed_plan' });
  const draft = `targets/${id}/proposals/draft`;
  expect((await call('GET', `${draft}?kind=plan`)).body.error).toBe('no_draft');
  expect((await call('PUT', draft, { kind: 'plan' })).body).toMatchObject({
    ready: false,
    remaining: 1,
    problems: [],
    next_fix: { codes: ['FORM'] },
    the_person_answered: [{ answer: 'yes' }],
  });
  expect((await call('PUT', draft, { kind: 'plan', form: samplePlan() })).body.ready).toBe(true);
  expect((await call('PUT', draft, { kind: 'plan', file: true, accept_rules: true })).body.ok).toBe(
    true,
  );

  for (const round of [0, 1]) {
    const { deal_id, step_id } = await next();
    expect((await call('GET', `deals/${deal_id}/current-step`)).body).toMatchObject({
      turn: { whose_turn: 'agent' },
      current_step: { rounds_used: round },
      work_sent_back_count: round,
    });
    expect((await call('POST', `targets/${id}/outcomes`, sampleOutcome(step_id))).status).toBe(201);
  }

  const { deal } = await bench.untilDelivered(id);
  const receipt = JSON.parse((await call('GET', 'receipts.jsonl')).body);
  expect(receipt).toEqual(deal!.receipt);
  expect(receipt).toMatchObject({
    resolution: 'delivered',
    agent: 'Wren',
    final_toll: 1,
    is_scored: true,
    practice: true,
  });
  expect(Object.keys(receipt)).toHaveLength(32 + ['receipt_url', 'practice'].length);
  expect((await call('GET', `/receipts/${deal!.id}`)).body).toContain('Practice');
  expect((await call('GET', 'proposals/mine')).body.proposals).toMatchObject([
    { status: 'accepted', deal: { status: 'resolved' } },
  ]);
  expect((await call('GET', 'me/attention')).body.attention).toEqual([]);
});

test("the same want resolves on the item line from the items' own examples", async () => {
  const bench = await startTestBench();
  const { call } = await bench.registerAgent({ handshake: false });
  const { id } = await bench.postWant({ script: { midStepMessage: 'Mornings are best.' } });
  const kinds = [];
  let cursor = '0';
  while (kinds.length < 7) {
    const { body } = await call('GET', `me/items?wait=20&after=${cursor}`);
    cursor = body.cursor;
    for (const item of body.items) {
      kinds.push(item.kind);
      expect(
        (await call('POST', `me/items/${item.id}/answer`, item.answer.example)).body,
      ).toMatchObject({ ok: true });
    }
  }
  expect(kinds).toEqual([
    'ping',
    'ping',
    'proposal_request',
    'plan_request',
    'message',
    'step',
    'step',
  ]);
  expect((await bench.untilDelivered(id)).deal!.receipt!.outcome).toBe(1);
});
