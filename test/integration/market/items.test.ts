import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { importMarketState } from '../../../src-main/market/deals/market-import.ts';
import { answer, callTool, say, scriptedRail } from '../../../src-main/rails/scripted.ts';
import { systemClock } from '../../../src-main/system/clock.ts';
import { sha256 } from '../../../src-main/runtime/event-hash.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import { itemScene as scene } from '../../support/item-bench.ts';
import { gate, steeredBrain } from '../../support/market-brain.ts';
import { eventually, marketAgent } from '../../support/market.ts';
import { signedDeal } from '../../support/practice-deals.ts';
import { ITEM_MODES, sampleProposal, startTestBench } from '../../support/practice.ts';

const item = (id: string, fields: JsonObject = {}) => ({
  id,
  kind: 'riddle',
  do: `Solve ${id}.`,
  ...fields,
});
const program = (source: string) => ({ items: { command: [process.execPath, '-e', source] } });

test('pings, notices and items with an unusable id cost no model call', async () => {
  const { bench, wren, serve, answers } = await scene();
  serve([
    item('p1', { kind: 'ping' }),
    item('n1', { kind: 'notice', do: 'Maintenance at noon.' }),
    item('../me'),
    item('..'),
    { kind: 'step' },
  ]);
  expect((await wren.once()).ok).toBe(true);

  expect(answers()).toEqual([['p1', { pong: true }]]);
  expect(bench.requestsTo('/answer')[0]?.key).toMatch(/^ans-[0-9a-f]{40}$/);
  expect(wren.modelCalls()).toBe(0);
  expect(bench.requestsTo('/seen')).toMatchObject([{ path: '/api/bench/me/items/n1/seen' }]);
  expect(wren.notices()).toContainEqual(expect.objectContaining({ body: 'Maintenance at noon.' }));
});

test('an item of an unknown kind reaches the model whole, and its bare answer goes back as it is', async () => {
  const rail = scriptedRail([answer({ tiles: [3, 1, 2] }), answer({ ignored: true })]);
  const { bench, wren, serve, answers } = await scene({ rail });
  const shape = { tiles: 'numbers' };
  serve([
    item('a', { lane: 'x', context: { board: ['odd', { nested: 7 }] }, answer: { shape } }),
    item('b', { lane: 'x', answer: { needed: false } }),
  ]);
  await wren.once();

  expect(JSON.stringify(rail.requests[0]?.messages)).toMatch(/Solve a\..*nested.*tiles/);
  expect(answers()).toEqual([['a', { tiles: [3, 1, 2] }]]);
  expect([rail.requests.length, bench.requestsTo('/seen').length]).toEqual([2, 2]);
  await wren.once();
  expect(bench.polls().at(-1)?.after).toBe('1');
});

test('quick items go first, but never ahead of an earlier item of their own lane', async () => {
  const { wren, serve, answers } = await scene({
    rail: scriptedRail(() => answer({ done: true })),
  });
  const [slow, quick] = [{ line: 'turn' }, { line: 'quick' }];
  serve(
    [
      item('a', { ...slow, lane: 'one' }),
      item('b', { ...slow, lane: 'two' }),
      item('c', { ...quick, lane: 'two' }),
      item('d', quick),
    ],
    {},
  );
  await wren.once();

  expect(answers().map(([id]) => id)).toEqual(['b', 'c', 'd', 'a']);
});

test('a copy of a running item is ignored, and a copy of a queued one replaces it', async () => {
  const longWork = gate();
  const rail = scriptedRail(async ({ messages }, { signal }) => {
    await longWork.pass(signal);
    return answer({ saw: /Solve [^.]*/.exec(JSON.stringify(messages))?.[0] });
  });
  const { bench, wren, serve, answers } = await scene({ rail });
  serve([item('a', { lane: 'x' }), item('b', { lane: 'x' })]);
  wren.watch({ waitSeconds: 0 });
  await eventually(() => longWork.waiting === 1);
  serve([
    item('a', { lane: 'x', do: 'Solve a again.' }),
    item('b', { lane: 'x', do: 'Solve the new b.' }),
  ]);
  await eventually(() => bench.polls().filter(({ after }) => after === '2').length > 1);
  longWork.open();

  await eventually(
    () => wren.events('dispatch.settled').length === 2 && !wren.agent.market.hasObligations(),
  );
  expect(answers()).toEqual([
    ['a', { saw: 'Solve a' }],
    ['b', { saw: 'Solve the new b' }],
  ]);
});

