import { join } from 'node:path';
import pg from 'pg';
import { describe, expect, onTestFinished, test, type TestContext } from 'vitest';
import { openFleetLedger } from '../../../src-main/core/fleet/ledger.ts';
import { callTool, scriptedRail } from '../../../src-main/rails/scripted.ts';
import { localDay } from '../../../src-main/system/clock.ts';
import type { Line } from '../../../src-shared/market.ts';
import { testAgent } from '../../support/agent.ts';
import { FULL_TOOLS } from '../../support/deal-scene.ts';
import { eventually, marketAgent } from '../../support/market.ts';
import { signedDeal } from '../../support/practice-deals.ts';
import { startTestBench, type TestBench } from '../../support/practice.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { DATABASE_PASSWORD, INITDB, startPostgres } from '../../support/servers.ts';
import { requireSystemPart } from '../../support/system-part.ts';
import { testTerminal } from '../../support/terminal.ts';

const MACHINE = [process.execPath, join(import.meta.dirname, '../../support/fleet-machine.ts')];
const DIME = { cost: { usd: 0.1, basis: 'metered' } } as const;

async function database(context: TestContext) {
  requireSystemPart(context, INITDB, 'no PostgreSQL');
  const postgres = await startPostgres();
  onTestFinished(postgres.close);
  return postgres;
}

async function machineOf(bench: TestBench, line: Line, address: string, names: string[]) {
  const home = scratchFolder();
  const config = { controls: { spend: { reserve_percent: 0 } } };
  const agents = [];
  for (const name of names) agents.push(await marketAgent(bench, { name, home, line, config }));
  const { harness } = agents[0]!;
  await harness.sharedFleet.join(address);
  const runs: ReturnType<ReturnType<typeof testTerminal>['start']>[] = [];
  return {
    agents,
    harness,
    async start() {
      runs.push(testTerminal().start([home], { program: MACHINE }));
      await eventually(() => runs.at(-1)!.seen.stdout.includes('started'));
    },
    kill: () => (runs.at(-1)!.child.kill('SIGKILL'), runs.at(-1)!.ended),
    calls: () => runs.flatMap(({ seen }) => seen.stdout.match(/^call$/gm) ?? []).length,
  };
}

describe.each(['attention', 'items'] as const)('on the %s line', (line) => {
  test('two homes hold both limits while they race, one is killed and the database restarts', async (context) => {
    const [postgres, bench] = [await database(context), await startTestBench()];
    const one = await machineOf(bench, line, postgres.address, ['Wren', 'Moth', 'Lark']);
    const two = await machineOf(bench, line, postgres.address, ['Kite', 'Rook', 'Tern']);
    const filed = () => bench.effectsOf('proposal.filed');
    const post = (count: number) =>
      Promise.all(
        Array.from({ length: count }, (_, n) =>
          bench.postWant({ text: `Name boat ${filed().length + n}` }),
        ),
      );
    await Promise.all([one.start(), two.start()]);
    await post(3);
    await eventually(() => two.calls() > 0);
    await two.kill();
    await postgres.crash();
    await eventually(() => one.agents[0]!.notices().some(({ key }) => key === 'fleet:unreachable'));
    await Promise.all([postgres.restart(), two.start()]);
    await eventually(() => filed().length >= 12);
    const perWant = () =>
      Object.values(Object.groupBy(filed(), ({ wantId }) => wantId!)).map((each) => each!.length);
    expect(perWant()).toEqual([4, 4, 4]);

    // A call that the kill cut off is in no total.
    const agents = [...one.agents, ...two.agents];
    const paidCalls = () => agents.reduce((sum, each) => sum + each.modelCalls(), 0);
    const allowed = paidCalls() + 7;
    await one.harness.setAllAgentsCap(allowed / 10);
    const hasCap = () => two.harness.allAgentsCap() === allowed / 10;
    await eventually(hasCap);
    await post(4);
    const isCapped = ({ notices }) =>
      notices().some(({ key, needsOwner }) => needsOwner && key.startsWith('spend:all'));
    await eventually(() => agents.every(isCapped));
    await Promise.all([one.kill(), two.kill()]);
    expect(paidCalls()).toBe(allowed);
    expect(Math.max(...perWant())).toBe(4);
  }, 90_000);

  test('without the database it stops bidding and says so, delivers what it owes, and enters the spend later', async (context) => {
    const [postgres, bench] = [await database(context), await startTestBench()];
    const wren = await marketAgent(bench, { line, config: { runtime: { tools: FULL_TOOLS } } });
    const other = await testAgent();
    for (const { harness } of [wren, other]) await harness.sharedFleet.join(postgres.address);
    await wren.harness.setAllAgentsCap(50);
    const { wantId } = await signedDeal(bench, wren.identity, undefined, { script: {} });
    await postgres.crash();
    await bench.postWant({ text: 'Name my boat' });
    wren.watch();

    await bench.untilDelivered(wantId);
    await eventually(() => wren.notices().some(({ key }) => key === 'fleet:unreachable'));
    expect(bench.effectsOf('proposal.filed')).toHaveLength(1);
    await expect(wren.harness.setAllAgentsCap(60)).rejects.toThrow(/cannot be reached/);
    const today = localDay(Date.now()).start;
    wren.harness.machine.spend.report(wren.agent.id, today, 2);

    await postgres.restart();
    await eventually(() => bench.effectsOf('proposal.filed').length === 2);
    await eventually(() => other.harness.machine.spend.spent(today) === 2);
    await eventually(() => !wren.notices().some(({ key }) => key === 'fleet:unreachable'));
  }, 60_000);
});

