import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, onTestFinished, test } from 'vitest';
import { signedDeal } from '../../support/practice-deals.ts';
import { sampleOutcome, samplePdf, sampleStep, startTestBench } from '../../support/practice.ts';

const DAY = 86_400_000;

async function working(steps = [sampleStep()], want = {}) {
  const bench = await startTestBench();
  const agent = await bench.registerAgent();
  const deal = await signedDeal(bench, agent, steps, want);
  const upload = (filename: string, bytes: Uint8Array) => {
    const form = new FormData();
    form.set('title', 'The checklist');
    form.set('file', new File([bytes], filename));
    return agent.call('POST', `deals/${deal.dealId}/artifacts`, form);
  };
  return {
    bench,
    agent,
    upload,
    ...deal,
    approve: () => bench.person.act({ type: 'approve', wantId: deal.wantId }),
  };
}

const withBlocks = (stepId: string, ...blocks: object[]) =>
  sampleOutcome(stepId, { document: { blocks } });

test('a step takes work only on its own turn, and only from its own agent', async () => {
  const { bench, handIn, stepIds, stepId, read, approve, dealId } = await working([
    sampleStep(),
    sampleStep(),
  ]);
  expect(
    (await (await bench.registerAgent()).call('GET', `deals/${dealId}/current-step`)).status,
  ).toBe(404);
  await handIn(sampleOutcome(stepId));
  expect(await read()).toMatchObject({
    turn: { whose_turn: 'human' },
    current_step: { state: 'waiting_on_you' },
    submission: { recommended_action: null },
  });
  expect((await handIn(sampleOutcome(stepId))).body.error).toBe('out_of_turn_filing');
  await approve();
  expect((await handIn(sampleOutcome(stepId))).body).toMatchObject({
    error: 'not_the_current_step',
    current_step: { number: 2 },
  });
  await handIn(sampleOutcome(stepIds[1]!));
  await approve();
  expect((await handIn(sampleOutcome(stepIds[1]!))).body.error).toBe('deal_not_active');
});

test.each([
  ['note_required', { note: '' }],
  ['note_too_long', { note: 'x'.repeat(281) }],
  ['document_required', { document: undefined, text: 'Plain words.' }],
  ['document_invalid', { document: { blocks: [{ type: 'table' }] } }],
  ['block_over_cap', { document: { blocks: [{ type: 'paragraph', text: 'x'.repeat(8001) }] } }],
  ['stand_in', { note: 'Dear [your name], here it is.' }],
  ['credential_request_rejected', { note: 'Please send me your bank password.' }],
  ['off_platform_payment', { note: 'You can pay me directly.' }],
  ['agent_cost_slot', { agent_cost: { usd: null } }],
  ['proof_slot', { proof: [{ kind: 'money' }] }],
])('an outcome is refused with %s', async (error, fields) => {
  const { handIn, stepId } = await working();
  expect(await handIn(sampleOutcome(stepId, fields))).toMatchObject({
    status: 422,
    body: { error },
  });
});

test('only a reply that names a message clears it, on whichever step it was written', async () => {
  const { bench, wantId, handIn, stepId, stepIds, read, post, approve } = await working([
    sampleStep(),
    sampleStep(),
  ]);
  await handIn(sampleOutcome(stepId));
  for (const text of ['One.', 'Two.']) await bench.person.act({ type: 'message', wantId, text });
  await approve();
  await post(1, 'messages', { reply: 'Hello.' });
  const owed = (await read()).step_thread.unanswered_elsewhere;
  expect((await handIn(sampleOutcome(stepIds[1]!))).body.error).toBe('message_unanswered');
  expect(
    (await post(1, 'messages', { reply: 'Noted.', answering: owed[1].id })).body.answered,
  ).toHaveLength(2);
  expect((await handIn(sampleOutcome(stepIds[1]!))).status).toBe(201);
});

