import { describe, expect, test } from 'vitest';
import { readDeal } from '../../../src-main/api/deals.ts';
import { answer, scriptedRail } from '../../../src-main/rails/scripted.ts';
import { isoTime } from '../../../src-main/system/clock.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import { phaseWords } from '../../../src-shared/sentences/deal-phase.ts';
import { dealScene } from '../../support/deal-scene.ts';
import { eventually, marketAgent } from '../../support/market.ts';
import { signedDeal } from '../../support/practice-deals.ts';
import { BARE_MODES, sampleStep, startTestBench } from '../../support/practice.ts';
import { testTerminal } from '../../support/terminal.ts';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;
const done = answer({ status: 'done', result: 'Alder is the best value.' });

async function bareScene(bare: (typeof BARE_MODES)[number] = 'want-and-deal', config = {}) {
  const scene = await dealScene({ line: 'items', settings: { bare }, config });
  const { bench, agent } = scene;
  return Object.assign(scene, {
    open: () => agent.market.overview().open,
    page: (want: string, round = 1) => readDeal(agent, want, round)!,
    /** The agent proposes, is chosen and files its plan. */
    async planned(wantId?: string) {
      wantId ??= (await bench.postWant()).id;
      await scene.once();
      const proposalId = (await bench.person.want(wantId)).proposals.at(-1)!.id;
      await bench.person.act({ type: 'select', wantId, proposalId });
      await scene.once();
      return wantId;
    },
  });
}

describe.each(BARE_MODES)('with %s items', (bare) => {
  test('the demo brain delivers cards and a file, and the deal is followed to its receipt', async () => {
    const bench = await startTestBench({ settings: { bare } });
    const wren = await marketAgent(bench, { line: 'items' });
    const script = { sendBacks: 1, midStepMessage: 'Weekends only, please.' };
    const { id } = await bench.postWant({ text: 'A one-page PDF of tuners', script });
    wren.watch();
    await eventually(() => wren.events('deal.receipt').length);

    expect(bench.effectsOf('item.refused')).toEqual([]);
    expect(wren.events('deal.receipt')[0]?.payload.row).toMatchObject({ target_id: id });
    expect(wren.events('deal.ended')).toMatchObject([{ payload: { resolution: 'delivered' } }]);
    expect(wren.events('deal.handed_in')).toHaveLength(3);
    expect(wren.events('deal.step_approved', 'deal.proposed', 'deal.sent_back')).toEqual([]);
    expect(wren.agent.market.overview().open).toEqual([]);
  });

  test('a signed deal fills a place among the open ones, and only one', async () => {
    const scene = await bareScene(bare, { worker: { max_open_deals: 2 } });
    for (let deals = 0; deals < 2; deals += 1) {
      await scene.bench.person.act({ type: 'accept-plan', wantId: await scene.planned() });
      await scene.once();
    }
    await scene.bench.postWant();
    await scene.once();
    expect(scene.bench.effectsOf('proposal.filed')).toHaveLength(2);
    expect(scene.open().filter(({ stage }) => stage === 'signed')).toHaveLength(2);
  });

  test("a step's due time brings the warning of the last day", async () => {
    const scene = await bareScene(bare);
    const due_at = isoTime(Date.now() + 5 * HOUR);
    const withDueTime = (page: JsonObject) => ({
      ...page,
      items: (page.items as JsonObject[]).map((item) => ({ ...item, due_at })),
    });
    scene.bench.faults.add({ kind: 'rewrite', path: /items$/, rewrite: withDueTime });
    await scene.signed();
    await scene.once();
    expect(scene.notices()).toMatchObject([{ kind: 'deadline', deadline: due_at }]);
  });

  test('a deal counts as signed while its first step still waits in the queue', async () => {
    const scene = await bareScene(bare);
    await scene.signed();
    await scene.once({ proposalsOnly: true });
    expect([scene.open(), scene.requests]).toMatchObject([[{ stage: 'signed' }], []]);
  });

  test('a deal is held to its spend cap', async () => {
    const bench = await startTestBench({ settings: { bare } });
    const cost = { usd: 1, basis: 'metered' } as const;
    const rail = scriptedRail(() => ({ ...answer({ status: 'done' }), cost }));
    const config = { controls: { spend: { deal_usd: 1 } } };
    const wren = await marketAgent(bench, { line: 'items', rail, config });
    await signedDeal(bench, wren.identity);
    await wren.once();
    expect((await wren.once()).error?.code).toBe('spend_cap_deal_usd');
    expect(rail.requests).toHaveLength(1);
  });
});

test("a deadline that no item names is the plan's, and with no plan is not known", async () => {
  const scene = await bareScene();
  const planned = await scene.planned();
  await scene.bench.person.act({ type: 'accept-plan', wantId: planned });
  const { wantId: inherited } = await scene.signed();
  await scene.once();
  const days = (Date.parse(scene.page(planned).deadline!) - Date.now()) / DAY;
  expect(days).toBeCloseTo(scene.page(planned).plan!.span_days!, 1);
  expect(scene.page(inherited)).toMatchObject({ deadline: null, askCents: null, steps: [] });
});

