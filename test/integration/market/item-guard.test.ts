// Against a bench that sends only what the real one is known to, and takes any answer.
import { expect, test } from 'vitest';
import { DEAL_MOVE_LIMIT } from '../../../src-main/market/dispatch/loop-guard.ts';
import { answer, say, type ScriptedReply, scriptedRail } from '../../../src-main/rails/scripted.ts';
import { systemClock } from '../../../src-main/system/clock.ts';
import { BENCH_TOKEN_SECRET } from '../../../src-shared/config.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import { testAgent } from '../../support/agent.ts';
import { startItemBench } from '../../support/item-bench.ts';
import { marketView } from '../../support/market.ts';

const HOUR = 3_600_000;
const HAND_IN = { status: 'done', result: 'Alder.' };
const question = (result: string) => answer({ status: 'question', result });

const step = (id: string, fields: JsonObject = {}) => ({
  id,
  kind: 'step',
  lane: 'want:7',
  about: { want_id: 7, deal_id: 'd-7' },
  do: 'Suggest a layout.',
  context: { inputs: { files: [], person_said: [] } },
  ...fields,
});
const message = (id: string, context: JsonObject) => step(id, { kind: 'message', context });
const afterSaying = (words: string) => ({
  context: { inputs: { files: [], person_said: [{ step: 1, answer: words }] } },
});

async function sceneOf(reply: ScriptedReply = answer(HAND_IN)) {
  const bench = await startItemBench();
  const toll_bench = { connected: true, base_url: bench.url, line: 'items' };
  const knobs = { reply, skew: 0 };
  const clock = { ...systemClock, now: () => Date.now() + knobs.skew };
  const rail = scriptedRail(() => knobs.reply);
  const { agent } = await testAgent({ rail, clock, config: { toll_bench } });
  await agent.secrets.set(BENCH_TOKEN_SECRET, 'dummy-bench-token');
  const wren = marketView(agent);
  return Object.assign(knobs, {
    ...wren,
    agent,
    requests: rail.requests,
    answers: () => bench.answers().map(([, body]) => body),
    /** One cycle, in which these items arrive. */
    send(...items: JsonObject[]) {
      bench.serve(items);
      return wren.once();
    },
  });
}

test.each([
  ['fifteen different steps of one deal', (nth: number) => step(`s${nth}`, { do: `Do ${nth}.` })],
  ['the same item, sent again after each accepted answer', () => step('s')],
])('accepted answers are progress: %s', async (_what, itemAt) => {
  const scene = await sceneOf();
  for (let nth = 0; nth < 15; nth += 1) await scene.send(itemAt(nth));
  expect(scene.answers()).toEqual(Array(15).fill(HAND_IN));
  expect(scene.events('work.parked')).toEqual([]);
});

test.each([
  [
    'steps and an echoed message on one deal',
    (nth: number) =>
      nth % 2
        ? step(`s${nth}`, { lane: `lane:${nth}`, context: { nth } })
        : message(`m${nth}`, { line: 'Any news?', nth }),
    (scene: Awaited<ReturnType<typeof sceneOf>>) => scene.send(step('s', afterSaying('Go on.'))),
  ],
  [
    'tasks of no deal and no lane',
    (nth: number) => ({ id: `t${nth}`, kind: 'task' }),
    (scene: Awaited<ReturnType<typeof sceneOf>>) => ((scene.skew = 26 * HOUR), scene.send()),
  ],
])('a bench and a model that go round are stopped: %s', async (_what, itemAt, bringNews) => {
  const scene = await sceneOf();
  const items = Array.from({ length: DEAL_MOVE_LIMIT + 2 }, (_, nth) => itemAt(nth));
  while (items.length > 0) await scene.send(...items.splice(0, 31));
  for (let more = 0; more < 2; more += 1) await scene.send();
  expect(scene.answers()).toEqual(Array(DEAL_MOVE_LIMIT).fill(HAND_IN));
  expect(scene.notices()).toContainEqual(
    expect.objectContaining({ kind: 'parked', body: expect.stringContaining('60 moves') }),
  );

  await bringNews(scene);
  await scene.send();
  expect(scene.answers().length).toBeGreaterThanOrEqual(DEAL_MOVE_LIMIT + 2);
});

