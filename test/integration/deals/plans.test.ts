import { describe, expect, test } from 'vitest';
import { answer } from '../../../src-main/rails/scripted.ts';
import { dealScene } from '../../support/deal-scene.ts';
import { samplePlan, sampleStep } from '../../support/practice.ts';

const good = samplePlan([sampleStep(), sampleStep({ do_line: 'Recommend one' })]);
const withFirst = (fields: object) =>
  samplePlan([sampleStep({ ...fields }), sampleStep({ do_line: 'Recommend one' })]);
const badVerb = (verb: string) => answer(withFirst({ verb }));

async function picked(options: Parameters<typeof dealScene>[0] = {}) {
  const scene = await dealScene(options);
  const selection = await scene.selected();
  const sent = scene.sentFromNow();
  const puts = () =>
    sent('/draft', 'PUT').map(({ body }) => (body.file ? 'file' : body.form ? 'form' : 'open'));
  const status = async () => (await scene.bench.person.want(selection.wantId)).status;
  return Object.assign(scene, selection, { sent, puts, status });
}

describe('reading before writing', () => {
  test('a new plan is opened, filled and signed', async () => {
    const scene = await picked();
    scene.modelWill(answer(good));
    await scene.once();

    expect(scene.puts()).toEqual(['open', 'form', 'file']);
    const filing = scene.sent('/draft', 'PUT').at(-1);
    expect(filing.body).toEqual({ kind: 'plan', file: true, accept_rules: true });
    expect(filing.headers['idempotency-key']).toBe(`draft-plan-${scene.proposalId}`);
    const paths = scene.inputAt(0).form_questions.map(({ path }: { path: string }) => path);
    expect(paths.filter((path: string) => path.endsWith('.verb'))).toEqual(['form.steps.N.verb']);
    expect(scene.inputAt(0)).toMatchObject({
      want: 'Find me a piano tuner',
      your_pitch: { headline: 'A tuner this week' },
    });
  });

  test('a draft that is ready is filed with no model call and is not wiped', async () => {
    const scene = await picked();
    await scene.putForm(good);
    await scene.once();
    expect(scene.puts()).toEqual(['form', 'file']);
    expect(scene.requests).toEqual([]);
  });

  test.each([
    [404, 'Not found'],
    [403, { error: 'forbidden' }],
    [200, { ok: true }],
  ])('nothing is opened after a read that fails with %i', async (status, body) => {
    const scene = await picked();
    scene.bench.faults.add({ kind: 'reply', method: 'GET', path: '/draft', status, body });
    await scene.once();
    expect(scene.puts()).toEqual([]);
    expect(scene.tries()).toEqual([]);
  });

  test('a form that never arrived is sent again, not asked for again', async () => {
    const scene = await picked();
    scene.modelWill(() => {
      scene.bench.faults.add({ kind: 'drop-request', method: 'PUT', times: 1 });
      return answer(good);
    });
    await scene.once();
    await scene.restart();
    await scene.once();
    expect(await scene.status()).toBe('plan-review');
    expect(scene.requests).toHaveLength(1);
  });
});

describe('fix rounds', () => {
  test('each costs one call and shows the held form and the rows without their codes', async () => {
    const scene = await picked();
    scene.modelWill(answer(withFirst({ declared_odds: 0.9 })), answer(good));
    await scene.once();

    const { held_form, problems, all_odds } = scene.inputAt(1);
    expect(held_form.steps).toHaveLength(2);
    expect(problems).toMatchObject([{ step: 2, say: expect.any(String) }]);
    expect(problems[0]).not.toHaveProperty('codes');
    expect(all_odds).toEqual({ odds: 0.6, declared_odds: [0.9, 0.8] });
    expect(scene.payloads('bench.refusal')).toMatchObject([
      { action: 'send_plan_form', code: 'REJ-29' },
    ]);
    expect(await scene.status()).toBe('plan-review');
  });

  test('a form that is unchanged, or has lost a step, is not sent', async () => {
    const scene = await picked();
    scene.modelWill(badVerb('ponders'), badVerb('ponders'), answer(samplePlan()));
    await scene.once();
    expect(scene.puts()).toEqual(['open', 'form']);
    expect(scene.requests).toHaveLength(3);
  });

  test('the third sight of one problem stops the try, and the last try is announced', async () => {
    const scene = await picked();
    scene.modelWill(badVerb('ponders'), badVerb('muses'), badVerb('dreams'), answer(good));
    await scene.once();
    expect(scene.requests).toHaveLength(3);
    expect(scene.inputAt(2).problems[0].survived_last_fix).toBe(true);
    expect(scene.goalAt(2)).not.toContain('last try');

    await scene.once();
    expect(scene.goalAt(3)).toContain('last try');
    expect(await scene.status()).toBe('plan-review');
  });

  test('a failed plan is recorded as lost and costs nothing more', async () => {
    const scene = await picked();
    scene.modelWill(...['ponders', 'muses', 'dreams', 'wonders'].map(badVerb));
    await scene.cycles(4);
    expect(scene.bench.effectsOf('plan.failed')).toHaveLength(1);
    expect(scene.payloads('deal.lost')).toEqual([
      { reason: expect.stringContaining('plan_failed') },
    ]);
    expect(scene.requests).toHaveLength(4);
    expect(scene.sent('/withdraw')).toEqual([]);
  });

  test.each(['person', 'platform'])(
    "a problem that is the %s's costs no call and no try",
    async (who_fixes) => {
      const scene = await picked();
      await scene.putForm(good);
      const problems = [{ key: 'account', who_fixes, say: 'Connect a mailbox.' }];
      scene.bench.faults.add({
        kind: 'rewrite',
        path: '/draft',
        rewrite: (body) => ({ ...body, ready: false, problems }),
      });
      await scene.cycles(2);
      expect(scene.requests).toEqual([]);
      expect(scene.tries()).toEqual([]);
      expect(scene.notices()).toMatchObject([
        { body: expect.stringContaining('Connect a mailbox.') },
      ]);
    },
  );

  test('a filing that the bench refuses is fixed and filed under a new key', async () => {
    const scene = await picked();
    await scene.putForm(good);
    const body = {
      error: 'draft_not_ready',
      problems: [{ key: 'late', who_fixes: 'agent', say: 'Too long.' }],
    };
    scene.bench.faults.add({ kind: 'reply', method: 'PUT', status: 422, body, times: 1 });
    scene.modelWill(answer({ span_days: 2 }));
    await scene.once();
    const [, first, form, second] = scene.sent('/draft', 'PUT');
    expect(form.body.form).toMatchObject({ span_days: 2, steps: { length: 2 } });
    expect(second.headers['idempotency-key']).not.toBe(first.headers['idempotency-key']);
    expect(await scene.status()).toBe('plan-review');
  });
});

