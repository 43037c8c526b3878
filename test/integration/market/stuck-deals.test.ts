import { describe, expect, test } from 'vitest';
import { say, type ScriptedReply } from '../../../src-main/rails/scripted.ts';
import { systemClock } from '../../../src-main/system/clock.ts';
import { Failure } from '../../../src-shared/failure.ts';
import type { Line } from '../../../src-shared/market.ts';
import { type Remedy, remedyOf } from '../../../src-shared/notice.ts';
import { changeConfig } from '../../../src-main/core/owner-action.ts';
import type { PracticeSettings } from '../../../src-main/practice/settings.ts';
import { steeredBrain } from '../../support/market-brain.ts';
import { marketAgent } from '../../support/market.ts';
import { selectedWant, signedDeal } from '../../support/practice-deals.ts';
import { startTestBench } from '../../support/practice.ts';
import { testTerminal } from '../../support/terminal.ts';

const LINE_MODES = (['attention', 'items'] as const).map((line) => ({
  mode: line,
  line,
  settings: {},
}));
const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const REFUSED = new Failure('attempt', 'bad_request', 'The vendor knows no such model.');

async function sceneOf(line: Line, settings: Partial<PracticeSettings> = {}) {
  const bench = await startTestBench({ settings });
  const knobs = { skew: 0, model: undefined as ScriptedReply | Error | undefined };
  const clock = { ...systemClock, now: () => Date.now() + knobs.skew };
  const wren = await marketAgent(bench, { line, clock, rail: steeredBrain(() => knobs.model) });
  return Object.assign(knobs, {
    bench,
    wren,
    agent: wren.agent,
    async cycles(count: number) {
      for (let cycle = 0; cycle < count; cycle += 1) await wren.once({ bid: false });
    },
    dealNotices: () => wren.notices().filter(({ kind }) => ['deadline', 'parked'].includes(kind)),
    resetParked() {
      const [stuck] = wren.agent.market.stuckDeals();
      wren.agent.market.resetLoopGuard(String(stuck?.notice.data?.workKey));
    },
  });
}

type Scene = Awaited<ReturnType<typeof sceneOf>>;

/** A signed deal that the agent knows, whose step the person has just sent back. */
async function owedStep(line: Line, settings?: Partial<PracticeSettings>) {
  const scene = await sceneOf(line, settings);
  const { wantId } = await signedDeal(scene.bench, scene.wren.identity);
  await scene.cycles(1);
  await scene.bench.person.act({ type: 'send-back', wantId, reason: 'Add phone numbers.' });
  return Object.assign(scene, { wantId });
}

interface Trouble {
  what: string;
  reason: RegExp;
  remedy: Remedy;
  /** Brings it about, and returns what the owner does, or waits for, to end it. */
  begin(scene: Scene): () => unknown;
}

const modelGives = (model: Scene['model'], act: (scene: Scene) => void) => (scene: Scene) => {
  scene.model = model;
  return () => {
    scene.model = undefined;
    act(scene);
  };
};
const nudge = ({ agent }: Scene) => agent.nudge();

const TROUBLES: Trouble[] = [
  {
    what: 'a model that is refused three times',
    reason: /parked.*no such model/,
    remedy: 'parked',
    begin: modelGives(REFUSED, (scene) => scene.resetParked()),
  },
  {
    what: 'a signed-out model',
    reason: /Sign in/,
    remedy: 'sign-in',
    begin: modelGives(new Failure('needs-owner', 'signed_out', 'Sign in to the model.'), nudge),
  },
  {
    what: 'a long outage of the model',
    reason: /Overloaded.*15 minutes/,
    remedy: 'bench',
    begin: modelGives(new Failure('outage', 'overloaded', 'Overloaded.'), nudge),
  },
  {
    what: 'a cap',
    reason: /cap/,
    remedy: 'limit',
    begin(scene) {
      const setCap = (day_usd: number) =>
        changeConfig(scene.agent, { controls: { spend: { day_usd } } });
      setCap(1);
      return modelGives({ text: 'Let me think.', cost: { usd: 1, basis: 'metered' } }, () =>
        setCap(100),
      )(scene);
    },
  },
  {
    what: 'a revoked token',
    reason: /token/,
    remedy: 'token',
    begin: ({ bench }) => bench.faults.add({ kind: 'unauthorized', path: '/me' }),
  },
  {
    what: 'a list that cannot be read',
    reason: /15 minutes/,
    remedy: 'bench',
    begin: ({ bench }) => bench.faults.add({ kind: 'not-json', path: /(items|attention)$/ }),
  },
  {
    what: 'a pause',
    reason: /paused/,
    remedy: 'resume',
    begin: ({ agent }) => (agent.pause(), () => agent.resume()),
  },
];

