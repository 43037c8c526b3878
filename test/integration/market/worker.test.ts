import { expect, test } from 'vitest';
import { callTool, say } from '../../../src-main/rails/scripted.ts';
import { testAgent } from '../../support/agent.ts';
import { gate, steeredBrain } from '../../support/market-brain.ts';
import { eventually, marketAgent, marketView } from '../../support/market.ts';
import { signedDeal } from '../../support/practice-deals.ts';
import { startTestBench } from '../../support/practice.ts';

test('an idle agent calls no model, and waits in one held poll', async () => {
  const bench = await startTestBench();
  const wren = await marketAgent(bench);
  const before = bench.requests.length;
  wren.watch();
  await eventually(() =>
    bench.requestsTo('/me/attention').some(({ query }) => query.wait === '20'),
  );

  expect(bench.requestsTo('/me/attention').length).toBeLessThanOrEqual(2);
  expect(bench.requestsTo('/targets/open')).toHaveLength(1);
  expect(bench.requests.length - before).toBeLessThanOrEqual(8);
  expect(wren.modelCalls()).toBe(0);
  expect(wren.agent.summary()).toMatchObject({ activity: 'idle', sentence: 'Watching for wants.' });
});

test('--once works what is owed and leaves the scan for a run with nothing to do', async () => {
  const bench = await startTestBench();
  const wren = await marketAgent(bench);
  await signedDeal(bench, wren.identity);
  await bench.postWant({ text: 'Name my boat', invite: false });

  const first = await wren.once();
  expect(first).toMatchObject({
    ok: true,
    attention_count: 1,
    dispatch: { outcome: 'done' },
    run: { status: 'completed' },
  });
  expect(first.market_scan).toBeUndefined();
  expect(await wren.once()).toMatchObject({ ok: true, market_scan: true, proposal_filed: true });
});

test('an invitation whose bid failed does not use up the scan of a later one', async () => {
  const bench = await startTestBench();
  const wren = await marketAgent(bench);
  const first = await bench.postWant({ text: 'Name my boat' });
  const refusal = { kind: 'reply', status: 403, body: { error: 'forbidden' } } as const;
  bench.faults.add({ ...refusal, method: 'POST', path: new RegExp(`${first.id}/proposals$`) });
  wren.watch();
  await eventually(() => wren.events('dispatch.settled').length);
  const second = await bench.postWant({ text: 'Name my cat' });
  await eventually(() => wren.events('deal.proposed').length);
  expect(wren.events('deal.proposed').map(({ want }) => want)).toEqual([second.id]);
});

test('scans stay five minutes apart, across a restart too', async () => {
  const bench = await startTestBench();
  const wren = await marketAgent(bench);
  for (const text of ['Name my boat', 'Name my cat']) await bench.postWant({ text, invite: false });
  const heldPolls = () =>
    bench.requestsTo('/me/attention').filter(({ query }) => query.wait === '20').length;
  const stop = wren.watch();
  await eventually(() => wren.events('deal.proposed').length && heldPolls());
  await stop();
  const before = heldPolls();
  wren.watch();
  await eventually(() => heldPolls() > before);

  expect(bench.requestsTo('/targets/open')).toHaveLength(1);
  expect(bench.effectsOf('proposal.filed')).toHaveLength(1);
});

test('three long steps run side by side, a fourth waits, and a message is still answered at once', async () => {
  const bench = await startTestBench();
  const longWork = gate();
  const rail = steeredBrain((prompt, signal) =>
    prompt.includes('Any news?') ? undefined : longWork.pass(signal),
  );
  const wren = await marketAgent(bench, { rail });
  const chatty = await signedDeal(bench, wren.identity);
  await chatty.handIn({
    note: 'Three tuners.',
    step_ref: chatty.stepId,
    document: { blocks: [{ type: 'paragraph', text: 'Alder, Birch and Cedar.' }] },
  });
  for (let deal = 0; deal < 4; deal += 1) await signedDeal(bench, wren.identity);
  wren.watch({ bid: false });
  await eventually(() => longWork.waiting === 3);
  expect(wren.agent.market.hasObligations()).toBe(true);

  await bench.person.act({ type: 'message', wantId: chatty.wantId, text: 'Any news?' });
  await bench.until(chatty.wantId, ({ deal }) =>
    deal?.steps[0]?.thread.some(({ who }) => who === 'agent'),
  );
  expect(longWork.waiting).toBe(3);

  const settled: string[] = [];
  wren.agent.market.onSettled(({ want }) => want !== chatty.wantId && settled.push(want!));
  longWork.open();
  await eventually(() => settled.length === 4 && !wren.agent.market.hasObligations());
  expect(new Set(settled).size).toBe(4);
});

