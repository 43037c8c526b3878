import { expect, test } from 'vitest';
import type { Agent } from '../../../src-main/host/agent.ts';
import { runRegression } from '../../../src-main/rehearsal/learning-regression.ts';
import {
  evalSet,
  learningJournal,
  learningOverview,
  ruleDetail,
  scoreHistory,
  switchRule,
  validateRules,
} from '../../../src-main/learning/learning.ts';
import { readWake } from '../../../src-main/rails/demo/wake.ts';
import { say } from '../../../src-main/rails/scripted.ts';
import { forgetfulModel, GOOD_RULE, LEARNING_ON } from '../../support/learning.ts';
import { gate, steeredBrain } from '../../support/market-brain.ts';
import { eventually, marketAgent } from '../../support/market.ts';
import { startTestBench } from '../../support/practice.ts';

const noticesOf = (agent: Agent) =>
  learningJournal(agent, 200).flatMap(({ type, summary }) => (type === 'notice' ? summary : []));

test('a refusal becomes a notice, a candidate and an active rule, and later deals avoid it', async () => {
  const bench = await startTestBench();
  const rail = forgetfulModel({ proposes: GOOD_RULE });
  const { agent, events, watch } = await marketAgent(bench, { rail, config: LEARNING_ON });
  const rules = () => learningOverview(agent).rules;
  const deal = async () => bench.untilDelivered((await bench.postWant({ script: {} })).id);
  const stop = watch();

  await deal();
  await eventually(() => rules().length === 1);
  expect(rules()[0]).toMatchObject({ status: 'candidate', baseline: { runs: 1, failed: 1 } });
  for (let later = 0; later < 5; later++) await deal();
  await eventually(() => rules()[0]?.status === 'active');
  await eventually(() =>
    evalSet(agent).some(({ kind, work_kind }) => kind === 'win' && work_kind === 'bid'),
  );
  await stop();

  expect(events('bench.refusal').map(({ payload }) => payload.code)).toEqual(['REJ-31']);
  const detail = ruleDetail(agent, rules()[0]!.id);
  expect(detail.notice?.signatures).toEqual(['breach:outcome_correct', 'refusal:REJ-31']);
  expect(detail.verdict?.readers).toEqual({ runs: 5, failed: 0 });
  expect(detail.readers).toHaveLength(5);
  const story = learningJournal(agent, 200).map(({ type }) => type);
  expect(story.filter((type) => /notice|rule_/.test(type))).toEqual([
    'notice',
    'rule_add',
    'rule_promote',
  ]);
  expect(learningOverview(agent).cost).toMatchObject({
    repair: { calls: 3 },
    lookup: { calls: 6 },
  });
  expect(scoreHistory(agent, 200).filter((task) => task.awaits_verdict).length).toBeLessThan(2);
  // The model was given the rule by its own call, never by the harness.
  for (const { system, messages } of rail.requests)
    expect(JSON.stringify([system, messages[0]])).not.toContain(GOOD_RULE.rule);
}, 120_000);

test('a regression run shows what a rule mends and what is lost without it, and touches nothing live', async () => {
  const bench = await startTestBench();
  const rail = forgetfulModel({ proposes: GOOD_RULE });
  const { agent, watch } = await marketAgent(bench, { rail, config: LEARNING_ON });
  const stop = watch();
  await bench.postWant();
  await eventually(() => learningOverview(agent).rules.length === 1);
  await bench.postWant({ text: 'Plan a picnic', script: {} });
  await eventually(() => evalSet(agent).some(({ kind }) => kind === 'win'));
  await stop();
  const { rules } = learningOverview(agent);
  const effects = bench.effects.length;
  const bids = async () => {
    const { cases, clean } = await runRegression(agent, { all: true });
    return [
      clean,
      ...cases
        .filter((each) => each.work_kind === 'bid')
        .map(({ kind, result }) => `${kind} ${result}`),
    ];
  };

  expect(await bids()).toEqual([true, 'win unchanged', 'failure improved']);
  expect(learningOverview(agent).rules).toEqual(rules);
  switchRule(agent, rules[0]!.id, false);
  expect(await bids()).toEqual([false, 'win regressed', 'failure unchanged']);
  expect(bench.effects).toHaveLength(effects);
  expect(learningOverview(agent).cost.regression.calls).toBeGreaterThan(0);
}, 120_000);

