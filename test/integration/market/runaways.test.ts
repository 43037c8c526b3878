import { describe, expect, test } from 'vitest';
import {
  DEAL_MOVE_LIMIT,
  STEP_DISPATCH_LIMIT,
} from '../../../src-main/market/dispatch/loop-guard.ts';
import {
  answer,
  callTool,
  type ScriptedReply,
  scriptedRail,
  together,
} from '../../../src-main/rails/scripted.ts';
import { systemClock } from '../../../src-main/system/clock.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import type { Line } from '../../../src-shared/market.ts';
import { FULL_TOOLS } from '../../support/deal-scene.ts';
import { marketAgent } from '../../support/market.ts';
import { selectedWant, signedDeal } from '../../support/practice-deals.ts';
import { samplePlan, sampleStep, startTestBench } from '../../support/practice.ts';

const MINUTE = 60_000;
const DAY = 24 * 60 * MINUTE;
const TURNS_A_RUN = 4;

type Model = (nth: number) => ScriptedReply;

async function sceneOf(line: Line, model: Model, stage: 'step' | 'plan' = 'step') {
  const bench = await startTestBench();
  let skew = 0;
  const clock = { ...systemClock, now: () => Date.now() + skew };
  const rail = scriptedRail((_request, { index }) => model(index + 1));
  const runtime = { tools: [...FULL_TOOLS, 'wake.set_timer'], max_iterations: TURNS_A_RUN };
  const wren = await marketAgent(bench, { line, rail, clock, config: { runtime } });
  const { wantId } = await (stage === 'step' ? signedDeal : selectedWant)(bench, wren.identity);
  const scene = {
    bench,
    wren,
    wantId,
    calls: () => rail.requests.length,
    isParked: () => wren.events('work.parked').length > 0,
    cycle: () => wren.once({ bid: false }),
    personWrites: (text: string) => bench.person.act({ type: 'message', wantId, text }),
    advanceOwnClock: (ms: number) => void (skew += ms),
    advance(ms: number) {
      skew += ms;
      bench.advance(ms);
    },
    rewrite(path: string | RegExp, change: (body: JsonObject, nth: number) => JsonObject) {
      let nth = 0;
      bench.faults.add({ kind: 'rewrite', path, rewrite: (body) => change(body, (nth += 1)) });
    },
    rewriteItems: (change: (item: JsonObject, nth: number) => JsonObject) =>
      scene.rewrite(/items$/, (page, nth) => ({
        ...page,
        items: (page.items as JsonObject[]).map((item) => change(item, nth)),
      })),
  };
  return scene;
}

type Scene = Awaited<ReturnType<typeof sceneOf>>;

interface Runaway {
  line: Line;
  move: string;
  model: Model;
  /** The model calls that it gets. */
  calls: number;
  stage?: 'plan';
  prepare?(scene: Scene): unknown;
  /** What the bench or the clock does after each cycle. No person ever moves. */
  between?(scene: Scene): unknown;
}

const message = (nth: number) => ({ reply: `Still on it (${nth}).` });
const checkIn = (nth: number) => ({
  changed: `Look ${nth}`,
  now: 'Reading',
  next: 'Compare',
  progress_percent: 25,
  blocker: 'Which town?',
});
const wait = (nth: number) => ({ on: 'third_party', who: 'The tuner', what: `Quote ${nth}` });
const act = (nth: number) => ({
  kind: 'email',
  subject: 'Tuning',
  body_text: `Are you free on day ${nth}?`,
  found_contact: { name: 'Alder', email: 'alder@example.org', source_url: 'https://example.org/' },
});
/** Its one problem is on another step each time, so the bench never sees a fix fail. */
const plan = (nth: number) =>
  samplePlan([0, 1].map((step) => sampleStep(step === nth % 2 ? { verb: 'dawdles' } : {})));

const onItem =
  (action: string, fields: (nth: number) => JsonObject): Model =>
  (nth) =>
    answer({ action, ...fields(nth) });
const byForm =
  (action: string, fields: (nth: number) => JsonObject): Model =>
  (nth) =>
    callTool(action, fields(nth));

async function failHeldAct({ bench, wantId }: Scene) {
  const { deal } = await bench.person.want(wantId);
  if (deal?.steps[0]?.acts.some(({ state }) => state === 'held'))
    bench.stage.failAct(wantId, 'recipient_bounced');
}
const later = (ms: number) => (scene: Scene) => scene.advance(ms);

