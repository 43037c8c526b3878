import { describe, expect, test } from 'vitest';
import { callTool, say, together } from '../../../src-main/rails/scripted.ts';
import { FULL_TOOLS, handIn, onStep, resultsIn, toolNames } from '../../support/deal-scene.ts';
import { sampleOutcome, sampleStep, whoStep } from '../../support/practice.ts';

const refusal = (code: string, status = 422) =>
  ({
    kind: 'reply',
    path: '/outcomes',
    status,
    body: { ok: false, error: code, message: `Refused: ${code}.`, fix: 'Try another way.' },
  }) as const;

describe('whose move it is', () => {
  test("a step that is the person's costs no call and no try", async () => {
    const scene = await onStep({
      steps: [whoStep(), sampleStep()],
      settings: { listOthersTurns: true },
    });
    await scene.cycles(3);
    expect(scene.sent('/current-step', 'GET').length).toBeGreaterThan(0);
    expect([scene.requests, scene.tries(), scene.sent('/deals/')]).toEqual([[], [], []]);
  });

  test('a step that cannot be read is named, and other work goes on', async () => {
    const scene = await onStep();
    await scene.signed();
    scene.bench.faults.add({
      kind: 'missing-field',
      field: 'current_step',
      path: `${scene.dealId}/current-step`,
    });
    await scene.once();
    expect(scene.notices()).toMatchObject([{ body: expect.stringContaining('current_step.id') }]);
    expect(scene.bench.effectsOf('outcome.filed')).toHaveLength(1);
  });

  test('one deal that the bench cannot serve holds up no other', async () => {
    const scene = await onStep();
    await scene.signed();
    scene.bench.faults.add({ kind: 'server-error', path: `${scene.dealId}/current-step` });
    await scene.once();
    expect(scene.bench.effectsOf('outcome.filed')).toHaveLength(1);
  });

  test('a recommended form whose tool is switched off costs no call', async () => {
    const tools = FULL_TOOLS.filter((name) => name !== 'toll_bench.file_outcome');
    const scene = await onStep({ config: { runtime: { tools } } });
    await scene.once({ bid: false });
    expect(scene.requests).toEqual([]);
    expect(scene.notices()).toMatchObject([
      {
        body: expect.stringContaining('Add toll_bench.file_outcome to runtime.tools'),
        data: { remedy: 'tool' },
        needsOwner: true,
      },
    ]);
  });
});

describe('what the model is given', () => {
  test('the forms under their own names, beside its capabilities but for asking the owner', async () => {
    const scene = await onStep();
    await scene.once();
    const offered = toolNames(scene.requests[0]);
    expect(offered).toEqual(
      expect.arrayContaining([
        'submit_step_outcome',
        'deliver_file',
        'report_parked',
        'files.write',
      ]),
    );
    expect(offered).not.toContain('human.request');
    expect(scene.inputAt(0).step.submission).not.toHaveProperty('actions');
    expect(scene.sent('/worker-status')).toMatchObject([{ body: { state: 'running', round: 0 } }]);
  });

  test('only the forms that a shorter tool list names', async () => {
    const scene = await onStep({ config: { runtime: { tools: ['toll_bench.file_outcome'] } } });
    await scene.once({ bid: false });
    expect(toolNames(scene.requests[0])).toEqual(['submit_step_outcome', 'report_parked']);
  });

  test('earlier steps whole', async () => {
    const scene = await onStep({ steps: [sampleStep(), sampleStep()] });
    const long = `${'A long finding. '.repeat(80)}The very end.`;
    await scene.handIn(
      sampleOutcome(scene.stepId, { document: { blocks: [{ type: 'paragraph', text: long }] } }),
    );
    await scene.bench.person.act({ type: 'approve', wantId: scene.wantId });
    await scene.once();
    expect(scene.inputAt(0).step.earlier_steps[0].hand_back.text).toContain(long);
  });

  test("the person's files in its folder, and word of one that cannot be had", async () => {
    const scene = await onStep();
    for (const words of ['first', 'second']) {
      const file = { filename: 'notes.txt', contentBase64: Buffer.from(words).toString('base64') };
      await scene.bench.person.act({ type: 'attach', wantId: scene.wantId, file });
    }
    const elsewhere = {
      file_id: 'x',
      filename: '../map.png',
      download_url: `${scene.bench.url}/elsewhere`,
    };
    scene.bench.faults.add({
      kind: 'rewrite',
      path: '/current-step',
      rewrite: (body) => ({
        ...body,
        released_materials: [...(body.released_materials as []), elsewhere],
      }),
    });
    scene.modelWill(callTool('files.read', { path: 'from_person/notes-2.txt' }), handIn());
    await scene.once();

    expect(scene.inputAt(0).files).toMatchObject([
      { path: 'from_person/notes.txt' },
      { size: 6 },
      { missing: expect.any(String) },
    ]);
    expect(resultsIn(scene.requests[1])[0].content).toBe('second');
    expect(scene.sent('/elsewhere', 'GET')).toEqual([]);
    expect(scene.payloads('deal.file')).toMatchObject([
      { from: 'person', size: 5 },
      { from: 'person', size: 6 },
    ]);
  });

  test('after a timer, the step as it is by then', async () => {
    const scene = await onStep({
      config: { runtime: { tools: [...FULL_TOOLS, 'wake.set_timer'] } },
    });
    scene.modelWill(callTool('wake.set_timer', { seconds: 60 }));
    await scene.once();
    await scene.bench.person.act({
      type: 'attach',
      wantId: scene.wantId,
      file: { filename: 'late.txt', contentBase64: 'aGk=' },
    });
    scene.advance(61_000);
    await scene.once();
    expect(scene.inputAt(1).files).toMatchObject([{ filename: 'late.txt' }]);
    expect(scene.bench.effectsOf('outcome.filed')).toHaveLength(1);
  });

  test('the cards that the bench dropped from its last hand-in', async () => {
    const scene = await onStep();
    scene.bench.faults.add({
      kind: 'rewrite',
      path: '/outcomes',
      rewrite: (body) => ({ ...body, finds_refused: [{ name: 'Nobody' }] }),
    });
    await scene.once();
    await scene.bench.person.act({
      type: 'send-back',
      wantId: scene.wantId,
      reason: 'One is missing.',
    });
    await scene.once();
    expect(scene.inputAt(1).cards_dropped).toEqual({ finds_refused: [{ name: 'Nobody' }] });
  });
});

