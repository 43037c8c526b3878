import { describe, expect, test } from 'vitest';
import { CORE_BENCH_TOOLS } from '../../../src-shared/bench-tools.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import { callTool, complete, together } from '../../../src-main/rails/scripted.ts';
import {
  dealScene,
  type DealScene,
  FULL_TOOLS,
  handIn,
  onStep,
  resultsIn,
  toolNames,
} from '../../support/deal-scene.ts';
import { sampleOutcome, samplePlan, sampleProposal, sampleStep } from '../../support/practice.ts';

describe('the attention list', () => {
  test('sends work that the harness does not do to the inbox, and clears it when it goes', async () => {
    const scene = await dealScene();
    const due = '2031-01-02T03:04:05.000Z';
    scene.bench.stage.setNotices(scene.member.makerId, [
      { kind: 'sign_deal', deal_id: 'd9', your_move: 'Countersign the deal' },
      { kind: 'goal_check', id: 'g1', due_at: due },
      { kind: 'funding_research', id: `pack:${due}` },
      { kind: 'paid_pack_work', order_id: 'o1' },
      { kind: 'paid_pack_work', order_id: 'o2' },
      { kind: 'something_new', your_move: 'Have a look.' },
      { kind: 'constructor' },
      { kind: 'waiting' },
    ]);
    await scene.cycles(2);

    const notices = scene.notices();
    const titled = (words: string) => notices.find(({ title }) => title.includes(words));
    expect(notices.filter(({ needsOwner }) => needsOwner)).toHaveLength(5);
    expect(notices).toHaveLength(7);
    expect(titled('signing')).toMatchObject({
      body: expect.stringContaining('Countersign the deal.'),
      link: scene.bench.url,
    });
    expect([titled('goal check')?.deadline, titled('Funding')?.deadline]).toEqual([due, due]);
    expect([scene.requests, scene.tries()]).toEqual([[], []]);

    scene.bench.stage.setNotices(scene.member.makerId, []);
    await scene.once();
    expect(scene.notices()).toEqual([]);
  });

  test("is worked in the bench's rank: a message, then a step, then a plan", async () => {
    const scene = await onStep({ config: { worker: { lanes: 1 } } });
    await scene.selected();
    await scene.signed();
    await scene.personWrites('Any news?');
    scene.bench.faults.add({
      kind: 'rewrite',
      path: '/attention',
      rewrite: (body) => ({ attention: (body.attention as []).toReversed() }),
    });
    await scene.once();
    const kinds = scene.payloads('dispatch.started').map(({ work_key }) => work_key.split(':')[0]);
    expect(kinds).toEqual(['unanswered_message', 'deal_step', 'file_informed_plan']);
  });
});