test.each([
  ['it is reset', undefined],
  ['it changes', step('s', { do: 'Suggest two layouts.' })],
  ['the person writes', message('m', { line: 'Please go on.' })],
])('a parked item gets no answer without a run, and is worked when %s', async (_when, arrival) => {
  const scene = await sceneOf(say('I would rather muse.'));
  for (let tries = 0; tries < 3; tries += 1) await scene.send(step('s'));
  const calls = scene.requests.length;
  scene.reply = answer(HAND_IN);
  for (let again = 0; again < 2; again += 1) await scene.send(step('s'));
  expect(scene.requests).toHaveLength(calls);
  expect(scene.answers()).toEqual(Array(2).fill({ failed: expect.any(String) }));
  expect(scene.notices().filter(({ kind }) => kind === 'parked')).toHaveLength(1);

  if (!arrival) expect(scene.agent.market.resetLoopGuard('item:s').note).toBeUndefined();
  await scene.send(...(arrival ? [arrival] : []));
  await scene.send();
  expect(scene.answers().slice(2)).toEqual(
    Array(arrival?.kind === 'message' ? 2 : 1).fill(HAND_IN),
  );
  expect(scene.notices().filter(({ kind }) => kind === 'parked')).toEqual([]);
});

test('a reset says so when only the bench can send the item again', async () => {
  const scene = await sceneOf(say('I would rather muse.'));
  await scene.send(step('s'));
  expect(scene.agent.market.resetLoopGuard('item:s')).toEqual({
    reset: 'item:s',
    states_removed: 1,
    note: expect.stringContaining('Only the bench can send it again'),
  });
});

test('work that succeeds on its third try is done, and not parked', async () => {
  const scene = await sceneOf(say('I would rather muse.'));
  for (let tries = 0; tries < 2; tries += 1) await scene.send(step('s'));
  scene.reply = answer(HAND_IN);
  await scene.send(step('s'));
  expect(scene.agent.market.loopGuard().states).toMatchObject([
    { attempts: 3, parked: false, done: true },
  ]);
});

test.each([
  ['writes', [message('m', { line: 'In Leeds.' })], ['m', 'again']],
  ['answers in the item', [step('again', afterSaying('In Leeds.'))], ['again']],
])('a step that asked a question rests until the person %s', async (_how, arrivals, worked) => {
  const scene = await sceneOf(question('Which town?'));
  await scene.send(step('s'));
  await scene.send(step('again'));
  scene.skew = 5 * HOUR;
  await scene.send();
  expect([scene.requests.length, scene.agent.market.stuckDeals()]).toEqual([1, []]);

  scene.reply = answer(HAND_IN);
  await scene.send(...arrivals);
  await scene.send();
  expect(scene.events('dispatch.settled').map(({ payload }) => payload.work_key)).toEqual(
    ['s', ...worked].map((id) => `item:${id}`),
  );
});

test('a question rests no other step, and after six hours is not sent again in the same words', async () => {
  const scene = await sceneOf(question('Which town?'));
  await scene.send(step('s'));
  scene.reply = answer({ reply: 'Which colour?' });
  await scene.send(step('other', { do: 'Pick a paint.' }));
  await scene.send(step('s'));
  expect(scene.requests).toHaveLength(2);
  scene.skew = 6.1 * HOUR;
  scene.reply = question('which  town?');
  await scene.send();
  expect(scene.answers()).toHaveLength(2);

  scene.reply = answer(HAND_IN);
  await scene.send();
  expect(JSON.stringify(scene.requests.at(-1)?.messages)).toContain('the person already has');
  expect(scene.answers().slice(2)).toEqual([HAND_IN]);
});