const RUNAWAYS: Runaway[] = [
  {
    line: 'items',
    move: 'a new question whenever its rest ends',
    model: onItem('post_step_message', message),
    between: (scene) => scene.advanceOwnClock(DAY / 4),
    calls: 12,
  },
  {
    line: 'items',
    move: 'a refused answer, which comes back under a new id',
    model: onItem('post_step_message', message),
    prepare(scene) {
      const item = (nth: number) => ({ id: `i${nth}`, lane: 'x', context: { nth } });
      scene.rewrite(/items$/, (page, nth) => ({ ...page, items: [item(nth)], cursor: `${nth}` }));
      scene.bench.faults.add({ kind: 'reply', path: /seen|answer/, status: 422, body: {} });
    },
    calls: 12,
  },
  {
    line: 'items',
    move: 'a check-in',
    model: onItem('post_work_pulse', checkIn),
    between: later(DAY / 4),
    calls: 4,
  },
  {
    line: 'items',
    move: 'an act that fails',
    model: onItem('propose_act', act),
    between: failHeldAct,
    calls: DEAL_MOVE_LIMIT,
  },
  { line: 'items', move: 'a need', model: () => answer({ need: ['history'] }), calls: 4 },
  {
    line: 'items',
    move: 'a need whose result is new each time',
    model: () => answer({ need: ['history'] }),
    prepare: (scene) => scene.rewriteItems((item, nth) => ({ ...item, context: { nth } })),
    calls: 12,
  },
  {
    line: 'items',
    move: 'a plan edit',
    stage: 'plan',
    model: (nth) => answer(plan(nth)),
    calls: 13,
  },
  {
    line: 'attention',
    move: 'a message',
    model: (nth) =>
      together(...[0, 1, 2].map((part) => callTool('post_step_message', message(nth * 3 + part)))),
    calls: 6,
  },
  {
    line: 'attention',
    move: 'a check-in',
    model: byForm('post_work_pulse', checkIn),
    between: later(DAY / 4),
    calls: 3,
  },
  {
    line: 'attention',
    move: 'an upload',
    model: (nth) =>
      together(
        callTool('files.write', { path: `${nth}.txt`, content: `Draft ${nth}` }),
        callTool('deliver_file', { path: `${nth}.txt`, title: 'Notes' }),
      ),
    calls: 3 * TURNS_A_RUN,
  },
  {
    line: 'attention',
    move: 'an act that fails',
    model: byForm('toll_bench.propose_act', (nth) => ({ act: act(nth) })),
    between: failHeldAct,
    calls: 12,
  },
  {
    line: 'attention',
    move: 'an act that runs unasked',
    model: byForm('toll_bench.propose_act', (nth) => ({ act: act(nth) })),
    prepare: (scene) =>
      scene.rewrite('/current-step', (view) => ({
        ...view,
        acts: (view.acts as JsonObject[]).map((each) => ({ ...each, state: 'executed' })),
      })),
    between: failHeldAct,
    calls: DEAL_MOVE_LIMIT,
  },
  {
    line: 'attention',
    move: 'a wait',
    model: byForm('wait_outside', wait),
    between: later(3 * DAY),
    calls: 3,
  },
  {
    line: 'attention',
    move: 'a timer',
    model: () => callTool('wake.set_timer', { seconds: 60 }),
    between: later(MINUTE),
    calls: DEAL_MOVE_LIMIT - 1,
  },
  {
    line: 'attention',
    move: 'ending a wait, on a step that reads differently each time',
    model: byForm('toll_bench.wait_outside', () => ({ wait: { end: true } })),
    prepare: (scene) =>
      scene.rewrite('/current-step', (view, nth) => ({
        ...view,
        deal: { ...(view.deal as JsonObject), reads: nth },
      })),
    calls: 12,
  },
  {
    line: 'attention',
    move: 'a plan edit',
    stage: 'plan',
    model: (nth) => answer(plan(nth)),
    calls: 17,
  },
];

test.each(RUNAWAYS)(
  'a model that repeats one move for ever is parked: $move, on the $line line',
  async ({ line, model, calls, stage, prepare, between }) => {
    const scene = await sceneOf(line, model, stage);
    const cycle = async () => {
      await scene.cycle();
      await between?.(scene);
    };
    const messages = () => scene.bench.effectsOf('message.posted').length;
    await prepare?.(scene);
    for (let left = calls + 5; left > 0 && !scene.isParked(); left -= 1) await cycle();
    expect([scene.isParked(), scene.calls()]).toEqual([true, calls]);
    // One more than its moves: the person is told that the agent has stopped.
    expect(messages()).toBeLessThanOrEqual(Math.max(calls, STEP_DISPATCH_LIMIT) + 1);

    const said = messages();
    for (let more = 0; more < 3; more += 1) await cycle();
    expect([scene.calls(), messages()]).toEqual([calls, said]);
  },
);

describe.each(['attention', 'items'] as const)('on the %s line', (line) => {
  const reply: Model = (nth) =>
    line === 'items' ? answer(message(nth)) : callTool('post_step_message', message(nth));

  test('a long conversation with a person is not parked, however fast they write', async () => {
    const scene = await sceneOf(line, reply);
    for (let turn = 0; turn <= DEAL_MOVE_LIMIT; turn += 1) {
      await scene.personWrites('And then?');
      await scene.cycle();
    }
    expect(scene.bench.effectsOf('message.posted')).toHaveLength(DEAL_MOVE_LIMIT + 1);
    expect(scene.isParked()).toBe(false);
  });
});

test('a long conversation in items of an unknown shape is not parked', async () => {
  const scene = await sceneOf('items', (nth) => answer(message(nth)));
  const about = { want_id: scene.wantId };
  scene.rewriteItems((item) => ({ ...item, about, context: { said: item.context } }));
  for (let turn = 0; turn <= DEAL_MOVE_LIMIT; turn += 1) {
    await scene.personWrites(`And on day ${turn}?`);
    await scene.cycle();
  }
  expect(scene.bench.effectsOf('message.posted')).toHaveLength(DEAL_MOVE_LIMIT + 1);
  expect(scene.isParked()).toBe(false);
});

test('an act that the bench keeps asking to have corrected is parked', async () => {
  const scene = await sceneOf(
    'attention',
    byForm('toll_bench.propose_act', (nth) => ({ act: act(nth) })),
  );
  await scene.cycle();
  for (let cycle = 0; cycle <= STEP_DISPATCH_LIMIT; cycle += 1) {
    scene.bench.stage.requestCorrection(scene.wantId);
    await scene.cycle();
  }
  expect(scene.bench.effectsOf('act.filed')).toHaveLength(1 + STEP_DISPATCH_LIMIT);
  expect(scene.isParked()).toBe(true);
});