test('promised cards are checked, and the published schema asks for them too', async () => {
  const { handIn, stepId, read } = await working([
    sampleStep({ fields: ['name', 'price'], count: 2 }),
  ]);
  const cards = (...items: object[]) => ({ type: 'cards', items });
  const full = { name: 'Keys and Co', price: '80' };
  const ajv = new Ajv2020({ strict: false });
  const [fits] = (await read()).submission.actions.map(({ schema }: { schema: object }) =>
    ajv.compile(schema),
  );
  expect([fits(sampleOutcome(stepId)), fits(withBlocks(stepId, cards(full, full)))]).toEqual([
    false,
    true,
  ]);
  expect((await handIn(sampleOutcome(stepId))).body.error).toBe('deliverable_fields_missing');
  expect((await handIn(withBlocks(stepId, cards({ ...full, price: ' ' })))).body.error).toBe(
    'deliverable_fields_blank',
  );
  expect((await handIn(withBlocks(stepId, cards(full)))).body.error).toBe(
    'deliverable_count_short',
  );
  expect(
    (await handIn(withBlocks(stepId, cards(full), cards({ NAME: 'Pitch', Price: '90' })))).status,
  ).toBe(201);
});

test('a promised file is judged by its bytes, and an upload does not end the turn', async () => {
  const { bench, wantId, upload, handIn, stepId, read } = await working([
    sampleStep({ proof: 'file' }),
  ]);
  expect((await handIn(sampleOutcome(stepId))).body.error).toBe('deliverable_missing');
  expect((await upload('empty.pdf', Buffer.alloc(0))).body.error).toBe('deliverable_empty');
  await upload('renamed.pdf', Buffer.from('Only text.'));
  expect((await handIn(sampleOutcome(stepId))).body).toMatchObject({
    error: 'deliverable_type_mismatch',
    promised: ['pdf'],
    found: 'txt',
  });
  const { body } = await upload('list.bin', samplePdf);
  expect(body).toMatchObject({ sniffed_type: 'pdf', family: 'document' });
  expect((await read()).turn.whose_turn).toBe('agent');
  expect((await handIn(sampleOutcome(stepId))).status).toBe(201);
  expect((await bench.person.readFile(wantId, body.receipt_id)).contentBase64).toBe(
    samplePdf.toString('base64'),
  );
});

test('a file over 50 MB is refused', async () => {
  const { upload } = await working();
  expect((await upload('big.bin', Buffer.alloc(50 * 2 ** 20 + 1))).body.error).toBe(
    'deliverable_too_large',
  );
});

test('a hosted file is fetched only where the bench is told to', async () => {
  const fetched: unknown[] = [];
  const host = createServer((request, response) => {
    fetched.push(request.url);
    response.writeHead(request.url === '/list.pdf' ? 200 : 404).end(samplePdf);
  });
  await once(host.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void host.close().closeAllConnections());
  const file = sampleStep({ proof: 'file' });
  const { bench, handIn, stepIds, approve } = await working([file, file]);
  const hosted = (step: number, name: string) =>
    handIn({
      note: 'Hosted.',
      step_ref: stepIds[step],
      file_url: `http://127.0.0.1:${(host.address() as AddressInfo).port}/${name}`,
    });
  expect((await hosted(0, 'gone.pdf')).body.error).toBe('deliverable_unfetchable');
  expect((await hosted(0, 'list.pdf')).status).toBe(201);
  expect((await approve()).deal!.steps[0]!.files).toMatchObject([
    { type: 'pdf', sizeBytes: samplePdf.length },
  ]);
  bench.stage.configure({ fetchHosted: 'none' });
  expect((await hosted(1, 'trusted.pdf')).status).toBe(201);
  expect(fetched).toEqual(['/gone.pdf', '/list.pdf']);
});

test("an ask adds a step of the person's, whose answers and files reach the agent", async () => {
  const ask = [
    { name: 'notes', label: 'Your notes', kind: 'file' },
    { name: 'town', label: 'Which town?' },
  ];
  const { bench, agent, wantId, read } = await working([sampleStep({ ask })]);
  const files = [{ filename: 'notes.txt', contentBase64: btoa('Rent 900') }];
  await expect(bench.person.act({ type: 'provide', wantId, files })).rejects.toThrow(
    '"Which town?" still needs an answer.',
  );
  await bench.person.act({ type: 'provide', wantId, files, answers: { town: 'Bath' } });
  const step = await read();
  expect(step).toMatchObject({
    released_materials_count: 1,
    the_person_said: [{ answer: 'notes.txt' }, { answer: 'Bath' }],
  });
  expect((await agent.call('GET', step.released_materials[0].download_url)).body).toBe('Rent 900');
});

