import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { systemClock } from '../../../src-main/system/clock.ts';
import { eventually, marketAgent } from '../../support/market.ts';
import { selectedWant, signedDeal } from '../../support/practice-deals.ts';
import { LINE_MODES, sampleProposal, startTestBench } from '../../support/practice.ts';

describe.each(LINE_MODES)('on $mode', ({ line, settings }) => {
  test('no bid is made while bidding is off or in a dry run, and one is once it is on', async () => {
    const bench = await startTestBench({ settings });
    const wren = await marketAgent(bench, { line });
    await bench.postWant();
    await wren.once({ bid: false });
    wren.agent.market.setSwitches({ bidding: false });
    const stop = wren.watch();
    await eventually(() => wren.agent.summary().sentence.includes('Bidding is off'));
    expect(wren.modelCalls()).toBe(0);
    await stop();
    wren.agent.market.setSwitches({ bidding: true });
    await wren.once({ dryRun: true });
    expect(bench.effectsOf('proposal.filed')).toEqual([]);

    await bench.postWant({ text: 'Name my boat' });
    await wren.once();
    expect(bench.effectsOf('proposal.filed')).not.toEqual([]);
  });

  test('--proposals-only bids and leaves what is owed', async () => {
    const bench = await startTestBench({ settings });
    const wren = await marketAgent(bench, { line });
    await signedDeal(bench, wren.identity);
    await bench.postWant({ text: 'Name my boat' });

    expect(await wren.once({ proposalsOnly: true })).toMatchObject({
      // A bare item's answer does not show whether it was a proposal.
      proposal_filed: !('bare' in settings),
      dispatches: { length: 1 },
    });
    expect(bench.effectsOf('proposal.filed')).toHaveLength(2);
    expect(bench.effectsOf('outcome.filed')).toEqual([]);
  });

  test('bidding stops at the limit of open deals, and starts again when one ends', async () => {
    const bench = await startTestBench({ settings });
    const wren = await marketAgent(bench, { line, config: { worker: { max_open_deals: 1 } } });
    const { wantId } = await signedDeal(bench, wren.identity);
    await wren.once();
    await bench.postWant({ text: 'Name my boat' });
    expect((await wren.once()).dispatches).toEqual([]);

    wren.watch();
    await eventually(() => wren.agent.summary().sentence.includes('limit of 1 open deal'));
    await bench.person.act({ type: 'approve', wantId });
    await eventually(() => bench.effectsOf('proposal.filed').length === 2);
  });

  test('"finish my deals, then stop" delivers what is signed, bids on nothing and pauses', async () => {
    const bench = await startTestBench({ settings });
    const wren = await marketAgent(bench, { line });
    await signedDeal(bench, wren.identity, undefined, { script: { sendBacks: 1 } });
    await bench.postWant({ text: 'Name my boat' });
    wren.agent.market.setSwitches({ finishing: true });
    wren.watch();

    await eventually(() => wren.agent.isPaused());
    expect(wren.events('deal.ended')).toMatchObject([{ payload: { resolution: 'delivered' } }]);
    expect(bench.effectsOf('proposal.filed')).toHaveLength(1);
    expect(wren.agent.market.overview().switches.finishing).toBe(false);
  });
});