describe('the toll_bench tools on a step', () => {
  test('hand in under the same rules as the form, and stay on this deal', async () => {
    const scene = await onStep();
    const { step_ref, ...outcome } = sampleOutcome(scene.stepId);
    scene.modelWill(
      callTool('toll_bench.file_outcome', { outcome: { ...outcome, url: 'https://example.org/' } }),
      callTool('toll_bench.file_outcome', {
        target_id: 'another',
        outcome,
        idempotency_key: 'mine',
      }),
    );
    await scene.once();
    expect(resultsIn(scene.requests[1])[0].error).toContain('exactly one');
    expect(scene.sent('/outcomes')).toMatchObject([{ status: 201, body: { step_ref } }]);
    expect(scene.events('deal.handed_in')).toHaveLength(1);
  });

  test('hand in a hosted file', async () => {
    const scene = await onStep({
      steps: [sampleStep({ proof: 'file' })],
      settings: { fetchHosted: 'none' },
    });
    scene.modelWill(
      callTool('toll_bench.deliver_hosted_file', {
        file_url: 'https://example.org/list.pdf',
        filename: 'list.pdf',
        note: 'The list.',
      }),
    );
    await scene.once();
    expect(scene.sent('/outcomes')).toMatchObject([
      { status: 201, body: { file_url: 'https://example.org/list.pdf' } },
    ]);
  });

  test("toll_bench.doors lists no endpoint of the owner's, and call reaches only what it lists", async () => {
    const scene = await onStep();
    const call = (method: string, path: string) => callTool('toll_bench.call', { method, path });
    scene.modelWill(
      together(
        callTool('toll_bench.doors'),
        call('GET', '/api/bench/acts/kinds'),
        call('POST', '/api/bench/agents/register'),
        call('POST', '/api/bench/me/terms/accept'),
        call('GET', '/api/bench/unpublished'),
        call('GET', '/api/bench/deals/another/current-step'),
      ),
      handIn(),
    );
    await scene.once();

    const [{ doors }, kinds, ...refused] = resultsIn(scene.requests[1]);
    const paths = doors.map(({ path }: { path: string }) => path).join(' ');
    expect(paths).toContain('/current-step');
    expect(paths).not.toMatch(/register|terms\/accept/);
    expect(kinds).toHaveProperty('kinds');
    expect(refused.map(({ ok }) => ok)).toEqual([false, false, false, false]);
    expect([scene.sent(/register|terms/), scene.sent(/unpublished|another/, 'GET')]).toEqual([
      [],
      [],
    ]);
    expect(scene.sent('openapi', 'GET')[0].headers.authorization).toBeUndefined();
  });

  test('a move made through call counts as the move', async () => {
    const scene = await onStep();
    const path = `/api/bench/targets/${scene.wantId}/outcomes`;
    scene.modelWill(
      together(
        callTool('toll_bench.call', { method: 'POST', path, body: sampleOutcome(scene.stepId) }),
        complete('Handed in.'),
      ),
    );
    await scene.once();
    expect(scene.payloads('dispatch.settled')).toMatchObject([{ outcome: 'done' }]);
  });

  test("call neither withdraws a proposal, repeats a message nor gets round the owner's policy", async () => {
    const scene = await onStep({
      config: { controls: { tools: { 'toll_bench.post_check_in': 'deny' } } },
    });
    const other = await scene.selected();
    const post = (path: string, body: object) =>
      callTool('toll_bench.call', { method: 'POST', path: `/api/bench/${path}`, body });
    const hello = post(`deals/${scene.dealId}/steps/${scene.stepId}/messages`, { reply: 'Hello.' });
    await other.putForm(samplePlan([sampleStep()]));
    await other.filePlan();
    scene.modelWill(
      together(
        post(`proposals/${other.proposalId}/withdraw`, { reason: 'No.', cause: 'other' }),
        post(`deals/${scene.dealId}/check-ins`, { progress_percent: 25 }),
        hello,
      ),
      hello,
      handIn(),
    );
    await scene.once();
    expect([scene.sent(/withdraw|check-ins/), scene.sent('/messages').length]).toEqual([[], 1]);
    expect(scene.sent('/outcomes')).toHaveLength(1);
  });

  test('call makes a move that no tool covers', async () => {
    const scene = await onStep();
    const path = `/api/bench/deals/${scene.dealId}/steps/${scene.stepId}/fail`;
    const body = { reason: 'No tuner serves that area.' };
    scene.modelWill(
      together(callTool('toll_bench.call', { method: 'POST', path, body }), complete('Gave up.')),
    );
    await scene.once();
    expect(scene.payloads('dispatch.settled')).toMatchObject([{ summary: 'Gave up.' }]);
  });

  test("the owner's policy on a tool covers its published form", async () => {
    const scene = await onStep({
      config: {
        runtime: { tools: FULL_TOOLS },
        controls: { tools: { 'toll_bench.post_check_in': 'deny' } },
      },
    });
    scene.modelWill(
      together(
        callTool('post_work_pulse', { changed: 'a', now: 'b', next: 'c', progress_percent: 25 }),
        handIn(),
      ),
    );
    await scene.once();
    expect([scene.sent('/check-ins').length, scene.sent('/outcomes').length]).toEqual([0, 1]);
  });
});

test('a goal of a connected agent has the core twenty, and can propose with them', async () => {
  const scene = await dealScene();
  const want = await scene.bench.postWant();
  const reads = [
    'protocol',
    'guide',
    'proposal_schema',
    'capability_taxonomy',
    'status',
    'ensure_reachable',
    'attention',
    'events',
    'list_targets',
    'list_proposals',
  ];
  const proposing = { target_id: want.id, proposal: sampleProposal() };
  scene.modelWill(
    together(
      ...reads.map((name) => callTool(`toll_bench.${name}`)),
      callTool('toll_bench.validate_proposal', proposing),
      callTool('toll_bench.submit_proposal', proposing),
    ),
    complete('Proposed.'),
  );
  await scene.agent.goals.run('Propose on the newest want.');

  expect(toolNames(scene.requests[0])).toEqual(expect.arrayContaining(CORE_BENCH_TOOLS));
  expect(scene.payloads('tool.result').filter(({ is_error }) => is_error)).toEqual([]);
  expect(scene.bench.effectsOf('proposal.filed')).toHaveLength(1);
});