test('parallel calls of two homes stop at the cap, though each was under it alone', async (context) => {
  const postgres = await database(context);
  const rail = scriptedRail(() => callTool('state.load'), DIME);
  const config = { runtime: { max_iterations: 500 } };
  const homes = [await testAgent({ config, rail }), await testAgent({ config, rail })];
  await homes[0]!.harness.setAllAgentsCap(3);
  for (const { harness } of homes) await harness.sharedFleet.join(postgres.address);
  const spec = {
    purpose: 'step',
    goal: 'Work',
    tools: [],
    agentTools: true,
    finish: { by: 'result' },
  } as const;
  const runs = await Promise.all([...homes, ...homes].map(({ agent }) => agent.runner.run(spec)));
  expect(runs.map(({ suspension }) => suspension?.code)).toEqual(
    Array(4).fill('spend_cap_all_agents_day_usd'),
  );
  expect(rail.requests).toHaveLength(30);
});

test('a machine brings its proposals with it, and its cap back to a database that lost it', async (context) => {
  const postgres = await database(context);
  const [one, two] = [await testAgent(), await testAgent()];
  const ledger = openFleetLedger({ home: one.home, bench: 'b', agentId: 'a', limit: () => 1 });
  ledger.reserve({ want: 'w', round: 1 });
  await one.harness.setAllAgentsCap(3);
  for (const { harness } of [one, two]) await harness.sharedFleet.join(postgres.address);
  const fleet = two.harness.sharedFleet;
  expect(await fleet.use((shared) => shared.hasSlot(['b', 'w', 1, 'other'], 1, false))).toBe(false);

  const client = new pg.Client(postgres.address);
  await client.connect();
  await client.query('DELETE FROM toll_harness_settings').finally(() => client.end());
  await fleet.sync();
  expect(two.harness.allAgentsCap()).toBe(3);

  await postgres.crash();
  const call = { day: localDay(Date.now()).start, now: Date.now(), likelyUsd: 0.1, capUsd: 3 };
  await expect(fleet.admit({ ...call, isBid: true })).rejects.toThrow(/cannot be reached/);
  expect(await fleet.admit(call)).toBeTypeOf('function');
});

test('the commands keep only a database that works, and never show its password', async (context) => {
  const postgres = await database(context);
  const { run } = testTerminal();
  const joinWith = (stdin: string) => run(['fleet', 'join'], { stdin });
  const said = [
    await joinWith('db.test'),
    await joinWith('postgres://127.0.0.1:1/dummy-unescaped@127.0.0.1/x'),
    await joinWith(postgres.address.replace(DATABASE_PASSWORD, 'dummy-wrong')),
    await joinWith(`${postgres.address}\n`),
  ];
  await postgres.crash();
  said.push(await run(['fleet', 'status']), await run(['fleet', 'leave']));
  expect(said.map(({ code }) => code)).toEqual([2, 2, 2, 0, 1, 0]);
  expect(said[2]!.stderr).toContain('password authentication failed');
  expect(JSON.stringify(said)).not.toContain('dummy-');
});
