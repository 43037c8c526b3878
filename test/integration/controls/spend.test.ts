import { setTimeout as delay } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { saveAgentConfig } from '../../../src-main/config/save.ts';
import { callTool, complete, scriptedRail } from '../../../src-main/rails/scripted.ts';
import { Failure } from '../../../src-shared/failure.ts';
import { UNKNOWN_COST } from '../../../src-shared/model.ts';
import { testAgent } from '../../support/agent.ts';
import { scriptedClock } from '../../support/clock.ts';

const DIME = { cost: { usd: 0.1, basis: 'metered' } } as const;
const neverStops = (options = DIME) =>
  scriptedRail(() => delay(2, callTool('state.load')), options);
const capped = (spend: object) => ({ runtime: { max_iterations: 500 }, controls: { spend } });
const onDeal = (agent, want: string, id?: string) =>
  agent.runner.run(
    {
      purpose: 'step',
      goal: 'Work',
      tools: [],
      agentTools: true,
      finish: { by: 'result' },
      subject: { want, round: 1 },
    },
    { id },
  );
const titles = (agent) => agent.store.inbox.list().map(({ title }) => title);

test('the day cap halts parallel lanes at the cap, and still holds after a restart', async () => {
  const rail = neverStops();
  const { agent, harness, configPath, home } = await testAgent({
    config: capped({ day_usd: 1 }),
    rail,
    clock: scriptedClock(),
  });
  const runs = await Promise.all(['a', 'b', 'c'].map((want) => onDeal(agent, want)));
  expect(runs.map(({ suspension }) => suspension?.code)).toEqual(
    Array(3).fill('spend_cap_day_usd'),
  );
  expect(rail.requests).toHaveLength(10);
  expect(agent.summary()).toMatchObject({ activity: 'needs-you', needsOwner: 1 });
  await harness.close();

  const restarted = await testAgent({ configPath, home, rail, clock: scriptedClock() });
  expect((await onDeal(restarted.agent, 'a', runs[0].run_id)).suspension?.code).toBe(
    'spend_cap_day_usd',
  );
  expect(rail.requests).toHaveLength(10);
});

test('the deal cap halts only that deal, across a restart', async () => {
  const rail = neverStops();
  const first = await testAgent({ config: capped({ deal_usd: 0.3 }), rail });
  const runs = await Promise.all([onDeal(first.agent, 'a'), onDeal(first.agent, 'a')]);
  expect(runs.map(({ suspension }) => suspension?.scope)).toEqual(['run', 'run']);
  await first.harness.close();
  const { agent } = await testAgent({ configPath: first.configPath, home: first.home, rail });
  await Promise.all([onDeal(agent, 'a'), onDeal(agent, 'b')]);
  expect(['a', 'b'].map((want) => agent.store.spend.total({ want }).calls)).toEqual([3, 3]);
});

test('the owner is told at 80%, and the work goes on when the cap is raised', async () => {
  const seen: string[][] = [];
  const rail = scriptedRail(
    (_request, { index }) => (
      seen.push(titles(agent)),
      index < 6 ? callTool('state.load') : complete('done')
    ),
    DIME,
  );
  const { agent, configPath } = await testAgent({
    config: capped({ day_usd: 0.5 }),
    rail,
    clock: scriptedClock(),
  });
  const { run_id } = await agent.goals.run('Work');
  expect(seen).toEqual([[], [], [], [], ['80% of the daily spend cap is used']]);
  expect(titles(agent)).toEqual(['The daily spend cap is reached']);

  agent.start();
  await saveAgentConfig(configPath, { controls: { spend: { day_usd: 5 } } });
  await vi.waitFor(() => expect(agent.store.runs.get(run_id)?.status).toBe('completed'), 20_000);
  expect(titles(agent)).toEqual([]);
  expect(agent.store.journal.read({ kinds: ['owner.action'] })).toMatchObject([
    { payload: { summary: 'Changed the spend caps' } },
  ]);
});

test('the work goes on when the day turns', async () => {
  const clock = scriptedClock();
  const { agent } = await testAgent({
    config: capped({ day_usd: 0.1 }),
    rail: scriptedRail([callTool('state.load'), complete('done')], DIME),
    clock,
  });
  const { run_id, suspension } = await agent.goals.run('Work');
  expect(suspension?.retry_at).toBe(clock.now() + 12 * 3_600_000);
  agent.start();
  await vi.waitFor(() => expect(clock.sleepers(60_000)).toBeGreaterThan(0), 20_000);
  await clock.jump(12 * 3_600_000);
  await vi.waitFor(() => expect(agent.store.runs.get(run_id)?.status).toBe('completed'), 20_000);
});

test('a rail with no price, and no token counts either, is held by the token cap', async () => {
  const rail = { ...neverStops({ cost: UNKNOWN_COST }), scripted: false };
  const { agent } = await testAgent({
    config: capped({ day_tokens: 5000 }),
    rail,
    clock: scriptedClock(),
  });
  expect((await agent.goals.run('Work')).suspension?.code).toBe('spend_cap_day_tokens');
  expect(agent.summary().spentToday).toMatchObject({ usd: 0, unpricedCalls: rail.requests.length });
});

test('the owner learns that a dollar cap cannot hold a model with no price', async () => {
  const { agent } = await testAgent({
    config: capped({ day_usd: 1 }),
    rail: scriptedRail([complete('done')], { cost: UNKNOWN_COST }),
  });
  await agent.goals.run('Work');
  expect(titles(agent)).toEqual(['The dollar caps cannot see this model']);
});

test('one daily cap holds over agents that share nothing but their home', async () => {
  const rail = neverStops();
  const one = await testAgent({ config: capped({}), rail, clock: scriptedClock() });
  const two = await testAgent({ config: capped({}), rail, home: one.home, clock: scriptedClock() });
  one.harness.machine.state.set('spend.all_agents_day_usd', 1);
  const runs = await Promise.all([
    onDeal(one.agent, 'a'),
    onDeal(one.agent, 'b'),
    onDeal(two.agent, 'c'),
  ]);
  expect(runs.map(({ suspension }) => suspension?.code)).toEqual(
    Array(3).fill('spend_cap_all_agents_day_usd'),
  );
  expect(rail.requests).toHaveLength(10);
});

test('calls that time out count against the day cap, and calls that are turned away do not', async () => {
  let failure = new Failure('outage', 'rate_limited', 'Slow down.');
  const rail = scriptedRail((_, { index }) => (index ? failure : callTool('state.load')), DIME);
  const { agent } = await testAgent({
    config: capped({ day_usd: 0.3 }),
    rail,
    clock: scriptedClock(),
  });
  const wakes = async (count: number) => {
    const codes = [];
    while (codes.length < count) codes.push((await onDeal(agent, 'a', 'run')).suspension?.code);
    return codes;
  };
  expect(await wakes(4)).toEqual(Array(4).fill('rate_limited'));
  failure = new Failure('outage', 'no_reply', 'No answer in time.');
  expect(await wakes(3)).toEqual(['no_reply', 'no_reply', 'spend_cap_day_usd']);
  expect(agent.store.inbox.list()[0]?.body).toContain('$0.20 of it estimated');
});