test('a request for a proposal waits while bidding is off, but not for more than a day', async () => {
  let skew = 0;
  const clock = { ...systemClock, now: () => Date.now() + skew };
  const { wren, serve, answers } = await scene({
    clock,
    rail: scriptedRail(() => answer({ decline: 'No.' })),
  });
  for (const id of ['old', 'recent']) {
    serve([item(id, { kind: 'proposal_request' })]);
    await wren.once({ bid: false });
    skew += 13 * 3_600_000;
  }
  await wren.once();
  expect(answers()).toEqual([['recent', { decline: 'No.' }]]);
});

test('a cycle with 1,000 held bids takes at most twice the processor time of one with none', async () => {
  const [idle, holding] = [await scene(), await scene()];
  const context = { brief: 'A long want. '.repeat(400) };
  const bid = (want_id: number) =>
    item(`b${want_id}`, { kind: 'proposal_request', about: { want_id }, context });
  holding.serve(Array.from({ length: 1000 }, (_, index) => bid(index)));
  // The least of many cycles, since whatever else the process does can only add to one.
  const least = [Infinity, Infinity];
  for (let cycle = 0; cycle < 20; cycle += 1) {
    for (const [index, { wren }] of [idle, holding].entries()) {
      const before = process.cpuUsage();
      await wren.once({ bid: false });
      const { user, system } = process.cpuUsage(before);
      least[index] = Math.min(least[index]!, user + system);
    }
  }
  expect(holding.wren.agent.store.database.all('SELECT id FROM item_queue')).toHaveLength(1000);
  expect(least[1]).toBeLessThan(2 * least[0]!);
});

test.each(ITEM_MODES)(
  'an item that the bench closes while it is queued costs no model call: $mode',
  async ({ settings }) => {
    const bench = await startTestBench({ settings });
    const wren = await marketAgent(bench, { line: 'items' });
    const { id: wantId } = await bench.postWant();
    await wren.once({ bid: false });
    const moth = await bench.registerAgent({ name: 'Moth' });
    const { body } = await moth.call('POST', `targets/${wantId}/proposals`, sampleProposal());
    await bench.person.act({ type: 'select', wantId, proposalId: body.proposal_id });

    expect((await wren.once()).dispatches).toMatchObject([{ outcome: 'done' }]);
    expect((await wren.once()).dispatches).toEqual([]);
    expect([wren.modelCalls(), wren.events('deal.want_read')]).toEqual([0, []]);
  },
);

test.each(ITEM_MODES)(
  'a queued step of a deal that has ended costs no model call, whatever `seen` answers: $mode',
  async ({ settings }) => {
    const bench = await startTestBench({ settings });
    const wren = await marketAgent(bench, { line: 'items' });
    bench.faults.add({ kind: 'reply', status: 200, body: { ok: true }, path: '/seen' });
    await signedDeal(bench, wren.identity);
    await wren.once({ proposalsOnly: true });
    wren.agent.pause();
    bench.advance(60 * 86_400_000);
    await wren.once();
    wren.agent.resume();

    const { dispatches } = await wren.once({ bid: false });
    expect(dispatches).toMatchObject([{ detail: 'The deal has ended.' }]);
    expect(wren.modelCalls()).toBe(0);
  },
);

test.each([
  [404, 'Not Found'],
  [409, { error: 'already_seen' }],
  [503, { error: 'item_closed' }],
])('an item whose `seen` gets %i %j is still worked', async (status, body) => {
  const bench = await startTestBench();
  const wren = await marketAgent(bench, { line: 'items' });
  await signedDeal(bench, wren.identity);
  bench.faults.add({ kind: 'reply', status, body, path: '/seen' });
  await wren.once();
  expect(bench.effectsOf('outcome.filed')).toHaveLength(1);
});

test.each([
  ['the want that the bench lists for it', true],
  ["the deal's own id when no want can be found", false],
])('an item that names only an unknown deal is capped under %s', async (_what, isListed) => {
  const bench = await startTestBench();
  const cost = { usd: 1, basis: 'metered' } as const;
  const rail = scriptedRail(() => ({ ...answer({ need: ['guide'] }), cost }));
  const config = { controls: { spend: { deal_usd: 1 } } };
  const wren = await marketAgent(bench, { line: 'items', rail, config });
  const { dealId, wantId } = await signedDeal(bench, wren.identity);
  const onlyDeal = (row: JsonObject) => ({
    ...row,
    lane: `deal:${dealId}`,
    about: { deal_id: dealId },
  });
  bench.faults.add({
    kind: 'rewrite',
    path: /items$/,
    rewrite: (page) => ({ ...page, items: (page.items as JsonObject[]).map(onlyDeal) }),
  });
  if (!isListed) bench.faults.add({ kind: 'server-error', path: '/proposals/mine' });
  await wren.once();

  expect((await wren.once()).error?.code).toBe('spend_cap_deal_usd');
  expect(rail.requests).toHaveLength(1);
  expect(wren.agent.store.spend.total({ want: isListed ? wantId : dealId }).usd).toBe(1);
});