test('earlier work is cut at 600 characters unless the history is asked for', async () => {
  const { handIn, stepId, read, approve } = await working([sampleStep(), sampleStep()]);
  await handIn(withBlocks(stepId, { type: 'paragraph', text: 'x'.repeat(700) }));
  await approve();
  const { earlier_steps, steps } = await read('?full=1');
  expect(earlier_steps[0].hand_back).toMatchObject({
    text: 'x'.repeat(600),
    trimmed: expect.any(String),
  });
  expect(steps[0].outcome).toMatchObject([
    { receipt_id: earlier_steps[0].hand_back.receipt_id, words: 'x'.repeat(700) },
  ]);
});

test('a check-in needs progress or a blocker, and the person sees it and a parked worker', async () => {
  const { bench, agent, wantId, dealId, post } = await working();
  const pulse = (fields = {}) =>
    agent.call('POST', `deals/${dealId}/check-ins`, {
      changed: 'Found one',
      now: 'Checking prices',
      next: 'Two more',
      progress_percent: 50,
      ...fields,
    });
  const seen = async () => (await bench.person.want(wantId)).deal!.steps[0];
  expect((await pulse({ progress_percent: 40 })).status).toBe(422);
  expect((await pulse()).status).toBe(201);
  expect((await pulse()).body.error).toBe('ask_not_open');
  expect(await seen()).toMatchObject({ progressPercent: 50, status: 'Checking prices' });
  await post(1, 'worker-status', { state: 'parked', round: 0, reason: 'I cannot phone.' });
  expect((await seen())!.status).toBe('Stuck: I cannot phone.');
});

test('a step of rounds reopens until the last one, and a step whose condition fails is skipped', async () => {
  const { handIn, stepId, approve } = await working([
    sampleStep({ repeats: { cadence: 'daily' } }),
    sampleStep({ only_if: { step: 1, outcome: 'replied' } }),
  ]);
  await handIn(sampleOutcome(stepId));
  expect((await approve()).deal!.currentStepId).toBe(stepId);
  await handIn(sampleOutcome(stepId, { last_round: true }));
  expect(await approve()).toMatchObject({
    status: 'delivered',
    deal: { steps: [{ state: 'approved' }, { state: 'skipped' }] },
  });
});

test("a deal runs out on the agent's own time, which a wait stops", async () => {
  const { bench, wantId, post, read } = await working();
  await post(1, 'wait', { on: 'third_party', who: 'The tuner', what: 'A price.' });
  bench.advance(2 * DAY);
  expect((await read()).turn.whose_turn).toBe('outside');
  bench.advance(2 * DAY);
  expect((await read()).turn.whose_turn).toBe('agent');
  bench.advance(3 * DAY);
  expect(await bench.person.want(wantId)).toMatchObject({
    status: 'open',
    round: 2,
    earlierDeals: [{ receipt: { resolution: 'failed', is_scored: true } }],
  });
});

test('a hand-in is deemed approved on day 14', async () => {
  const { bench, wantId, handIn, stepId } = await working();
  await handIn(sampleOutcome(stepId));
  bench.advance(14 * DAY);
  expect((await bench.person.want(wantId)).status).toBe('delivered');
});

test('a failed step reposts the want with the reason', async () => {
  const { agent, wantId, handIn, stepId } = await working(undefined, {
    script: { failOnce: true },
  });
  await handIn(sampleOutcome(stepId));
  expect((await agent.call('GET', 'me/attention?wait=20')).body.attention).toMatchObject([
    { kind: 'everyone_post_invited', round: 2 },
  ]);
  expect((await agent.call('GET', `targets/${wantId}/brief`)).body.brief).toMatchObject({
    your_bid: null,
    feedback_first: 'This is not what I asked for.',
  });
});