describe.each(['attention', 'items'] as const)('on the %s line', (line) => {
  async function finishingWithAProposal() {
    const bench = await startTestBench();
    const wren = await marketAgent(bench, { line });
    const { id: wantId } = await bench.postWant();
    await wren.once();
    wren.agent.market.setSwitches({ finishing: true });
    await wren.once();
    const told = () => wren.notices().filter(({ key }) => key.startsWith('finish'));
    expect(wren.agent.isPaused()).toBe(false);
    expect(told()).toMatchObject([
      { body: expect.stringContaining('1 proposal that a person could choose') },
    ]);
    return { bench, wren, wantId, told };
  }

  test('a proposal that is chosen while the agent is finishing is delivered before it stops', async () => {
    const { bench, wren, wantId, told } = await finishingWithAProposal();
    wren.watch();
    await bench.person.act({ type: 'set-script', wantId, script: {} });

    await eventually(() => wren.agent.isPaused());
    expect(wren.events('deal.ended')).toMatchObject([{ payload: { resolution: 'delivered' } }]);
    expect(told()).toMatchObject([{ key: 'finished' }]);
  });

  test('withdrawing the last proposal lets a finishing agent stop', async () => {
    const { wren, wantId, told } = await finishingWithAProposal();
    await wren.agent.market.withdraw({ proposal: wantId, reason: 'I am closing down.' });
    await wren.once();
    expect(wren.agent.isPaused()).toBe(true);
    expect(told()).toMatchObject([{ key: 'finished' }]);
  });

  test('a withdrawn proposal carries its reason and is not made again', async () => {
    const bench = await startTestBench();
    const wren = await marketAgent(bench, { line });
    const want = await bench.postWant();
    await wren.once();
    const { market } = wren.agent;
    await expect(market.withdraw({ proposal: want.id, reason: ' ' })).rejects.toThrow(
      'Give a reason',
    );
    await expect(market.withdraw({ proposal: 'p-0', reason: 'No.' })).rejects.toThrow(
      `want ${want.id}`,
    );

    await market.withdraw({ proposal: want.id, reason: 'No tuner serves that area.' });
    await wren.once();
    expect(bench.effectsOf('proposal.withdrawn')).toMatchObject([
      { detail: { reason: 'No tuner serves that area.' } },
    ]);
    expect(wren.events('deal.withdrawn')).toMatchObject([
      { want: want.id, payload: { reason: 'No tuner serves that area.' } },
    ]);
    expect(bench.effectsOf('proposal.filed')).toHaveLength(1);
    expect(market.overview().open).toEqual([]);
  });

  test('terms go to the inbox, and are accepted only by the owner and only in the version read', async () => {
    const bench = await startTestBench({ settings: { separateTerms: true } });
    const wren = await marketAgent(bench, { line });
    const termsNotices = () => wren.notices().filter(({ kind }) => kind === 'terms');
    await wren.once();
    expect(termsNotices()).toMatchObject([{ needsOwner: true }]);
    const { market } = wren.agent;
    const { version } = await market.terms();

    bench.stage.configure({ termsVersion: 'practice-2' });
    await expect(market.acceptTerms(version, 'ticked the box')).rejects.toThrow('Read them again');
    expect(bench.effectsOf('terms.accepted')).toEqual([]);
    await market.acceptTerms('practice-2', 'ticked the box');
    await wren.once();
    expect(await market.terms()).toMatchObject({ accepted: true });
    expect([termsNotices(), wren.modelCalls()]).toEqual([[], 0]);
  });

  test('when the line disappears the owner is offered the other, and it works', async () => {
    const other = line === 'items' ? 'attention' : 'items';
    const bench = await startTestBench({
      settings: { attentionLine: line !== 'attention', itemLine: line !== 'items' },
    });
    const wren = await marketAgent(bench, { line });
    await signedDeal(bench, wren.identity);
    wren.watch();
    await eventually(() =>
      wren.notices().some(({ kind, data }) => kind === 'line' && data?.line === other),
    );

    await wren.agent.market.useLine(other);
    await eventually(() => bench.effectsOf('outcome.filed').length);
    expect(wren.notices().filter(({ kind }) => kind === 'line')).toEqual([]);
  });

  test('auto finds this line once, is not misled by an outage, and keeps it', async () => {
    const bench = await startTestBench({ settings: { itemLine: line === 'items' } });
    const wren = await marketAgent(bench, { line: 'auto' });
    bench.faults.add({ kind: 'reply', status: 404, body: 'Not Found', path: '/me', times: 2 });
    expect((await wren.once()).ok).toBe(false);
    expect(wren.agent.market.overview().line).toBeNull();

    expect((await wren.once()).line).toBe(line);
    bench.stage.configure({ itemLine: true });
    expect((await wren.once()).line).toBe(line);
    expect(
      wren.events('agent.milestone').filter(({ payload }) => payload.milestone === 'line_chosen'),
    ).toHaveLength(1);
  });

  test('the demo brain is refused on a bench that does not say it is for practice', async () => {
    const bench = await startTestBench();
    const wren = await marketAgent(bench, { line });
    await signedDeal(bench, wren.identity);
    bench.faults.add({ kind: 'missing-field', field: 'practice', path: '/protocol' });
    const before = bench.requests.length;

    expect(await wren.once()).toMatchObject({ ok: false, error: { code: 'demo_brain_refused' } });
    expect(bench.requests.slice(before).map(({ path }) => path)).toEqual(['/api/bench/protocol']);
  });
});

test('a paid plan is held with what is still needed and the setup link, and a sync lets it go', async () => {
  const bench = await startTestBench();
  const wren = await marketAgent(bench);
  const { wantId } = await selectedWant(
    bench,
    wren.identity,
    { budgetCents: 2000, script: {} },
    { total_ask_cents: 1500 },
  );
  wren.watch();
  await eventually(() =>
    wren.notices().some(({ kind, needsOwner }) => kind === 'payout' && needsOwner),
  );
  const [notice] = wren.notices().filter(({ kind }) => kind === 'payout');
  expect(notice).toMatchObject({
    link: expect.stringContaining(bench.url),
    body: expect.stringContaining('Still needed'),
  });
  expect((await wren.agent.market.syncPayout()).ready).toBe(false);
  expect(wren.modelCalls()).toBe(0);

  for (const action of [{ type: 'confirm-company' }, { type: 'set-payout', ready: true }] as const)
    await bench.person.actAsOwner({ ...action, agentId: wren.identity.makerId });
  expect(await wren.agent.market.syncPayout()).toMatchObject({ ready: true, stillNeeded: [] });
  await bench.untilDelivered(wantId);
  expect(wren.notices().filter(({ kind }) => kind === 'payout')).toEqual([]);
});

