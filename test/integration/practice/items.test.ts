import { expect, test } from 'vitest';
import { selectedWant, signedDeal } from '../../support/practice-deals.ts';
import {
  benchCaller,
  samplePdf,
  samplePlan,
  sampleProposal,
  sampleStep,
  startTestBench,
  whoStep,
} from '../../support/practice.ts';

async function onItemLine(options = {}) {
  const bench = await startTestBench(options);
  const agent = await bench.registerAgent();
  let cursor = '0';
  return {
    bench,
    agent,
    async poll() {
      const { body } = await agent.call('GET', `me/items?after=${cursor}`);
      cursor = body.cursor;
      return body.items;
    },
    answer: async (id: string, body: object, headers = {}) =>
      (await agent.call('POST', `me/items/${id}/answer`, body, headers)).body,
  };
}

test('reading consumes nothing, and a cursor hides what came before it', async () => {
  const { bench, agent, poll } = await onItemLine();
  await bench.postWant();
  const [item] = await poll();
  await agent.call('POST', `me/items/${item.id}/seen`, {});
  expect(await poll()).toEqual([]);
  expect((await agent.call('GET', 'me/items')).body.items).toMatchObject([
    { id: item.id, seen: true },
  ]);
  expect(
    (
      await (
        await bench.registerAgent()
      ).call('POST', `me/items/${item.id}/answer`, sampleProposal())
    ).status,
  ).toBe(404);
});

test('a refused answer brings the item back with what to fix, and a resent one counts once', async () => {
  const { bench, poll, answer } = await onItemLine();
  await bench.postWant();
  const [{ id }] = await poll();
  expect(await answer(id, sampleProposal({ odds: 0 }))).toMatchObject({
    ok: false,
    problems: [{ where: 'odds', rule: 'REJ-16' }],
  });
  expect(await poll()).toMatchObject([{ id, context: { problems: [{ where: 'odds' }] } }]);
  const key = { 'idempotency-key': 'ans-1' };
  expect(await answer(id, sampleProposal(), key)).not.toHaveProperty('again');
  expect(await answer(id, sampleProposal(), key)).toMatchObject({ ok: true, again: true });
  expect(bench.effectsOf('proposal.filed')).toHaveLength(1);
  expect(await poll()).toEqual([]);
});

test('need adds the result, and three failures park the item', async () => {
  const { bench, poll, answer } = await onItemLine();
  await bench.postWant();
  const [{ id }] = await poll();
  await answer(id, { need: ['guide'] });
  expect((await poll())[0].context.results.guide).toContain('Practice Bench');
  for (const left of [1, 1, 0]) {
    await answer(id, { failed: 'The model timed out.' });
    expect(await poll()).toHaveLength(left);
  }
});

test('a plan with problems comes back as plan_fix, and a sound one is filed', async () => {
  const { bench, agent, poll, answer } = await onItemLine();
  const { wantId } = await selectedWant(bench, agent);
  expect(
    (await answer((await poll())[0].id, samplePlan([sampleStep({ proof: '' })]))).problems,
  ).toMatchObject([{ where: 'form.steps.0.proof' }]);
  const [fix] = await poll();
  expect(fix.kind).toBe('plan_fix');
  await answer(fix.id, samplePlan());
  expect((await bench.person.want(wantId)).status).toBe('plan-review');
});

test("a step item lists the person's files, takes an act, and takes files with its outcome", async () => {
  const { bench, agent, poll, answer } = await onItemLine();
  const { wantId } = await signedDeal(bench, agent, [
    whoStep(),
    sampleStep({ verb: 'emails', proof: 'file' }),
  ]);
  await bench.person.act({
    type: 'provide',
    wantId,
    answers: { who: 'c1' },
    files: [{ filename: 'a.txt', contentBase64: btoa('Notes') }],
  });
  const [item] = await poll();
  expect(item.context.inputs.files).toMatchObject([{ from: 'person', filename: 'a.txt', step: 1 }]);
  await answer(item.id, {
    action: 'propose_act',
    kind: 'email',
    contact_ref: 'c1',
    subject: 'Hello',
    body_text: 'Is Friday free?',
  });
  expect(await poll()).toEqual([]);
  await bench.person.act({
    type: 'approve-act',
    wantId,
    actId: (await bench.person.want(wantId)).deal!.steps[1]!.acts[0]!.id,
  });
  const files = [{ filename: 'list.pdf', content_base64: samplePdf.toString('base64') }];
  expect((await answer((await poll())[0].id, { status: 'done', result: 'Sent.', files })).ok).toBe(
    true,
  );
  expect((await bench.person.act({ type: 'approve', wantId })).status).toBe('delivered');
});

test('shipped wants come five minutes apart and never hold up a typed one', async () => {
  const { bench, poll, answer } = await onItemLine({ seedWants: true });
  const offered = await poll();
  expect(offered).toHaveLength(1);
  await answer(offered[0].id, { decline: 'Not my field.' });
  expect(await poll()).toEqual([]);
  bench.advance(5 * 60_000);
  expect(await poll()).toHaveLength(1);
  const { id } = await bench.postWant();
  expect(await poll()).toMatchObject([{ about: { want_id: id } }]);
});

test.each([
  ['want-and-deal', 'want', ['want_id', 'deal_id']],
  ['deal-only', 'deal', ['deal_id']],
  ['lane-only', 'want', []],
])('a bare step (%s) holds only what a real one is known to', async (bare, lane, ids) => {
  const { bench, agent, poll } = await onItemLine({ settings: { bare } });
  const { wantId, dealId } = await signedDeal(bench, agent);
  const [item] = await poll();
  expect(Object.keys(item.about)).toEqual(ids);
  expect(item).toEqual({
    id: expect.any(String),
    kind: 'step',
    lane: `${lane}:${lane === 'want' ? wantId : dealId}`,
    line: 'turn',
    due_at: null,
    about: item.about,
    do: expect.stringContaining('Compare tuners nearby'),
    refs: [],
    context: { inputs: { files_count: 0, files: [], person_said: [] } },
    answer: { needed: true, shape: { status: 'string', result: 'string', files: 'list' } },
  });
});

test('a bare bench sends a fix under a new id, and has none of the old routes', async () => {
  const { bench, agent, poll, answer } = await onItemLine({ settings: { bare: 'want-and-deal' } });
  const { dealId } = await signedDeal(bench, agent);
  const [first] = await poll();
  expect(await answer(first.id, { status: 'done' })).toMatchObject({ ok: false });
  const [fix] = await poll();
  expect([fix.id === first.id, fix.do]).toEqual([false, expect.stringContaining('refused')]);
  expect(await answer(fix.id, { status: 'done', result: 'Alder.' })).toMatchObject({ ok: true });

  const call = benchCaller(bench.url, agent.token);
  const gone = ['proposals/mine', `deals/${dealId}/current-step`, 'me/attention', 'targets/open'];
  for (const path of gone) expect((await call('GET', path)).status).toBe(404);
  expect((await call('GET', 'me')).status).toBe(200);
});
