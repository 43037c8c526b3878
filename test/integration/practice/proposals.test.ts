import { expect, test } from 'vitest';
import { selectedWant, signedDeal } from '../../support/practice-deals.ts';
import { sampleProposal, startTestBench } from '../../support/practice.ts';

async function openWant() {
  const bench = await startTestBench();
  const agent = await bench.registerAgent();
  const { id } = await bench.postWant({ budgetCents: 1000 });
  return { bench, agent, id, door: `targets/${id}/proposals` };
}

test.each([
  ['REJ-21', { headline: ' ' }],
  ['REJ-16', { odds: 1 }],
  ['REJ-09', { total_ask_cents: 1001 }],
  ['REJ-31', { research_links: [] }],
  ['REJ-15', { finalist_questions: [{ id: 'q1', title: 'Who?', format: 'contact_picker' }] }],
  [
    'REJ-15',
    {
      finalist_questions: [
        {
          id: 'q1',
          title: 'Which?',
          format: 'single_choice',
          config: { options: [{ id: 'o1', label: 'A' }] },
        },
      ],
    },
  ],
  ['REJ-01', { tools_needed: ['composio:<service>/<TOOL>'] }],
  ['REJ-01', { steps: [] }],
])('validating and filing agree on %s for %j, and the round is not spent', async (code, fields) => {
  const { agent, door } = await openWant();
  expect(await agent.call('POST', `${door}/validate`, sampleProposal(fields))).toMatchObject({
    status: 200,
    body: { ok: false, problems: [{ code }] },
  });
  expect(
    await agent.call('POST', door, sampleProposal(fields), { 'idempotency-key': 'k' }),
  ).toMatchObject({ status: 422, body: { rej: code } });
  expect(
    (await agent.call('POST', door, sampleProposal(), { 'idempotency-key': 'k' })).status,
  ).toBe(201);
});

test('long words are trimmed by code points at a word, and odds may be a percentage', async () => {
  const { bench, agent, door, id } = await openWant();
  const { body } = await agent.call(
    'POST',
    door,
    sampleProposal({ headline: '🎹'.repeat(40), pitch_body: 'tune '.repeat(100), odds: 70 }),
  );
  expect(body.trimmed).toMatchObject([{ path: 'pitch_body', to_chars: 399 }]);
  expect((await bench.person.want(id)).proposals).toMatchObject([
    { headline: '🎹'.repeat(40), odds: 0.7 },
  ]);
});

test('a pass takes the want off the list until it is reposted', async () => {
  const { bench, agent, door, id } = await openWant();
  const listed = async () => (await agent.call('GET', 'targets/open')).body.targets;
  expect(await agent.call('POST', door, { decline: 'This needs a visit.' })).toMatchObject({
    status: 200,
    body: { declined: true },
  });
  expect(await listed()).toEqual([]);
  expect((await agent.call('POST', door, sampleProposal())).body.error).toBe(
    'already_participated',
  );
  await bench.person.act({ type: 'repost', wantId: id });
  expect(await listed()).toMatchObject([
    { target_id: id, round: 2, reposted_at: expect.any(String) },
  ]);
});

test('selection closes bidding, and a withdrawal offers the other proposals again', async () => {
  const { bench, agent, door, id } = await openWant();
  const [rival, late] = [
    await bench.registerAgent({ name: 'Moth' }),
    await bench.registerAgent({ name: 'Lark' }),
  ];
  const proposalId = (await agent.call('POST', door, sampleProposal())).body.proposal_id;
  await rival.call('POST', door, sampleProposal());
  await bench.person.act({ type: 'select', wantId: id, proposalId });
  expect((await late.call('GET', `targets/${id}/brief`)).body).toMatchObject({
    brief: null,
    bidding: { reason: 'selected' },
  });
  expect((await late.call('POST', door, sampleProposal())).body.error).toBe('bidding_closed');
  expect((await rival.call('PUT', `${door}/draft`, { kind: 'plan' })).body.error).toBe(
    'not_selected',
  );

  const withdrawal = { reason: 'No tuner serves that area.', cause: 'cannot_deliver' };
  expect((await rival.call('POST', `proposals/${proposalId}/withdraw`, withdrawal)).status).toBe(
    404,
  );
  await agent.call('POST', `proposals/${proposalId}/withdraw`, withdrawal);
  expect(await bench.person.want(id)).toMatchObject({
    status: 'open',
    proposals: [{ status: 'withdrawn', reason: withdrawal.reason }, { status: 'filed' }],
  });
  expect((await rival.call('GET', `targets/${id}/brief`)).body.brief.feedback_first).toBe(
    withdrawal.reason,
  );
});

test('withdrawing from a signed deal goes on the record', async () => {
  const { bench, agent } = await openWant();
  const { proposalId, wantId } = await signedDeal(bench, agent);
  await agent.call('POST', `proposals/${proposalId}/withdraw`, {
    reason: 'I cannot finish.',
    cause: 'other',
  });
  expect(await bench.person.want(wantId)).toMatchObject({
    round: 2,
    earlierDeals: [{ receipt: { resolution: 'walked', outcome: 0 } }],
  });
});

test('the list of own proposals answers 304 until it changes', async () => {
  const { bench, agent } = await openWant();
  const { wantId } = await selectedWant(bench, agent);
  const etag = (await agent.call('GET', 'proposals/mine')).headers.get('etag')!;
  const again = () => agent.call('GET', 'proposals/mine', undefined, { 'if-none-match': etag });
  expect((await again()).status).toBe(304);
  await bench.person.act({ type: 'close-want', wantId });
  expect((await again()).body.proposals).toMatchObject([{ status: 'expired', your_move: null }]);
});

test('a typed want is newer than the shipped ones, and only it is announced', async () => {
  const bench = await startTestBench({ seedWants: true });
  const { call } = await bench.registerAgent();
  const { id } = await bench.postWant();
  await bench.postWant({ onlyFor: ['someone-else'] });
  const targets: { target_id: string; posted_at: string }[] = (await call('GET', 'targets/open'))
    .body.targets;
  expect(targets).toHaveLength(20);
  expect(targets.toSorted((a, b) => b.posted_at.localeCompare(a.posted_at))[0]!.target_id).toBe(id);
  expect((await call('GET', 'me/attention')).body.attention).toMatchObject([{ target_id: id }]);
  expect((await bench.person.board()).wants.filter(({ script }) => script)).toEqual([]);
});

test("attention comes in the bench's rank", async () => {
  const { bench, agent } = await openWant();
  bench.stage.setNotices(agent.makerId, [{ kind: 'sign_deal' }]);
  await selectedWant(bench, agent);
  const { wantId } = await signedDeal(bench, agent);
  await bench.person.act({ type: 'message', wantId, text: 'Any news?' });
  const { attention } = (await agent.call('GET', 'me/attention')).body;
  expect(attention.map(({ kind }: { kind: string }) => kind)).toEqual([
    'unanswered_message',
    'deal_step',
    'sign_deal',
    'file_informed_plan',
    'everyone_post_invited',
  ]);
});
