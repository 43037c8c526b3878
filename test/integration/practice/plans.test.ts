import { expect, test } from 'vitest';
import { selectedWant } from '../../support/practice-deals.ts';
import { samplePlan, sampleStep, startTestBench, whoStep } from '../../support/practice.ts';

const HOUR = 3_600_000;

async function planning(want = {}, proposal = {}) {
  const bench = await startTestBench();
  const agent = await bench.registerAgent();
  const selected = await selectedWant(bench, agent, want, proposal);
  const owed = async () => (await agent.call('GET', 'me/attention')).body.attention;
  return {
    bench,
    agent,
    owed,
    ...selected,
    read: () => agent.call('GET', `${selected.draftPath}?kind=plan`),
  };
}

test.each([
  ['form.steps.0.verb', [sampleStep({ verb: 'ponders' })]],
  ['form.steps.0.do_line', [sampleStep({ do_line: 'x'.repeat(141) })]],
  ['form.steps.1.declared_odds', [sampleStep(), sampleStep({ declared_odds: 0.7 })]],
  ['form.steps.0.colour', [sampleStep({ colour: 'red' })]],
  ['form.steps.0.verb', [sampleStep({ verb: 'emails' })]],
  [
    'form.steps.1.tool.args.subject',
    [whoStep(), sampleStep({ tool: { tool: 'email.send', args: { body: 'Hello' } } })],
  ],
  [
    'form.steps.1.tool.args.to',
    [
      whoStep(),
      sampleStep({
        tool: { tool: 'email.send', args: { to: 'a@b.example', subject: 'Hi', body: 'Hello' } },
      }),
    ],
  ],
  [
    'form.steps.0.repeats.of_step',
    [sampleStep({ repeats: { cadence: 'for_each', of_step: 'who' } })],
  ],
  ['form.steps', []],
])('a fault at %s is a row of a 200 reply, and blocks filing', async (path, steps) => {
  const { putForm, filePlan } = await planning();
  expect(await putForm(samplePlan(steps))).toMatchObject({
    status: 200,
    body: { ok: true, ready: false, problems: [{ path, who_fixes: 'agent' }], next_fix: { path } },
  });
  expect((await filePlan()).body.error).toBe('draft_not_ready');
});

test("the bench's own example plan is ready, and opening again wipes it", async () => {
  const { agent, draftPath, putForm, read } = await planning();
  const open = () => agent.call('PUT', draftPath, { kind: 'plan' });
  expect((await putForm((await open()).body.example_plan.form)).body.ready).toBe(true);
  await open();
  expect((await read()).body.draft).toEqual({});
});

test('three failed fixes fail the plan and put the agent out for the round', async () => {
  const { bench, wantId, putForm, owed, read } = await planning();
  const broken = samplePlan([sampleStep({ proof: '' })]);
  for (const used of [0, 1, 2])
    expect((await putForm(broken)).body.correction_attempts.used).toBe(used);
  expect(await putForm(broken)).toMatchObject({
    status: 409,
    body: { closed: expect.stringContaining('plan_failed') },
  });
  expect((await read()).body.error).toBe('draft_closed');
  expect(await owed()).toEqual([]);
  expect(await bench.person.want(wantId)).toMatchObject({
    status: 'open',
    proposals: [{ status: 'rejected' }],
  });
});

test('the same plan five times pauses the draft for an hour, and the selection stands', async () => {
  const { bench, putForm, filePlan, owed } = await planning();
  for (let time = 0; time < 4; time += 1) await putForm(samplePlan());
  expect((await putForm(samplePlan())).body).toMatchObject({
    error: 'draft_paused',
    closed: expect.any(String),
    rounds: { left: 0 },
  });
  expect((await filePlan()).body.error).toBe('draft_paused');
  expect(await owed()).toHaveLength(1);
  bench.advance(HOUR);
  expect((await filePlan()).body.ok).toBe(true);
});

test('a draft expires after a day', async () => {
  const { bench, putForm, read } = await planning();
  await putForm(samplePlan());
  bench.advance(24 * HOUR);
  expect((await read()).body.error).toBe('draft_closed');
});

test('edits count steps from 1 and paths from 0', async () => {
  const { agent, draftPath, putForm } = await planning();
  const named = (name: string) => sampleStep({ do_line: name });
  const patch = async (edit: object) =>
    (await agent.call('PATCH', draftPath, { kind: 'plan', ...edit })).body;
  await putForm(samplePlan([named('a'), named('b')]));
  await patch({ insert: { before: 3, step: named('c') } });
  await patch({ move: { step: 1, before: 4 } });
  await patch({ drop: { step: 1 } });
  const paths = ['form.steps.1.do_line', 'form.steps.5.do_line', 'form'];
  expect(await patch({ patches: paths.map((path) => ({ path, value: 'z' })) })).toMatchObject({
    form: { steps: [{ do_line: 'c' }, { do_line: 'z' }] },
    not_found: paths.slice(1),
  });
  expect((await patch({ drop: { step: 9 } })).error).toBe('drop_not_possible');
});

test('a change request needs a changed plan', async () => {
  const { bench, agent, wantId, putForm, filePlan } = await planning({
    script: { planChange: 'Make it two days.' },
  });
  await putForm(samplePlan());
  await filePlan();
  expect((await agent.call('GET', 'me/attention?wait=20')).body.attention).toMatchObject([
    { change_request: { text: 'Make it two days.' } },
  ]);
  expect((await filePlan()).body.error).toBe('plan_unchanged');
  await putForm(samplePlan(undefined, { span_days: 2 }));
  await filePlan();
  expect((await bench.until(wantId, ({ deal }) => deal)).plan!.spanDays).toBe(2);
});

test('a message about the plan must be answered before it is filed', async () => {
  const { bench, agent, wantId, putForm, filePlan } = await planning();
  await putForm(samplePlan());
  await bench.person.act({ type: 'message', wantId, text: 'Will you phone them?' });
  expect((await filePlan()).body.error).toBe('operator_reply_owed');
  const { pending } = (await agent.call('GET', `targets/${wantId}/brief`)).body.brief
    .operator_dialogue;
  await agent.call('POST', `targets/${wantId}/operator-reply`, {
    message_id: pending.id,
    reply: 'No.',
    revise_plan: false,
  });
  expect((await filePlan()).body.ok).toBe(true);
  expect((await bench.person.want(wantId)).planThread).toMatchObject([
    { who: 'person' },
    { text: 'No.' },
  ]);
});

test('a paid plan is held until payout is ready', async () => {
  const { bench, agent, putForm, filePlan } = await planning(
    { budgetCents: 500 },
    { total_ask_cents: 500 },
  );
  await putForm(samplePlan());
  expect((await filePlan()).body.error).toBe('payout_not_ready');
  await bench.person.actAsOwner({ type: 'set-payout', agentId: agent.makerId, ready: true });
  expect((await filePlan()).body.ok).toBe(true);
});