test.each(['attention', 'items'] as const)(
  'on the %s line, a send-back counts against the work that was handed in',
  async (line) => {
    const bench = await startTestBench();
    const { agent, watch } = await marketAgent(bench, { line, config: LEARNING_ON });
    const stop = watch();
    await bench.untilDelivered((await bench.postWant({ script: { sendBacks: 1 } })).id);
    await stop();
    await validateRules(agent);

    const wrong = scoreHistory(agent, 100).filter(({ alerts }) => alerts.length > 0);
    expect(wrong).toMatchObject([
      { kind: expect.stringMatching(/step/), faults: [{ cause: 'sent_back' }] },
    ]);
    expect(learningJournal(agent, 100).map(({ type }) => type)).toEqual(
      expect.arrayContaining(['notice', 'recovery']),
    );
  },
  120_000,
);

test('a deal that the person fails counts against the work that was handed in', async () => {
  const bench = await startTestBench();
  const { agent, events, watch } = await marketAgent(bench, { config: LEARNING_ON });
  const stop = watch();
  await bench.postWant({ script: { failOnce: true } });
  await eventually(() => events('deal.ended').length);
  await stop();
  await validateRules(agent);

  expect(scoreHistory(agent, 100).filter(({ alerts }) => alerts.length > 0)).toMatchObject([
    { kind: 'step', round: 1, faults: [{ cause: 'deal_failed' }], awaits_verdict: false },
  ]);
  expect(noticesOf(agent)).toEqual([expect.stringContaining('The deal ended badly')]);
}, 120_000);

test.each([
  ['counts against its last try', say('No idea.'), [['failed', 'parked']]],
  ['is not the model’s fault when its rail failed', new Error('Broken.'), []],
])(
  'parked work %s',
  async (_, reply, lastTry) => {
    const bench = await startTestBench();
    const rail = steeredBrain((_prompt, _signal, request) =>
      readWake(request).input.task === 'plan' ? reply : undefined,
    );
    const { agent, events, watch } = await marketAgent(bench, { rail, config: LEARNING_ON });
    const stop = watch();
    await bench.postWant({ script: {} });
    await eventually(() => events('work.parked').length);
    await stop();
    await validateRules(agent);

    const plans = scoreHistory(agent, 100).filter(({ kind }) => kind === 'plan');
    expect(plans.slice(-1).map(({ faults }) => faults.map(({ cause }) => cause))).toEqual(lastTry);
    expect(noticesOf(agent).filter((summary) => summary.includes('It was parked'))).toHaveLength(
      lastTry.length,
    );
  },
  120_000,
);

test('no repair starts while the agent owes work', async () => {
  const bench = await startTestBench();
  const forgetful = forgetfulModel({ proposes: GOOD_RULE });
  const plan = gate();
  const rail = steeredBrain(async (prompt, signal, request) => {
    if (prompt.includes(String.raw`\"task\":\"plan\"`)) await plan.pass(signal);
    return forgetful.invoke(request, signal);
  });
  const { agent, once, watch } = await marketAgent(bench, { rail, config: LEARNING_ON });
  const want = await bench.postWant({ script: {} });
  await once();
  await bench.until(want.id, ({ status }) => status !== 'open');
  const owed = once();
  await eventually(() => plan.waiting === 1);

  await agent.learn();
  expect(learningOverview(agent).pending_notices).toBe(1);
  expect(agent.store.runs.list({ purpose: 'repair' })).toEqual([]);
  plan.open();
  await owed;
  watch();
  await eventually(() => learningOverview(agent).rules.length === 1);
}, 120_000);
