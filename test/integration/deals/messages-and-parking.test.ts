import { describe, expect, test } from 'vitest';
import { callTool, complete, say, together } from '../../../src-main/rails/scripted.ts';
import { FULL_TOOLS, handIn, onStep, resultsIn, toolNames } from '../../support/deal-scene.ts';
import { sampleOutcome, sampleStep, whoStep } from '../../support/practice.ts';

const reply = (words: string) => callTool('post_step_message', { reply: words });
const blocked = callTool('post_work_pulse', {
  changed: 'Asked',
  now: 'Waiting',
  next: 'Compare',
  progress_percent: 25,
  blocker: 'Which town?',
});

describe("the person's messages", () => {
  test("are answered once, by name, even while the step is the person's", async () => {
    const scene = await onStep();
    await scene.handIn(sampleOutcome(scene.stepId));
    await scene.personWrites('Is Friday possible?');
    await scene.personWrites('Or Saturday?');
    scene.modelWill(callTool('post_step_message', { reply: 'Both are.', answering: 'made-up' }));
    await scene.cycles(3);

    const [, newest] = await scene.thread();
    expect(scene.sent('/messages').map(({ body }) => body)).toEqual([
      { reply: 'Both are.', answering: newest?.id },
    ]);
    expect(scene.requests).toHaveLength(1);
    for (const name of ['submit_step_outcome', 'post_work_pulse', 'toll_bench.post_check_in'])
      expect(toolNames(scene.requests[0])).not.toContain(name);
  });

  test('a debt on an earlier step is paid on that step', async () => {
    const scene = await onStep({ steps: [sampleStep(), sampleStep()] });
    await scene.handIn(sampleOutcome(scene.stepId));
    await scene.personWrites('Thanks. Who is cheapest?');
    await scene.bench.person.act({ type: 'approve', wantId: scene.wantId });
    await scene.once();
    expect(JSON.stringify(scene.inputAt(0))).toContain('Who is cheapest?');
    expect((await scene.thread(0)).map(({ who }) => who)).toEqual(['person', 'agent']);
    expect(await scene.thread(1)).toEqual([]);
  });

  test('one that the bench still lists after its answer is left for fifteen minutes', async () => {
    const scene = await onStep();
    await scene.personWrites('Any news?');
    const [message] = await scene.thread();
    scene.bench.faults.add({
      kind: 'reply',
      path: '/messages',
      status: 200,
      body: { ok: true, answered: [], unanswered_messages: [{ id: message?.id }] },
    });
    scene.modelWill(reply('Soon.'));
    await scene.cycles(4);
    expect(scene.requests).toHaveLength(1);

    scene.advance(15 * 60_000);
    scene.modelWill(reply('Soon.'), reply('Nearly there.'));
    await scene.once();
    expect(resultsIn(scene.requests[2])[0].error).toContain('already sent');
    expect(scene.sent('/messages')).toHaveLength(2);
  });

  test('one that comes while the model works is shown to it, answered, and the work goes on', async () => {
    const scene = await onStep();
    scene.modelWill(
      async () => {
        await scene.personWrites('Only mornings suit me.');
        return handIn();
      },
      together(reply('Mornings it is.'), handIn()),
    );
    await scene.cycles(2);
    expect(JSON.stringify(resultsIn(scene.requests[1]))).toContain('Only mornings suit me.');
    expect(scene.bench.effectsOf('outcome.filed')).toHaveLength(1);
    expect(scene.requests).toHaveLength(2);
  });

  test('one that shows in the reply to a check-in is cleared by the first answer', async () => {
    const scene = await onStep();
    scene.modelWill(
      async () => {
        await scene.personWrites('Only mornings suit me.');
        return callTool('post_work_pulse', {
          changed: 'Began',
          now: 'Reading',
          next: 'Compare',
          progress_percent: 25,
        });
      },
      together(reply('Mornings it is.'), handIn()),
    );
    await scene.once();
    expect(scene.sent('/outcomes')).toMatchObject([{ status: 201 }]);
    expect(scene.payloads('deal.message').map(({ who }) => who)).toEqual(['person', 'agent']);
  });

  test('one that the model has not seen stays owed, and is then shown in full', async () => {
    const scene = await onStep();
    await scene.personWrites('First.');
    // This bench lists what is owed without its words, so those must come from the history.
    scene.bench.faults.add({
      kind: 'rewrite',
      path: '/current-step',
      rewrite(body) {
        const thread = body.step_thread as { unanswered_messages: { id: string }[] };
        const unanswered_messages = thread.unanswered_messages.map(({ id }) => ({ id }));
        return { ...body, step_thread: { ...thread, unanswered_messages } };
      },
    });
    scene.modelWill(async () => {
      await scene.personWrites('Second.');
      return reply('About the first.');
    });
    await scene.cycles(2);
    expect(scene.inputAt(1).owed_messages).toMatchObject([{ text: 'Second.' }]);
    expect(scene.sent('/messages')).toHaveLength(2);
  });
});

describe('a question to the person', () => {
  test.each([
    ['a blocker', blocked],
    ['result.complete', complete('Asked.')],
  ])(
    'that ends in %s is asked once, and their answer restarts the work',
    async (_ending, ending) => {
      const scene = await onStep();
      scene.modelWill(together(reply('Which town are you in?'), ending));
      await scene.cycles(4);
      expect(scene.requests).toHaveLength(1);

      await scene.personWrites('Bergen.');
      await scene.cycles(2);
      expect(scene.inputAt(2).deal_so_far.history).toContainEqual(
        expect.objectContaining({ person_wrote: 'Bergen.' }),
      );
      expect(scene.bench.effectsOf('outcome.filed')).toHaveLength(1);
    },
  );

  test('that goes unanswered for hours does not strand the step', async () => {
    const scene = await onStep();
    scene.modelWill(together(reply('Which town are you in?'), blocked));
    await scene.once();
    scene.advance(6 * 3_600_000);
    await scene.once();
    expect(scene.bench.effectsOf('outcome.filed')).toHaveLength(1);
  });
});