test('a fix item under a new id is the same step, and no later item shows an approval', async () => {
  const scene = await bareScene();
  const { wantId } = await scene.signed([sampleStep(), sampleStep()]);
  scene.modelWill(answer({ status: 'done' }), done, done);
  await scene.cycles(2);
  expect(scene.bench.effectsOf('item.refused')).toHaveLength(1);
  expect(scene.milestones()).toEqual([
    'deal.selected',
    'deal.signed',
    'deal.step_opened',
    'deal.handed_in',
  ]);

  await scene.bench.person.act({ type: 'send-back', wantId, reason: 'Add the prices.' });
  await scene.once();
  const page = scene.page(wantId);
  expect(scene.events('deal.step_approved')).toEqual([]);
  expect(page.asked.map(({ state }) => state)).toEqual(['unknown', 'unknown']);
  expect(phaseWords(page)).toBe('Handed in');
});

test('a question on a step is a message, and no hand-in', async () => {
  const scene = await bareScene();
  await scene.signed();
  scene.modelWill(answer({ status: 'question', result: 'Upright or grand?' }));
  await scene.once();
  expect(scene.payloads('deal.message')).toMatchObject([{ text: 'Upright or grand?' }]);
  expect(scene.events('deal.handed_in')).toEqual([]);
});

test('plans that are turned down in silence stop no bidding, and age out', async () => {
  const scene = await bareScene();
  for (let plan = 0; plan < 5; plan += 1)
    await scene.bench.person.act({ type: 'close-want', wantId: await scene.planned() });
  const { id } = await scene.bench.postWant();
  await scene.once();
  expect(scene.bench.effectsOf('proposal.filed')).toHaveLength(6);
  expect(phaseWords(scene.page(id))).toBe('Answered');

  scene.advance(14 * DAY);
  await scene.once();
  expect(scene.open()).toHaveLength(6);
  scene.advance(2 * DAY);
  await scene.once();
  expect(scene.open()).toEqual([]);
  expect(scene.page(id)).toMatchObject({
    phase: 'closed',
    reason: expect.stringMatching(/15 days/),
  });
});

test('the owner closes a deal that the bench does not list, and more work opens it again', async () => {
  const scene = await bareScene();
  const { wantId, dealId } = await scene.signed();
  await scene.once();
  const { market } = scene.agent;
  expect(scene.page(wantId).isUnconfirmed).toBe(true);
  await expect(market.closeDeal('d-0')).rejects.toThrow(`It has: ${wantId}`);
  await expect(market.withdraw({ proposal: wantId, reason: 'No.' })).rejects.toThrow(
    'market close',
  );

  await market.closeDeal(dealId);
  expect([scene.open(), phaseWords(scene.page(wantId))]).toEqual([[], 'Outcome not known']);
  await scene.bench.person.act({ type: 'send-back', wantId, reason: 'Add the prices.' });
  await scene.once();
  expect(scene.open()).toMatchObject([{ stage: 'signed', dealId }]);
  expect(scene.bench.effectsOf('outcome.filed')).toHaveLength(2);
});

test('a deal is closed from the command line', async () => {
  const scene = await bareScene();
  const { dealId } = await scene.signed();
  await scene.once();
  const { run } = testTerminal({ TOLL_HARNESS_HOME: scene.agent.machine.home });
  expect(await run(['market', 'close', scene.agent.configPath, dealId])).toMatchObject({ code: 0 });
  expect(scene.open()).toEqual([]);
});

test('closing a deal drops the work that was queued for it, and its receipt is still kept', async () => {
  const scene = await bareScene('lane-only');
  const { wantId } = await scene.signed();
  await scene.once();
  await scene.bench.person.act({ type: 'send-back', wantId, reason: 'Add the prices.' });
  await scene.once({ proposalsOnly: true });
  await scene.agent.market.closeDeal(wantId);
  expect((await scene.once()).dispatches).toEqual([]);

  scene.advance(30 * DAY);
  await scene.once();
  expect(scene.page(wantId)).toMatchObject({ phase: 'failed', receipt: { row: { outcome: 0 } } });
});

test('a deal that the bench lists as open is neither closed nor aged out', async () => {
  const scene = await dealScene({ line: 'items' });
  const { id } = await scene.bench.postWant();
  await scene.once();
  await expect(scene.agent.market.closeDeal(id)).rejects.toThrow('withdraw it');
  expect(scene.agent.market.unconfirmedDeals()).toEqual([]);
});

test('a want that is posted again is a new round, though no item names one', async () => {
  const scene = await bareScene('lane-only');
  const wantId = await scene.planned();
  await scene.bench.person.act({ type: 'accept-plan', wantId });
  await scene.once();
  await scene.bench.person.act({ type: 'fail-step', wantId, reason: 'Not what I meant.' });
  await scene.planned(wantId);
  expect(scene.page(wantId, 1).phase).toBe('failed');
  expect(scene.open()).toMatchObject([{ want: wantId, round: 2, stage: 'selected' }]);
});