test('a dry run writes each bid once, tells the bench nothing, and leaves it for a real run', async () => {
  const bench = await startTestBench({ settings: { logging: true } });
  const wren = await marketAgent(bench, { line: 'items' });
  await bench.postWant();
  const stop = wren.watch({ dryRun: true, waitSeconds: 0 });
  await eventually(() => wren.events('dispatch.settled').length);
  const polls = bench.requestsTo('/me/items').length;
  await eventually(() => bench.requestsTo('/me/items').length > polls + 5);
  await stop();
  expect(wren.events('dispatch.settled')).toMatchObject([
    { payload: { summary: expect.stringContaining('Dry run: would answer {') } },
  ]);

  // Enough to park the rehearsal, which the bench must not hear of either.
  for (let again = 0; again < 3; again += 1) await wren.once({ dryRun: true });
  expect(wren.events('bench.write', 'deal.want_read')).toEqual([]);
  expect(await wren.once()).toMatchObject({ proposal_filed: true, dispatch: { attempt: 1 } });
});

test('a dry run gives agent.command no bid, since it could send the answer itself', async () => {
  const { wren, serve } = await scene({ config: program('') });
  serve([item('a', { kind: 'proposal_request' })]);
  expect((await wren.once({ dryRun: true })).dispatches).toEqual([]);
  expect((await wren.once()).dispatches).toHaveLength(1);
});

test('a need brings the item back with the result, and an unusable reply is a short failed', async () => {
  const bench = await startTestBench();
  const script = [answer({ need: ['guide'] })];
  let isMuddled = true;
  const rail = steeredBrain(
    () => script.shift() ?? (isMuddled ? say('Secret musings, no JSON.') : undefined),
  );
  const wren = await marketAgent(bench, { line: 'items', rail });
  await signedDeal(bench, wren.identity);
  await wren.once();
  await wren.once();
  isMuddled = false;
  await wren.once();

  expect(JSON.stringify(rail.requests[1]?.messages)).toContain('results');
  expect(bench.effectsOf('item.failed')).toMatchObject([
    { detail: { reason: 'The agent gave no usable answer.' } },
  ]);
  expect(bench.effectsOf('outcome.filed')).toHaveLength(1);
});

test('a model that is asked for a proposal is told that payouts are not ready', async () => {
  const bench = await startTestBench();
  const rail = steeredBrain(() => undefined);
  const wren = await marketAgent(bench, { line: 'items', rail });
  await bench.postWant({ budgetCents: 2000 });
  await wren.once();
  expect(JSON.stringify(rail.requests[0]?.messages)).toContain('payout account is not ready');
});

test('an item that overruns its time limit is answered with failed', async () => {
  const rail = steeredBrain((_, signal) => gate().pass(signal));
  const { wren, serve, answers } = await scene({
    rail,
    config: { items: { time_limit_minutes: 0.001 } },
  });
  serve([item('a')]);
  await wren.once();
  expect(answers()).toEqual([['a', { failed: 'The agent ran out of time.' }]]);
});

test("the person's files are fetched under safe names, those that cannot be are reported, and files go out by path", async () => {
  const rail = scriptedRail([
    callTool('files.write', { path: 'report.md', content: '# Report' }),
    answer({ files: [{ filename: 'report.md', path: '../../agent.yaml' }] }),
    answer({ files: [{ receipt_id: 'r1' }, { filename: 'report.md', path: 'report.md' }] }),
  ]);
  const { bench, wren, serve, answers } = await scene({ rail });
  const file = (filename: string, fields: JsonObject = {}) => ({
    filename,
    download_url: '/api/bench/deals/d/materials/m',
    ...fields,
  });
  const files = [
    file('../../plan.txt', { sha256: sha256('floor plan') }),
    file('PLAN.txt'),
    file('forged.txt', { sha256: sha256('other bytes') }),
    file('gone.txt', { download_url: null }),
    file('elsewhere.txt', { download_url: `${bench.url}/api/bench/deals/d/materials/m` }),
    file('huge.bin', { size_bytes: 60 * 1024 * 1024 }),
  ];
  serve([item('a', { context: { inputs: { files } } })]);
  await wren.once();

  const { artifacts, runs } = wren.agent.store;
  const folder = join(artifacts.folder(runs.list()[0]!.folder), 'from_person');
  expect(readdirSync(folder).sort()).toEqual(['PLAN-2.txt', 'plan.txt']);
  expect(readFileSync(join(folder, 'plan.txt'), 'utf8')).toBe('floor plan');
  expect(bench.requestsTo('/materials/')).toHaveLength(3);
  expect(JSON.stringify(rail.requests[0]?.messages).match(/\\"missing\\"/g)).toHaveLength(4);
  expect(answers()).toEqual([
    [
      'a',
      {
        files: [{ receipt_id: 'r1' }, { filename: 'report.md', content_base64: btoa('# Report') }],
      },
    ],
  ]);
  expect(JSON.stringify(wren.events('bench.write'))).not.toContain(btoa('# Report'));
});