test('a step that waits keeps what it has landed while a reply is worked', async () => {
  const scene = await onStep({ config: { runtime: { tools: [...FULL_TOOLS, 'wake.set_timer'] } } });
  scene.modelWill(
    callTool('post_step_message', { reply: 'Which town?' }),
    callTool('wake.set_timer', { seconds: 3600 }),
    callTool('post_step_message', { reply: 'Thank you.' }),
    callTool('result.complete', { summary: 'I have asked.' }),
  );
  await scene.once();
  await scene.personWrites('One moment.');
  await scene.cycles(2);
  expect(scene.payloads('dispatch.settled').slice(0, 2)).toMatchObject([
    { summary: 'Answered the person.' },
    { outcome: 'done', summary: 'Wrote to the person, and is waiting for their answer.' },
  ]);
});

describe('parking', () => {
  test.each([
    ['report_parked', callTool('report_parked', { reason: 'I cannot place calls.' })],
    ['result.fail', callTool('result.fail', { reason: 'I cannot place calls.' })],
  ])(
    'by %s tells the bench and the person once, even if the first fails',
    async (_how, givingUp) => {
      const scene = await onStep();
      scene.bench.faults.add({ kind: 'drop-reply', path: '/worker-status' });
      scene.modelWill(givingUp);
      await scene.cycles(4);

      expect(scene.sent('/worker-status').at(-1).body).toEqual({
        state: 'parked',
        reason: 'I cannot place calls.',
        round: 0,
      });
      expect(await scene.thread()).toMatchObject([{ who: 'agent', text: 'I cannot place calls.' }]);
      expect(scene.requests).toHaveLength(1);
      expect(scene.notices().map(({ kind }) => kind)).toContain('parked');
    },
  );

  test("after three failed tries reports the bench's sentence, and a message starts the work again", async () => {
    const scene = await onStep();
    const mend = scene.bench.faults.add({
      kind: 'reply',
      path: '/outcomes',
      status: 422,
      body: { error: 'stand_in', message: 'That name is a stand-in.' },
    });
    scene.modelWill(...[1, 2, 3, 4, 5, 6].map((count) => handIn(`Version ${count}.`)));
    await scene.cycles(6);
    expect(scene.requests).toHaveLength(6);
    const parked = scene.sent('/worker-status').filter(({ body }) => body.state === 'parked');
    expect(parked).toMatchObject([
      { body: { cause: 'runtime', reason: 'That name is a stand-in.' } },
    ]);
    expect(await scene.thread()).toHaveLength(1);
    expect(scene.sent('/withdraw')).toEqual([]);

    mend();
    await scene.personWrites('Please try again.');
    await scene.cycles(2);
    expect(scene.bench.effectsOf('outcome.filed')).toHaveLength(1);
  });

  test('comes at once when nothing lands on an approved outside act', async () => {
    const scene = await onStep({ steps: [sampleStep({ verb: 'buys' })] });
    const { deal } = await scene.bench.person.want(scene.wantId);
    await scene.bench.person.act({
      type: 'approve-act',
      wantId: scene.wantId,
      actId: deal!.steps[0]!.acts[0]!.id,
    });
    scene.modelWill(say('Done.'), say('Really.'));
    await scene.cycles(3);
    expect(scene.requests).toHaveLength(2);
    expect(await scene.thread()).toMatchObject([{ text: expect.stringContaining('twice') }]);
  });
});

describe('acts', () => {
  async function withHeldEmail() {
    const tool = { tool: 'email.send', args: { subject: 'Tuning', body: 'Are you free?' } };
    const scene = await onStep({
      steps: [whoStep(), sampleStep({ verb: 'emails', tool })],
      settings: { listOthersTurns: true },
    });
    const { deal } = await scene.bench.person.want(scene.wantId);
    const answers = { [deal!.steps[0]!.questions[0]!.id]: 'c1' };
    await scene.bench.person.act({ type: 'provide', wantId: scene.wantId, answers });
    await scene.cycles(2);
    expect(scene.requests).toHaveLength(1);
    return scene;
  }

  test('one that failed is shown with its error and filed anew', async () => {
    const scene = await withHeldEmail();
    scene.bench.stage.failAct(scene.wantId, 'recipient_bounced');
    scene.modelWill(
      callTool('propose_act', { contact_ref: 'c1', subject: 'Tuning', body_text: 'A second try.' }),
    );
    await scene.once();
    expect(scene.inputAt(1).step.acts).toMatchObject([
      { state: 'failed', error: 'recipient_bounced' },
    ]);
    expect(scene.payloads('deal.act').map(({ state }) => state)).toEqual([
      'held',
      'failed',
      'held',
    ]);
  });

  test('a duplicate costs no second call', async () => {
    const scene = await withHeldEmail();
    scene.bench.stage.failAct(scene.wantId, 'recipient_bounced');
    scene.bench.faults.add({
      kind: 'reply',
      path: /acts$/,
      status: 409,
      body: { ok: false, error: 'That act is standing.' },
    });
    await scene.once();
    expect(scene.requests).toHaveLength(2);
  });

  test('a correction is refiled with no model call', async () => {
    const scene = await withHeldEmail();
    scene.bench.stage.requestCorrection(scene.wantId);
    await scene.cycles(2);
    expect(scene.sent(/acts$/).at(-1)).toMatchObject({
      status: 201,
      body: { kind: 'calls', source_correction: { act_id: expect.any(String) } },
    });
    expect(scene.requests).toHaveLength(1);
  });
});