describe('refusals', () => {
  test('a hand-in that does not fit the form never reaches the bench, and the model is told who refused', async () => {
    const scene = await onStep();
    scene.modelWill(handIn('Words.', { note: 'x'.repeat(281) }), handIn());
    await scene.once();
    expect(resultsIn(scene.requests[1])).toMatchObject([
      { refused_by: expect.stringContaining('harness'), error: expect.stringContaining('note') },
    ]);
    expect(scene.sent('/outcomes')).toHaveLength(1);
  });

  test('the model reads the whole refusal, is asked once more, and a refused body is never resent', async () => {
    const scene = await onStep();
    scene.bench.faults.add(refusal('stand_in'));
    scene.modelWill(handIn(), handIn(), handIn(), handIn('Something else.'));
    await scene.once();
    expect(resultsIn(scene.requests[1])).toMatchObject([
      { code: 'stand_in', fix: 'Try another way.', refused_by: 'the bench' },
    ]);
    expect(scene.requests).toHaveLength(2);

    await scene.restart();
    await scene.once();
    expect(scene.inputAt(2).last_refusal).toMatchObject({ code: 'stand_in' });
    expect(scene.sent('/outcomes')).toHaveLength(2);
  });

  test('a hand-in that lacked its file may be sent again after the upload', async () => {
    const scene = await onStep({ steps: [sampleStep({ proof: 'file', file_kind: 'code' })] });
    const upload = together(
      callTool('files.write', { path: 'a.py', content: 'print(1)' }),
      callTool('deliver_file', { path: 'a.py', title: 'The script' }),
      handIn(),
    );
    scene.modelWill(handIn(), upload);
    await scene.once();
    expect(scene.sent('/outcomes').map(({ status }) => status)).toEqual([422, 201]);
  });

  test("a file outside the run's folder is not uploaded", async () => {
    const scene = await onStep();
    scene.modelWill(
      callTool('deliver_file', { path: scene.agent.configPath, title: 'Settings' }),
      handIn(),
    );
    await scene.once();
    expect(resultsIn(scene.requests[1])[0].error).toContain('outside');
    expect(scene.sent('/artifacts')).toEqual([]);
  });

  test.each(['not_the_current_step', 'deal_not_active', 'out_of_turn_filing'])(
    '%s costs no second call',
    async (code) => {
      const scene = await onStep();
      scene.bench.faults.add(refusal(code));
      await scene.once();
      expect(scene.requests).toHaveLength(1);
    },
  );

  test('a model that only talks costs two calls a try', async () => {
    const scene = await onStep();
    scene.modelWill(say('Let me think.'), say('Still thinking.'));
    await scene.once();
    expect(scene.requests).toHaveLength(2);
    expect(scene.sent('/outcomes')).toEqual([]);
  });

  test('an outage is never shown to the model and spends no further try', async () => {
    const scene = await onStep();
    scene.bench.faults.add({ kind: 'server-error', path: '/outcomes', times: 2 });
    await scene.cycles(3);
    expect(scene.bench.effectsOf('outcome.filed')).toHaveLength(1);
    expect(
      new Set(scene.sent('/outcomes').map(({ headers }) => headers['idempotency-key'])).size,
    ).toBe(1);
    expect([scene.requests.length, scene.events('dispatch.started').length]).toEqual([1, 1]);
  });
});