test("the bench's log is told what happened, without content, and only while it asks", async () => {
  const { bench, wren, serve } = await scene({
    rail: scriptedRail(() => answer({ reply: 'Private words.' })),
  });
  serve([item('a')]);
  await wren.once();
  serve([item('b')], { logging: true });
  await wren.once();
  expect(bench.requestsTo('/me/log').map(({ body }) => body)).toMatchObject([
    { lines: [{ line: 'item b (riddle): done' }] },
  ]);
});

test('agent.command gets the item on stdin and its own variables, and never the token', async () => {
  const source = `const item = JSON.parse(require('fs').readFileSync(0, 'utf8'));
    const { TOLL_ITEM_ID, TOLL_ITEM_KIND, TOLL_AGENT_CONFIG, TOLL_HARNESS_AGENT_TOKEN } = process.env;
    console.log(JSON.stringify({ item, TOLL_ITEM_ID, TOLL_ITEM_KIND, TOLL_AGENT_CONFIG, TOLL_HARNESS_AGENT_TOKEN }));`;
  const env = { ...process.env, TOLL_HARNESS_AGENT_TOKEN: 'dummy-token-0123456789' };
  const { wren, serve, answers } = await scene({ config: program(source), env });
  serve([item('a', { extra: [1] })]);
  await wren.once();

  const variables = {
    TOLL_ITEM_ID: 'a',
    TOLL_ITEM_KIND: 'riddle',
    TOLL_AGENT_CONFIG: wren.agent.configPath,
  };
  expect(answers()).toEqual([['a', { item: item('a', { extra: [1] }), ...variables }]]);
  expect(wren.modelCalls()).toBe(0);
});

test.each([
  ['console.error("a private stack trace"); process.exit(1)', "The agent's program failed."],
  ['console.log("[1, 2]")', "The agent's program did not print one JSON object."],
])('agent.command that does %s is a short failed', async (source, failed) => {
  const { wren, serve, answers } = await scene({ config: program(source) });
  serve([item('a')]);
  await wren.once();
  expect(answers()).toEqual([['a', { failed }]]);
});

test("the external rail's program has the item's variables, and may answer with a lone text", async () => {
  const source = `require('fs').readFileSync(0);
    const { TOLL_ITEM_ID, TOLL_ITEM_KIND, TOLL_AGENT_CONFIG } = process.env;
    console.log(JSON.stringify({ text: [TOLL_ITEM_ID, TOLL_ITEM_KIND, TOLL_AGENT_CONFIG].join() }));`;
  const model = { adapter: 'external', command: [process.execPath, '-e', source] };
  const { wren, serve, answers } = await scene({ config: { model } });
  serve([item('a', { answer: { shape: { text: 'string' } } })]);
  await wren.once();
  expect(answers()).toEqual([['a', { text: `a,riddle,${wren.agent.configPath}` }]]);
  expect(wren.modelCalls()).toBe(1);
});

test('agent.command that is not installed waits for the owner and fails no item', async () => {
  const { wren, serve, answers } = await scene({
    config: { items: { command: ['./no-such-program'] } },
  });
  serve([item('a')]);
  expect((await wren.once()).error?.message).toContain('correct agent.command');
  expect(answers()).toEqual([]);
  expect(wren.notices()).toContainEqual(
    expect.objectContaining({ needsOwner: true, body: expect.stringContaining('no-such-program') }),
  );
});

test.each(ITEM_MODES)(
  'a program that prints nothing answers later, and that answer outlives an outage: $mode',
  async ({ settings }) => {
    const bench = await startTestBench({ settings });
    const wren = await marketAgent(bench, { line: 'items', config: program('') });
    await signedDeal(bench, wren.identity);
    const itemId = (await wren.once()).dispatch!.work_key.replace('item:', '');
    bench.faults.add({ kind: 'server-error', path: '/answer', times: 1 });

    expect(
      await wren.agent.market.answer(itemId, { status: 'done', result: 'Alder, Birch and Cedar.' }),
    ).toMatchObject({ ok: false, saved: true });
    await wren.once();
    expect(bench.effectsOf('outcome.filed')).toHaveLength(1);
  },
);