describe.each(LINE_MODES)('on $mode', ({ line, settings }) => {
  test.each(TROUBLES)(
    'a deal held up by $what says so, until the offered action delivers it',
    async ({ reason, remedy, begin }) => {
      const scene = await owedStep(line, settings);
      const { agent, bench, wantId } = scene;
      const end = begin(scene);
      await scene.cycles(3);
      scene.skew = 16 * MINUTE;
      await scene.cycles(1);

      const deadline = agent.market.overview().open[0]?.deadline ?? undefined;
      const [notice, ...others] = scene.dealNotices();
      expect(notice).toMatchObject({ want: wantId, needsOwner: true });
      expect(notice!.body).toMatch(reason);
      expect([remedyOf(notice!), notice!.deadline, others]).toEqual([remedy, deadline, []]);
      expect(agent.summary()).toMatchObject({ activity: 'needs-you', stuckDeals: 1 });
      expect(agent.summary().sentence).toMatch(new RegExp(reason, 'i'));

      end();
      await scene.cycles(2);
      expect(bench.effectsOf('outcome.filed')).toHaveLength(2);
      expect([scene.dealNotices(), agent.summary().stuckDeals]).toEqual([[], 0]);
    },
  );

  test('a plan that fails three times is told of, and a reset has it written', async () => {
    const scene = await sceneOf(line, settings);
    await selectedWant(scene.bench, scene.wren.identity);
    scene.model = say('I would rather muse.');
    await scene.cycles(4);
    expect(scene.dealNotices()).toMatchObject([{ kind: 'parked', needsOwner: true }]);

    scene.model = undefined;
    scene.resetParked();
    expect(scene.dealNotices()).toEqual([]);
    await scene.cycles(1);
    expect(scene.wren.events('deal.plan_filed')).toHaveLength(1);
  });

  test('a deal that waits for the person is not stuck, even while another is', async () => {
    const scene = await sceneOf(line, settings);
    await signedDeal(scene.bench, scene.wren.identity);
    await scene.cycles(1);
    const { wantId } = await signedDeal(scene.bench, scene.wren.identity);
    scene.model = new Failure('needs-owner', 'signed_out', 'Sign in to the model.');
    scene.skew = 120 * MINUTE;
    await scene.cycles(2);
    expect(scene.agent.market.stuckDeals()).toMatchObject([{ want: wantId }]);
  });

  test('a deal that fails leaves one notice, with the reason', async () => {
    const scene = await owedStep(line, settings);
    scene.model = REFUSED;
    await scene.cycles(4);
    scene.skew = 60 * DAY;
    scene.bench.advance(60 * DAY);
    await scene.cycles(2);
    expect(scene.dealNotices()).toMatchObject([
      {
        title: expect.stringContaining('ended without a delivery'),
        body: expect.stringMatching(/as failed.*no such model/),
        needsOwner: true,
      },
    ]);
  });
});

test('an item that the bench does not send again is told of, with the last failure', async () => {
  const scene = await owedStep('items');
  scene.model = REFUSED;
  await scene.cycles(1);
  scene.model = undefined;
  const mend = scene.bench.faults.add({
    kind: 'reply',
    path: /items$/,
    status: 200,
    body: { items: [] },
  });
  await scene.cycles(1);
  expect(scene.dealNotices()).toEqual([]);
  scene.skew = 16 * MINUTE;
  await scene.cycles(1);
  expect(scene.dealNotices()).toMatchObject([
    { body: expect.stringMatching(/no such model.*Only the bench/), link: scene.bench.url },
  ]);

  mend();
  await scene.cycles(1);
  expect(scene.dealNotices()).toEqual([]);
});

test('a signed deal for which no item ever comes is told of after an hour', async () => {
  const scene = await sceneOf('items');
  await signedDeal(scene.bench, scene.wren.identity);
  scene.bench.faults.add({ kind: 'reply', path: /items$/, status: 200, body: { items: [] } });
  await scene.cycles(1);
  expect(scene.dealNotices()).toEqual([]);
  scene.skew = 61 * MINUTE;
  await scene.cycles(1);
  expect(scene.agent.market.stuckDeals()).toMatchObject([{ cause: 'no_work' }]);
});

test('`status` gives a stuck deal with its command, even after its notice is dismissed', async () => {
  const scene = await owedStep('items');
  scene.model = REFUSED;
  await scene.cycles(4);
  const { key, data, deadline } = scene.dealNotices()[0]!;
  scene.agent.store.inbox.dismiss(key);

  const terminal = testTerminal({ TOLL_HARNESS_HOME: scene.wren.home });
  expect((await terminal.run(['status', scene.wren.configPath, '--json'])).json()).toMatchObject({
    activity: 'needs-you',
    stuck_deals: [
      {
        cause: 'parked',
        reason: expect.stringContaining('no such model'),
        deadline,
        commands: [expect.stringContaining(`--reset ${data?.workKey}`)],
      },
    ],
  });
});
