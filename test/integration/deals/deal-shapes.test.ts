import { describe, expect, test } from 'vitest';
import { answer, callTool } from '../../../src-main/rails/scripted.ts';
import type { NewWant } from '../../../src-shared/practice.ts';
import { dealScene, type DealScene, handIn } from '../../support/deal-scene.ts';
import { samplePlan, sampleProposal, sampleStep, whoStep } from '../../support/practice.ts';

async function runDeal(scene: DealScene, want: Partial<NewWant> = {}) {
  const { id } = await scene.bench.postWant({ script: {}, ...want });
  const { deal } = await scene.workUntil(scene.bench.untilDelivered(id));
  return deal!;
}

const planning = (...steps: Record<string, unknown>[]) => [
  answer(sampleProposal()),
  answer(samplePlan(steps)),
];

const emailStep = (fields = {}) =>
  sampleStep({
    verb: 'emails',
    tool: { tool: 'email.send', args: { subject: 'Tuning', body: 'Are you free?' } },
    ...fields,
  });

describe('a practice deal reaches its receipt', () => {
  test('with cards, at one model call for the proposal, one for the plan and one a move', async () => {
    const scene = await dealScene();
    const deal = await runDeal(scene);

    expect(scene.requests).toHaveLength(4);
    expect(deal.steps[0]?.handIns[0]?.blocks[0]).toMatchObject({
      type: 'cards',
      items: { length: 3 },
    });
    expect(scene.events('bench.refusal')).toEqual([]);
    const perStep = ['deal.step_opened', 'deal.handed_in', 'deal.step_approved'];
    expect(scene.milestones()).toEqual([
      'deal.want_read',
      'deal.proposed',
      'deal.selected',
      'deal.plan_filed',
      'deal.signed',
      'deal.answered',
      ...perStep,
      ...perStep,
      'deal.ended',
      'deal.receipt',
    ]);
    expect(scene.payloads('deal.selected')[0].answers).toHaveLength(1);

    await scene.cycles(3);
    expect(scene.requests).toHaveLength(4);
  });

  test('with a file', async () => {
    const scene = await dealScene();
    const deal = await runDeal(scene, { text: 'Make a one-page PDF checklist for moving house' });

    const [file] = deal.steps[1]!.files;
    expect(file).toMatchObject({ from: 'agent', type: 'pdf' });
    expect(scene.payloads('deal.file')).toMatchObject([
      { from: 'agent', sha256: file?.sha256, media_type: 'application/pdf' },
    ]);
    expect(scene.requests).toHaveLength(4);
  });

  test('with an email act that is sent back once', async () => {
    const scene = await dealScene();
    const deal = await runDeal(scene, {
      text: 'Ask my club about a lane',
      script: { actSendBacks: 1 },
    });

    expect(deal.steps.at(-1)?.acts.map(({ state }) => state)).toEqual(['sent_back', 'executed']);
    expect(scene.payloads('deal.act').map(({ state }) => state)).toEqual([
      'held',
      'sent_back',
      'held',
      'executed',
    ]);
    // Proposal, plan, cards, the act twice and the last hand-in.
    expect(scene.requests).toHaveLength(6);
  });

  test('with an outside reply that is owed an answer', async () => {
    const scene = await dealScene();
    const sent = scene.sentFromNow();
    await runDeal(scene, {
      text: 'Ask my club about a lane',
      script: { outsideReply: 'Which Friday?' },
    });

    expect(sent(/acts$/).map(({ body }) => 'in_reply_to' in body)).toEqual([false, true]);
    expect(scene.events('bench.refusal')).toEqual([]);
  });

  test('with an outside act', async () => {
    const scene = await dealScene();
    scene.modelWill(
      ...planning(whoStep(), sampleStep({ verb: 'calls', do_line: 'Phone the tuner' })),
    );
    const deal = await runDeal(scene);

    expect(deal.steps.at(-1)?.acts).toMatchObject([{ kind: 'outside', state: 'executed' }]);
    expect(scene.bench.effectsOf('evidence.filed')).toHaveLength(1);
    expect(scene.requests).toHaveLength(3);
  });

  test.each([
    ['meeting', [whoStep(), sampleStep({ verb: 'meeting' }), sampleStep()], 3],
    ['calls', [sampleStep({ verb: 'checks', tool: 'calendar.events.list' }), sampleStep()], 3],
    ['calendar_event', [sampleStep({ verb: 'does', tool: 'calendar.event.create' })], 4],
    ['post', [sampleStep({ verb: 'posts', words: 'Who tunes pianos here?' })], 4],
  ])('with a %s act', async (kind, steps, calls) => {
    const scene = await dealScene();
    scene.modelWill(...planning(...steps));
    await runDeal(scene);

    expect(scene.payloads('deal.act').at(-1)).toMatchObject({ kind, state: 'executed' });
    expect(scene.requests).toHaveLength(calls);
  });

  test('with a loop of one email for each contact', async () => {
    const scene = await dealScene();
    const sent = scene.sentFromNow();
    scene.modelWill(
      ...planning(
        whoStep({ count: 3 }),
        emailStep({ repeats: { cadence: 'for_each', of_step: 'who' } }),
      ),
    );
    await runDeal(scene);

    const acts = sent(/acts$/).map(({ body }) => [body.repeat_item, body.contact_ref]);
    expect(acts).toEqual([
      ['c1', 'c1'],
      ['c2', 'c2'],
      ['c3', 'c3'],
    ]);
    expect(scene.requests).toHaveLength(6);
  });

  test('with a loop of rounds that the last round ends', async () => {
    const scene = await dealScene();
    scene.modelWill(
      ...planning(sampleStep({ repeats: { cadence: 'daily' } })),
      ...['one', 'two', 'three'].map((day) =>
        handIn(`Exercise ${day}.`, { last_round: day === 'three' }),
      ),
    );
    const deal = await runDeal(scene);

    expect(deal.steps[0]?.handIns).toHaveLength(3);
    expect(scene.requests).toHaveLength(5);
  });

  test('with a message in the middle of a step, which the work then heeds', async () => {
    const scene = await dealScene();
    const deal = await runDeal(scene, { script: { midStepMessage: 'Only mornings suit me.' } });

    expect(deal.steps[0]?.thread.map(({ who }) => who)).toEqual(['person', 'agent']);
    expect(scene.inputAt(3).deal_so_far.history).toMatchObject([
      { person_wrote: 'Only mornings suit me.' },
      { you_wrote: expect.any(String) },
    ]);
    expect(scene.requests).toHaveLength(5);
  });

  test('with a changed plan and a hand-in that is sent back', async () => {
    const scene = await dealScene();
    const deal = await runDeal(scene, { script: { planChange: 'Keep it cheap', sendBacks: 1 } });

    expect(scene.payloads('deal.plan_filed').map(({ revision }) => revision)).toEqual([
      false,
      true,
    ]);
    expect(deal.steps[0]?.handIns.map(({ state }) => state)).toEqual(['sent-back', 'approved']);
    expect(scene.payloads('deal.sent_back')).toEqual([
      { step_id: deal.steps[0]?.id, reason: deal.steps[0]?.handIns[0]?.sendBackReason },
    ]);
  });

  test('in the second round, after a failure and a repost', async () => {
    const scene = await dealScene();
    const deal = await runDeal(scene, { script: { failOnce: true } });

    expect(deal.round).toBe(2);
    expect(scene.events('deal.proposed').map(({ round }) => round)).toEqual([1, 2]);
    expect(scene.events('deal.handed_in').map(({ round }) => round)).toEqual([1, 2, 2]);
    expect(scene.inputAt(3).brief.feedback_first).toBeTruthy();
  });

  test('with an outside wait, in which no model is called', async () => {
    const scene = await dealScene({ settings: { listOthersTurns: true } });
    const { wantId } = await scene.signed();
    scene.modelWill(
      callTool('wait_outside', { on: 'third_party', who: 'The tuner', what: 'A quote' }),
    );
    await scene.cycles(3);
    expect(scene.requests).toHaveLength(1);
    expect(scene.payloads('deal.waiting')).toMatchObject([{ who: 'The tuner', what: 'A quote' }]);

    await scene.bench.person.act({ type: 'nudge', wantId });
    await scene.once();
    await scene.bench.person.act({ type: 'approve', wantId });
    expect((await scene.bench.person.want(wantId)).status).toBe('delivered');
  });

  test('once payout is ready, when it is paid, while free work goes on', async () => {
    const scene = await dealScene();
    const paid = await scene.selected({ budgetCents: 4000, script: {} }, { total_ask_cents: 1500 });
    const free = await scene.selected({ text: 'Plan five dinners', script: {} });
    await scene.workUntil(scene.bench.untilDelivered(free.wantId));
    expect(scene.bench.requestsTo(paid.draftPath)).toEqual([]);
    expect(scene.agent.store.inbox.list()).toMatchObject([{ kind: 'payout', needsOwner: true }]);

    await scene.bench.person.actAsOwner({
      type: 'set-payout',
      agentId: scene.member.makerId,
      ready: true,
    });
    await scene.workUntil(scene.bench.untilDelivered(paid.wantId));
    expect(scene.requests).toHaveLength(6);
  });

  test('when the reply to every write is lost once, with nothing done or paid for twice', async () => {
    const scene = await dealScene();
    for (const path of [/proposals$/, /artifacts$/, /outcomes$/, /messages$/])
      scene.bench.faults.add({ kind: 'drop-reply', method: 'POST', path, times: 1 });
    scene.bench.faults.add({ kind: 'drop-reply', method: 'PUT', times: 3 });
    const deal = await runDeal(scene, {
      text: 'Make a PDF checklist',
      script: { midStepMessage: 'Keep it short.' },
    });

    const counts = [
      'proposal.filed',
      'draft.written',
      'plan.filed',
      'file.uploaded',
      'outcome.filed',
    ].map((kind) => scene.bench.effectsOf(kind).length);
    expect(counts).toEqual([1, 1, 1, 1, 2]);
    expect(deal.steps[0]?.thread).toHaveLength(2);
    expect(scene.requests).toHaveLength(5);
    expect(scene.events('deal.handed_in')).toHaveLength(2);
  });

  test('on the item line too, with the demo brain', async () => {
    const scene = await dealScene({ line: 'items' });
    const deal = await runDeal(scene, {
      text: 'Make a PDF checklist',
      script: { midStepMessage: 'Keep it short.', sendBacks: 1 },
    });
    expect(deal.steps[1]?.files).toMatchObject([{ type: 'pdf' }]);
  });
});