describe('pauses and endings', () => {
  test('a paused plan costs no call, write or try, and goes on afterwards', async () => {
    const scene = await picked();
    scene.bench.stage.pausePlan(scene.wantId, 900_000);
    await scene.cycles(2);
    expect([scene.requests, scene.puts(), scene.tries()]).toEqual([[], [], []]);

    scene.advance(901_000);
    await scene.once();
    expect(await scene.status()).toBe('plan-review');
  });

  test('a form that a pause turned away is kept and sent afterwards, on the same try', async () => {
    const scene = await picked();
    scene.modelWill(() => {
      scene.bench.stage.pausePlan(scene.wantId, 900_000);
      return answer(good);
    });
    await scene.cycles(2);
    scene.advance(901_000);
    await scene.once();
    expect(await scene.status()).toBe('plan-review');
    expect(scene.requests).toHaveLength(1);
    expect(scene.events('dispatch.started')).toHaveLength(1);
  });

  test('a draft that is out of rounds is not reopened, and the owner is told', async () => {
    const scene = await picked();
    await scene.putForm(withFirst({ verb: 'ponders' }));
    scene.bench.faults.add({
      kind: 'rewrite',
      path: '/draft',
      rewrite: (body) => ({ ...body, heat_filings: { left: 0 } }),
    });
    await scene.once();
    expect([scene.requests, scene.puts()]).toEqual([[], ['form']]);
    expect(scene.notices()).toMatchObject([{ needsOwner: true }]);
  });

  test('a plan is not counted as filed while the bench still asks for it', async () => {
    const scene = await picked();
    await scene.putForm(good);
    scene.bench.faults.add({
      kind: 'reply',
      method: 'PUT',
      status: 200,
      body: { ok: true },
      times: 1,
    });
    await scene.once();
    expect(scene.events('deal.plan_filed')).toEqual([]);
    await scene.once();
    expect(scene.events('deal.plan_filed')).toHaveLength(1);
  });
});

describe('the person and the plan', () => {
  test('a change request revises the held form, even when the same one comes twice', async () => {
    const scene = await picked();
    await scene.once();
    for (let request = 0; request < 2; request += 1) {
      await scene.bench.person.act({
        type: 'request-plan-change',
        wantId: scene.wantId,
        text: 'Keep it cheap',
      });
      await scene.once();
      expect(await scene.status()).toBe('plan-review');
    }
    expect(scene.inputAt(1)).toMatchObject({
      revise_because: { text: 'Keep it cheap' },
      held_form: { steps: { length: 2 } },
    });
    expect(scene.puts()).toEqual(['open', 'form', 'file', 'form', 'file', 'form', 'file']);
    expect(scene.sent('/draft', 'PUT')[4].headers['idempotency-key']).toContain('-revision-');
  });

  test('a message is answered before any plan work', async () => {
    const scene = await picked();
    await scene.bench.person.act({
      type: 'message',
      wantId: scene.wantId,
      text: 'How long will it take?',
    });
    scene.modelWill(answer({ reply: 'Three days.', revise_plan: false }));
    await scene.once();
    expect(scene.sent('/operator-reply')).toMatchObject([
      { body: { reply: 'Three days.', revise_plan: false } },
    ]);
    expect(scene.puts()).toEqual([]);
    expect(scene.payloads('deal.message').map(({ who }) => who)).toEqual(['person', 'agent']);
  });

  test('a message that asks for a change leads straight to the revised plan', async () => {
    const scene = await picked();
    await scene.once();
    await scene.bench.person.act({
      type: 'message',
      wantId: scene.wantId,
      text: 'Please add a backup',
    });
    await scene.cycles(2);
    const { plan, status } = await scene.bench.person.want(scene.wantId);
    expect([status, plan?.overview]).toEqual([
      'plan-review',
      expect.stringContaining('add a backup'),
    ]);
    expect(scene.requests).toHaveLength(3);
    expect(scene.payloads('deal.plan_filed').map(({ revision }) => revision)).toEqual([
      false,
      true,
    ]);
  });
});