test("the owner is warned in a deal's last day, even after dismissing an earlier warning", async () => {
  const bench = await startTestBench();
  let skew = 0;
  const wren = await marketAgent(bench, {
    clock: { ...systemClock, now: () => Date.now() + skew },
  });
  const warnings = () => wren.notices().filter(({ kind }) => kind === 'deadline');
  await signedDeal(bench, wren.identity);
  await wren.once();
  expect(warnings()).toEqual([]);

  wren.agent.pause();
  await wren.once();
  wren.agent.store.inbox.dismiss(warnings()[0]!.key);
  skew = Date.parse(wren.agent.market.overview().open[0]!.deadline!) - Date.now() - 3_600_000;
  await wren.once();
  expect(warnings()).toMatchObject([
    { title: expect.stringContaining('Less than a day'), needsOwner: true },
  ]);
});

test('a bid whose filing got no reply holds up the stop', async () => {
  const bench = await startTestBench();
  const wren = await marketAgent(bench);
  await bench.postWant();
  bench.faults.add({ kind: 'drop-request', path: /proposals$/ });
  await wren.once();
  wren.agent.market.setSwitches({ finishing: true });
  await wren.once();
  expect(wren.agent.isPaused()).toBe(false);
});

test('a proposal that the bench no longer lists does not hold up the stop', async () => {
  const bench = await startTestBench();
  const wren = await marketAgent(bench);
  await bench.postWant();
  await wren.once();
  bench.faults.add({
    kind: 'reply',
    status: 200,
    body: { proposals: [] },
    path: '/proposals/mine',
  });
  wren.agent.market.setSwitches({ finishing: true });
  await wren.once();
  expect(wren.agent.isPaused()).toBe(true);
});

test.each([
  ['leaves the list', () => []],
  [
    'gets an unknown status',
    (row: { deal: object }) => ({ ...row, deal: { ...row.deal, status: 'lapsed' } }),
  ],
])('a deal that %s when it ends stops counting as open', async (_how, change) => {
  const bench = await startTestBench();
  const wren = await marketAgent(bench);
  const { wantId } = await signedDeal(bench, wren.identity);
  await wren.once();
  await bench.person.act({ type: 'approve', wantId });
  bench.faults.add({
    kind: 'rewrite',
    path: '/proposals/mine',
    rewrite: ({ proposals }) => ({ proposals: (proposals as []).flatMap<unknown>(change) }),
  });

  await wren.once();
  expect(wren.events('deal.ended')).toMatchObject([{ payload: { resolution: 'delivered' } }]);
  expect(wren.agent.market.overview().open).toEqual([]);
});

test("a want that another agent delivers ends this agent's proposal, and gives it no receipt", async () => {
  const bench = await startTestBench();
  const [wren, moth] = [await marketAgent(bench), await marketAgent(bench, { name: 'Moth' })];
  const want = await bench.postWant({ script: { waitForProposals: 2 } });
  await moth.identity.call('POST', `targets/${want.id}/proposals`, sampleProposal());
  await wren.once();
  moth.watch();
  await eventually(() => moth.events('deal.receipt').length);

  await wren.once();
  expect(wren.events('deal.lost', 'deal.receipt').map(({ kind }) => kind)).toEqual(['deal.lost']);
  expect(wren.agent.market.overview().open).toEqual([]);
});

test('toll_bench.module stands between the agent and the bench, and a broken one is named', async () => {
  const bench = await startTestBench();
  const withModule = async (source: string) => {
    const wren = await marketAgent(bench, { config: { toll_bench: { module: 'provider.mjs' } } });
    writeFileSync(join(wren.agent.directory, 'provider.mjs'), source);
    return wren.once();
  };
  const wrapper = `export default ({ http }) => ({ ...http, request: (call) => http.request({ ...call, query: { ...call.query, via: 'module' } }) });`;

  expect((await withModule(wrapper)).ok).toBe(true);
  expect(bench.requestsTo('/me/attention').map(({ query }) => query.via)).toEqual(['module']);
  expect((await withModule('export default () => ({});')).error?.message).toMatch(
    /provider\.mjs.*lacks request/,
  );
});
