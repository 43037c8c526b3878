import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { openFleetLedger } from '../../../src-main/core/fleet/ledger.ts';
import { eventually, marketAgent } from '../../support/market.ts';
import { signedDeal } from '../../support/practice-deals.ts';
import { LINE_MODES, startTestBench } from '../../support/practice.ts';
import { scratchFolder } from '../../support/scratch.ts';

test('a want never has more slots than the cap, and a filed proposal never loses its own', async () => {
  const home = scratchFolder();
  let runs = 0;
  const move = fc.record({
    action: fc.constantFrom('reserve', 'reserve', 'confirm', 'release'),
    agentId: fc.constantFrom('a', 'b', 'c', 'd', 'e', 'f'),
    round: fc.constantFrom(1, 2),
  });
  await fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 4 }),
      fc.array(move, { maxLength: 30, size: 'max' }),
      (cap, moves) => {
        const want = `want-${(runs += 1)}`;
        const slots = [new Map<string, boolean>(), new Map<string, boolean>()];
        for (const { action, agentId, round } of moves) {
          const ledger = openFleetLedger({ home, bench: 'practice', agentId, limit: () => cap });
          const held = slots[round - 1]!;
          const hasRoom = held.has(agentId) || held.size < cap;
          expect(ledger.hasRoom({ want, round })).toBe(hasRoom);
          const result = ledger[action]({ want, round });
          if (action === 'reserve') expect(result).toBe(hasRoom);
          if (action === 'reserve' && hasRoom) held.set(agentId, held.get(agentId) ?? false);
          if (action === 'confirm' && held.has(agentId)) held.set(agentId, true);
          if (action === 'release' && !held.get(agentId)) held.delete(agentId);
        }
      },
    ),
    { numRuns: 25 },
  );
});

test('of seven processes that race for the same wants, exactly four get each', async () => {
  const home = scratchFolder();
  const racer = join(import.meta.dirname, '../../support/fleet-racer.ts');
  const racers = Array.from({ length: 7 }, (_, index) =>
    execa(process.execPath, [racer, home, `agent-${index}`, '20']),
  );
  await Promise.all(racers.map(({ stdout }) => once(stdout, 'data')));
  for (const { stdin } of racers) stdin.end('go');

  const won = (await Promise.all(racers)).flatMap(
    ({ stdout }) => JSON.parse(stdout.split('\n')[1]!) as string[],
  );
  const holders = Object.values(Object.groupBy(won, (want) => want)).map((group) => group?.length);
  expect(holders).toEqual(Array(20).fill(4));
});

test.each(LINE_MODES)("a machine's agents on $mode stop at the cap", async ({ line, settings }) => {
  const bench = await startTestBench({ settings });
  const home = scratchFolder();
  const config = { fleet: { proposal_limit_per_target: 2 } };
  const agents = await Promise.all(
    ['Wren', 'Moth', 'Lark'].map((name) => marketAgent(bench, { name, home, line, config })),
  );
  await bench.postWant();
  await Promise.all(agents.map((agent) => agent.once()));

  expect(bench.effectsOf('proposal.filed')).toHaveLength(2);
  expect(agents.map((agent) => agent.modelCalls()).sort()).toEqual([0, 1, 1]);
});

test('a damaged ledger stops the bidding, tells the owner, and leaves deals to go on', async () => {
  const bench = await startTestBench();
  const wren = await marketAgent(bench);
  writeFileSync(join(wren.home, 'fleet.sqlite3'), 'This is not a database, and never was one.');
  await bench.postWant({ text: 'Name my boat' });
  const { wantId } = await signedDeal(bench, wren.identity, undefined, { script: {} });
  wren.watch();

  await bench.untilDelivered(wantId);
  await eventually(() => wren.notices().some(({ body }) => body.includes('fleet.sqlite3')));
  expect(bench.effectsOf('proposal.filed')).toHaveLength(1);
});
