import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { backUpForMove, restoreAgent } from '../../../src-main/backup/index.ts';
import { testAgent, testHarness } from '../../support/agent.ts';
import { FULL_TOOLS } from '../../support/deal-scene.ts';
import { gate, steeredBrain } from '../../support/market-brain.ts';
import { eventually, marketAgent, marketView } from '../../support/market.ts';
import { signedDeal } from '../../support/practice-deals.ts';
import { startTestBench } from '../../support/practice.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { testTerminal } from '../../support/terminal.ts';

const PASSPHRASE = 'four dummy words here';

describe.each(['attention', 'items'] as const)('on the %s line', (line) => {
  test('an agent moved in the middle of a step finishes it once, on the new machine only', async () => {
    const [bench, model] = [await startTestBench(), gate()];
    const rail = steeredBrain((_prompt, signal) => model.pass(signal));
    const wren = await marketAgent(bench, {
      line,
      rail,
      config: { runtime: { tools: FULL_TOOLS } },
    });
    const { wantId } = await signedDeal(bench, wren.identity, undefined, { script: {} });
    wren.agent.start({ intervalSeconds: 0.02 });
    await eventually(() => model.waiting);

    const file = join(scratchFolder(), 'wren.tollbackup');
    const laptop = testTerminal({ TOLL_HARNESS_HOME: wren.home });
    const moved = await laptop.run(['backup', wren.configPath, file, '--move'], {
      stdin: `${PASSPHRASE}\n`,
    });
    expect(moved).toMatchObject({ code: 0, stdout: expect.stringContaining('retired') });
    model.open();
    expect(wren.agent.summary()).toMatchObject({ retired: true, runner: 'none', stuckDeals: 0 });
    expect(() => wren.agent.resume()).toThrow(/moved to another machine/);
    await expect(wren.once()).rejects.toThrow(/moved to another machine/);
    await expect(wren.agent.market.terms()).rejects.toThrow(/moved to another machine/);
    const lastEvent = wren.agent.store.journal.head();

    const restored = await restoreAgent(testHarness(), file, PASSPHRASE);
    expect(restored.summary()).toMatchObject({ paused: true, stuckDeals: 1 });
    restored.resume();
    marketView(restored).watch();
    await bench.untilDelivered(wantId);
    expect(bench.effectsOf('outcome.filed')).toHaveLength(1);
    expect(wren.agent.store.journal.head()).toEqual(lastEvent);

    expect((await laptop.run(['bring-back', wren.configPath])).code).toBe(0);
    await eventually(() => wren.agent.summary().runner === 'here');
  });
});

test('a move that cannot be written leaves the agent as it was', async () => {
  const { agent } = await testAgent();
  const nowhere = join(agent.configPath, 'wren.tollbackup');
  await expect(backUpForMove(agent, nowhere, PASSPHRASE)).rejects.toThrow();
  expect(agent.summary()).toMatchObject({ paused: false });
  expect(agent.summary().retired).toBeUndefined();
});

test('restore asks before it trusts a program, and names a wrong passphrase', async () => {
  const { configPath } = await testAgent({
    config: { model: { adapter: 'external', command: ['brain'] } },
  });
  const [laptop, server] = [testTerminal(), testTerminal()];
  const file = join(laptop.home, 'wren.tollbackup');
  await laptop.run(['backup', configPath, file], { stdin: `${PASSPHRASE}\r\n` });
  const restore = (stdin: string, ...flags: string[]) =>
    server.run(['restore', file, ...flags], { stdin });
  expect((await restore('some other dummy words')).stderr).toMatch(/passphrase/);
  expect((await restore(PASSPHRASE)).stderr).toMatch(/brain[^]*--yes/);
  expect((await restore(PASSPHRASE, '--yes', '--json')).json()).toMatchObject({ paused: true });
});