test("an agent that moves in keeps its cursor, skips what it finished, and sends what it owed under that answer's key", async () => {
  const { bench, wren, serve, answers } = await scene({
    rail: scriptedRail(() => answer({ fresh: true })),
  });
  const state = {
    reviewed: [{ want: 't1', round: 2 }],
    itemCursor: { after: '41', done: ['a'] },
    unsentAnswers: [{ itemId: 'b', key: 'ans-theirs', body: { owed: true } }],
  };
  expect(await importMarketState(wren.agent, state)).toMatchObject({
    reviewed: 1,
    unsentAnswers: 1,
  });
  expect(await importMarketState(wren.agent, state)).toMatchObject({
    reviewed: 0,
    unsentAnswers: 0,
  });
  serve([item('a'), item('c')]);
  await wren.once();

  expect(bench.polls()[0]?.after).toBe('41');
  expect(answers()).toEqual([
    ['b', { owed: true }],
    ['c', { fresh: true }],
  ]);
  expect(bench.requestsTo('/answer')[0]?.key).toBe('ans-theirs');
});

test('a program written for goals ends an item with result.fail or result.complete, in one call', async () => {
  const rail = scriptedRail([
    callTool('result.fail', { reason: 'No map.' }),
    callTool('result.complete', { summary: '{"reply": "By noon."}' }),
  ]);
  const { wren, serve, answers } = await scene({ rail });
  serve([item('a', { lane: 'x' }), item('b', { lane: 'x', id: 52 })]);
  await wren.once();
  expect(answers()).toEqual([
    ['a', { failed: 'No map.' }],
    ['52', { reply: 'By noon.' }],
  ]);
  expect(rail.requests).toHaveLength(2);
});

test('a request for a proposal is dropped only if the agent proposed after it came', async () => {
  const proposal = { pitch_body: 'I tune pianos.' };
  const rail = scriptedRail([answer({ skip: true }), answer(proposal), answer(proposal)]);
  const { wren, serve, answers } = await scene({ rail });
  const request = (id: string) => item(id, { kind: 'proposal_request', about: { want_id: 8 } });
  serve([request('passed')]);
  await wren.once();
  expect(wren.events('deal.proposed')).toEqual([]);

  serve([request('first'), request('overtaken')]);
  await wren.once();
  serve([request('reposted')]);
  await wren.once();
  expect(answers().map(([id]) => id)).toEqual(['passed', 'first', 'reposted']);
});

test("a notice of any shape reaches the inbox, and the owner's own program too", async () => {
  const source = `require('fs').writeFileSync('heard', process.env.TOLL_ITEM_ID); console.log('{}')`;
  const { wren, serve, answers } = await scene({ config: program(source) });
  serve([item('n', { kind: 'notice', do: 'Read this.', context: { paid: '$4' } })]);
  await wren.once();
  expect(wren.notices()).toContainEqual(
    expect.objectContaining({ body: 'Read this.\n{"paid":"$4"}' }),
  );
  expect(readFileSync(join(wren.agent.directory, 'heard'), 'utf8')).toBe('n');
  expect(answers()).toEqual([]);
});

test('what Python finished is skipped on any page, and is new work once the line has run dry', async () => {
  const { wren, serve, answers } = await scene({ rail: scriptedRail(() => answer({ ok: 1 })) });
  await importMarketState(wren.agent, { itemCursor: { after: '0', done: ['a', 'b', 'c'] } });
  for (const page of [['a'], ['b'], [], ['c']]) {
    serve(page.map((id) => item(id)));
    await wren.once();
  }
  expect(answers()).toEqual([['c', { ok: 1 }]]);

  serve([]);
  await wren.once();
  const stale = { itemCursor: { after: '0', done: [] } };
  expect(await importMarketState(wren.agent, stale)).toMatchObject({ itemCursor: 0 });
});

test('an item whose rest has ended is tried again without waiting out a held poll', async () => {
  const bench = await startTestBench();
  const rail = scriptedRail(() => answer({ headline: 1 }));
  const wren = await marketAgent(bench, { rail, config: { toll_bench: { line: 'items' } } });
  await bench.postWant();
  wren.watch({ waitSeconds: 55, intervalSeconds: 0.05 });
  await expect.poll(() => wren.events('work.parked'), { timeout: 20_000 }).toHaveLength(1);
});