test('a step that fails three times is parked until the person writes or the owner resets it', async () => {
  const bench = await startTestBench();
  const rail = steeredBrain(() => say('I would rather muse than act.'));
  const wren = await marketAgent(bench, { rail });
  const { wantId } = await signedDeal(bench, wren.identity);
  for (let run = 0; run < 3; run += 1)
    expect((await wren.once()).dispatch).toMatchObject({ attempt: run + 1, outcome: 'failed' });
  const calls = rail.requests.length;

  await bench.postWant({ text: 'Name my boat', invite: false });
  await wren.harness.close();
  const { agent } = await testAgent({ configPath: wren.configPath, home: wren.home, rail });
  const restarted = marketView(agent);
  const [workKey] = (await restarted.once({ bid: false })).loop_guard.parked;
  expect(rail.requests).toHaveLength(calls);
  expect(restarted.notices()).toContainEqual(
    expect.objectContaining({ kind: 'parked', needsOwner: true, data: { workKey } }),
  );
  expect(agent.market.loopGuard().states).toMatchObject([
    { work_key: workKey, attempts: 3, parked: true, runs: { length: 3 } },
  ]);
  expect((await restarted.once()).dispatch?.work_key).toMatch(/^bid:/);
  expect(
    bench.requestsTo('/worker-status').filter(({ body }) => body.state === 'parked'),
  ).toHaveLength(1);

  const dispatches = restarted.events('dispatch.started').length;
  expect(agent.market.resetLoopGuard(workKey!)).toEqual({ reset: workKey, states_removed: 1 });
  expect(restarted.events('dispatch.started')).toHaveLength(dispatches);
  expect(restarted.notices().filter(({ kind }) => kind === 'parked')).toEqual([]);
  expect((await restarted.once()).dispatch).toMatchObject({ work_key: workKey, attempt: 1 });
  await bench.person.act({ type: 'message', wantId, text: 'Any news?' });
  expect((await restarted.once()).dispatch).toMatchObject({ attempt: 1 });
});

test('nothing is dispatched while a try cannot be written down', async () => {
  const bench = await startTestBench();
  const wren = await marketAgent(bench);
  await signedDeal(bench, wren.identity);
  const { database } = wren.agent.store;
  database.run(
    `CREATE TRIGGER refuse BEFORE INSERT ON loop_guard BEGIN SELECT RAISE(ABORT, 'no room'); END`,
  );

  expect(await wren.once()).toMatchObject({ ok: false, dispatches: [] });
  expect(wren.modelCalls()).toBe(0);
  database.run('DROP TRIGGER refuse');
  expect((await wren.once()).dispatch).toMatchObject({ attempt: 1, outcome: 'done' });
});

test('a run that sets a timer keeps its dispatch open, and a message from the person wakes it', async () => {
  const bench = await startTestBench();
  const rail = steeredBrain((prompt) =>
    /Any news|Something changed/.test(prompt)
      ? undefined
      : callTool('wake.set_timer', { seconds: 3600 }),
  );
  const tools = ['wake.set_timer', 'toll_bench.file_outcome', 'toll_bench.reply_step_message'];
  const wren = await marketAgent(bench, { rail, config: { runtime: { tools } } });
  const { wantId } = await signedDeal(bench, wren.identity);
  expect((await wren.once()).dispatch).toMatchObject({ outcome: 'waiting' });
  expect(await wren.once({ bid: false })).toMatchObject({ ok: true, dispatches: [] });
  expect(wren.agent.market.hasObligations()).toBe(false);

  wren.watch({ bid: false });
  await bench.person.act({ type: 'message', wantId, text: 'Any news?' });
  await eventually(() => bench.effectsOf('outcome.filed').length);
  expect(wren.events('run.resumed')).toHaveLength(1);
  expect(wren.events('dispatch.started').map(({ payload }) => payload.attempt)).toEqual([1, 1]);
});

test('a pause stops a step in flight, and a resume finishes it on the same try', async () => {
  const bench = await startTestBench();
  const longWork = gate();
  const wren = await marketAgent(bench, {
    rail: steeredBrain((_, signal) => longWork.pass(signal)),
  });
  await signedDeal(bench, wren.identity);
  wren.watch({ bid: false });
  await eventually(() => longWork.waiting === 1);

  wren.agent.pause();
  await eventually(() => longWork.waiting === 0);
  await eventually(() =>
    wren
      .notices()
      .some(
        ({ kind, needsOwner, body }) =>
          kind === 'deadline' && needsOwner && body.includes('paused'),
      ),
  );
  expect(wren.agent.market.overview().atRisk).toMatchObject([{ heldBy: 'The agent is paused.' }]);

  longWork.open();
  wren.agent.resume();
  await eventually(
    () =>
      bench.effectsOf('outcome.filed').length &&
      wren.notices().every(({ kind }) => kind !== 'deadline'),
  );
  expect(wren.events('dispatch.started')).toHaveLength(1);
});