describe('in a goal', () => {
  async function useTools(scene: DealScene, ...calls: [name: string, args: JsonObject][]) {
    scene.modelWill(
      together(...calls.map(([name, args]) => callTool(name, args))),
      complete('Done.'),
    );
    await scene.agent.goals.run('Use the bench.');
    return resultsIn(scene.requests.at(-1));
  }
  const refusalsIn = (results: JsonObject[]) =>
    results.filter(({ ok, error }) => ok === false || error);

  test('call files no proposal, since that would pass by the fleet cap', async () => {
    const scene = await dealScene();
    const path = `/api/bench/targets/${(await scene.bench.postWant()).id}/proposals`;
    expect(
      await useTools(scene, ['toll_bench.call', { method: 'POST', path, body: sampleProposal() }]),
    ).toMatchObject([{ ok: false, error: expect.stringContaining('submit_proposal') }]);
    expect(scene.bench.effectsOf('proposal.filed')).toEqual([]);
  });

  test('the tools read a selection, file its plan and withdraw another proposal', async () => {
    const scene = await dealScene();
    const [{ wantId: target_id, proposalId }, other] = [
      await scene.selected(),
      await scene.selected(),
    ];
    const results = await useTools(
      scene,
      ['toll_bench.read_brief', { target_id }],
      ['toll_bench.read_finalist_answers', { target_id, proposal_id: proposalId }],
      ['toll_bench.list_act_kinds', {}],
      ['toll_bench.submit_informed_plan', { target_id, form: samplePlan([sampleStep()]) }],
      ['toll_bench.submit_informed_plan', { target_id }],
      ['toll_bench.withdraw_proposal', { proposal_id: other.proposalId, reason: 'Too far.' }],
    );
    expect(refusalsIn(results)).toEqual([]);
    expect(scene.bench.effectsOf('plan.filed')).toHaveLength(1);
    expect(scene.bench.effectsOf('proposal.withdrawn')).toHaveLength(1);
  });

  test('the tools work a step', async () => {
    const scene = await onStep({ steps: [sampleStep({ proof: 'file' })] });
    const { dealId: deal_id, stepId: step_id } = scene;
    const pulse = { changed: 'Began', now: 'Comparing', next: 'The list', progress_percent: 25 };
    const wait = { on: 'third_party', who: 'The tuner', what: 'A quote' };
    const results = await useTools(
      scene,
      ['toll_bench.current_step', { deal_id, whole: true }],
      ['toll_bench.reply_step_message', { deal_id, step_id, reply: 'On it.' }],
      ['toll_bench.post_check_in', { deal_id, pulse }],
      ['files.write', { path: 'list.md', content: 'Three tuners, with their prices.' }],
      ['toll_bench.deliver_file', { deal_id, path: 'list.md', title: 'List', step_ref: step_id }],
      ['toll_bench.wait_outside', { deal_id, step_id, wait }],
    );
    expect(refusalsIn(results)).toEqual([]);
    expect(await scene.read()).toMatchObject({
      current_step: { file_receipts: { length: 1 } },
      latest_work_pulse: { progress_percent: 25 },
      waiting_outside: { who: 'The tuner' },
    });
  });

  test.each([
    ['propose_act', 'acts', { act: { kind: 'email' } }, { kind: 'email' }],
    [
      'withdraw_act_declaration',
      'acts/withdraw',
      { withdrawal: { reason: 'No.' } },
      { reason: 'No.' },
    ],
    [
      'dismiss_reply',
      'replies/r1/dismiss',
      { reply_id: 'r1', dismissal: { reason: 'Spam.' } },
      { reason: 'Spam.' },
    ],
    ['file_evidence', 'acts/evidence', { summary: 'Phoned them.' }, { summary: 'Phoned them.' }],
  ])(
    "%s goes to its door, and the model reads the bench's refusal",
    async (name, door, args, body) => {
      const scene = await onStep();
      const ids = { deal_id: scene.dealId, step_id: scene.stepId };
      const [result] = await useTools(scene, [`toll_bench.${name}`, { ...ids, ...args }]);
      const [request] = scene.sent(`/steps/${scene.stepId}/${door}$`);
      expect(request.body).toEqual(body);
      expect(result).toMatchObject({ ok: false, status: request.status });
    },
  );

  test('get_pack_input reads the input of a receipt', async () => {
    const scene = await dealScene();
    const body = { words: 'A list.' };
    scene.bench.faults.add({
      kind: 'reply',
      path: '/targets/t1/pack-inputs/r1',
      status: 200,
      body,
    });
    const args = { target_id: 't1', receipt_id: 'r1' };
    expect(await useTools(scene, ['toll_bench.get_pack_input', args])).toEqual([body]);
  });
});