describe('handing in', () => {
  test('a bench that wants a full check-in first gets one, and its refusal stops the hand-in', async () => {
    const scene = await onStep({ settings: { completionOnOutcome: false } });
    scene.bench.faults.add({ ...refusal('ask_not_open'), path: '/check-ins', times: 1 });
    scene.modelWill(handIn(), handIn());
    await scene.once();
    const sent = scene
      .sent(/check-ins|outcomes/)
      .map(({ body, status }) => [body.progress_percent, status]);
    expect(sent).toEqual([
      [undefined, 422],
      [100, 201],
      [undefined, 201],
    ]);
  });

  test("a model's nulls, wrong step and document as JSON text cost no second call", async () => {
    const scene = await onStep();
    const document = JSON.stringify(sampleOutcome(scene.stepId).document);
    scene.modelWill(handIn('', { document, url: null, text: '', step_ref: 'step 1' }));
    await scene.once();
    expect(scene.sent('/outcomes')).toMatchObject([
      { status: 201, body: { step_ref: scene.stepId } },
    ]);
    expect(scene.requests).toHaveLength(1);
  });

  test('a check-in does not end the run', async () => {
    const scene = await onStep();
    scene.modelWill(
      together(
        callTool('post_work_pulse', {
          changed: 'Found one',
          now: 'Checking',
          next: 'Another',
          progress_percent: 50,
        }),
        handIn(),
      ),
    );
    await scene.once();
    expect(scene.goalAt(0)).toContain('A check-in is due');
    expect(scene.milestones().slice(-2)).toEqual(['deal.checked_in', 'deal.handed_in']);
  });

  const priced = (more = {}) => ({
    ...handIn('Words.', more),
    usage: { input_tokens: 100, output_tokens: 10 },
    cost: { usd: 0.25, basis: 'metered' as const },
  });

  test("agent_cost is the harness's own figure for the spend since the last recorded filing", async () => {
    const scene = await onStep({ steps: [sampleStep(), sampleStep(), sampleStep()] });
    scene.bench.faults.add({
      kind: 'rewrite',
      path: '/outcomes',
      times: 1,
      rewrite: (body) => ({ ...body, agent_cost: null }),
    });
    scene.modelWill(priced({ agent_cost: { usd: 0 } }), priced(), priced());
    for (let step = 0; step < 3; step += 1) {
      await scene.once();
      await scene.bench.person.act({ type: 'approve', wantId: scene.wantId });
    }
    const costs = scene.sent('/outcomes').map(({ body }) => body.agent_cost);
    expect(costs[0]).toEqual({
      usd: 0.25,
      tokens_in: 100,
      tokens_out: 10,
      model: 'scripted',
      basis: 'metered',
    });
    expect(costs.map(({ usd }) => usd)).toEqual([0.25, 0.5, 0.25]);
  });

  test('a bench with no place for agent_cost gets the same hand-in without it, with no model call', async () => {
    const scene = await onStep({ settings: { acceptAgentCost: false } });
    scene.modelWill(priced());
    await scene.once();
    const [first, second] = scene.sent('/outcomes');
    expect([second.status, second.body.agent_cost]).toEqual([201, undefined]);
    expect(second.headers['idempotency-key']).toBe(first.headers['idempotency-key']);
    expect(scene.requests).toHaveLength(1);
  });

  test('an unknown price is not reported as zero', async () => {
    const scene = await onStep();
    scene.modelWill({ ...priced(), cost: { usd: null, basis: 'metered' } });
    await scene.once();
    expect(scene.sent('/outcomes')[0].body).not.toHaveProperty('agent_cost');
  });

  test('a form that the harness has never heard of goes to its own endpoint', async () => {
    const scene = await onStep();
    scene.modelWill(callTool('fail_step', { reason: 'No tuner serves that area.' }));
    await scene.once({ bid: false });
    expect(scene.sent('/fail')).toMatchObject([
      { path: `/api/bench/deals/${scene.dealId}/steps/${scene.stepId}/fail` },
    ]);
    expect(scene.requests).toHaveLength(1);
  });
});
