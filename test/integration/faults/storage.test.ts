// The command's own worker on the Practice Bench, while its disk or its database fails under it.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { writeAgentFile } from '../../support/agent.ts';
import { eventually, marketAgent } from '../../support/market.ts';
import { startTestBench } from '../../support/practice.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { testTerminal } from '../../support/terminal.ts';

/** A registered agent that only the command has open. */
async function scene(folder = scratchFolder()) {
  const bench = await startTestBench();
  const configPath = writeAgentFile(
    { toll_bench: { connected: true, base_url: bench.url, line: 'attention' } },
    folder,
  );
  const { agent, harness, home } = await marketAgent(bench, { configPath });
  await harness.close();
  const { start, run } = testTerminal({ TOLL_HARNESS_HOME: home });
  const watch = () =>
    start(['market', 'watch', configPath, '--interval', '0.02', '--scan-interval', '0']);

  async function expectWholeDeal(wantId: string) {
    const { deal } = await bench.untilDelivered(wantId);
    const ownSteps = deal!.steps.filter(({ who }) => who === 'agent').length;
    const filed = ['proposal.filed', 'plan.filed', 'outcome.filed'];
    expect(filed.map((kind) => bench.effectsOf(kind).length)).toEqual([1, 1, ownSteps]);
    expect((await run(['verify', configPath, '--json'])).json()).toMatchObject({ ok: true });
  }
  const data = agent.dataDirectory;
  return {
    bench,
    configPath,
    data,
    journal: join(data, 'journal.sqlite3'),
    run,
    watch,
    expectWholeDeal,
  };
}

/** Starts the worker, and has the fault strike once the bench has its proposal. */
async function midDeal({ bench, watch }: Awaited<ReturnType<typeof scene>>, fault: () => void) {
  const worker = watch();
  const { id } = await bench.postWant({ script: { delayMs: 100 } });
  await eventually(() => bench.effectsOf('proposal.filed').length);
  fault();
  return { worker, wantId: id, said: () => worker.seen.stdout + worker.seen.stderr };
}

test('a full disk holds the work and says so, and the deal goes on once there is room', async (context) => {
  const disk = scratchFolder();
  const mounted = spawnSync('mount', ['-t', 'tmpfs', '-o', 'size=16m', 'tmpfs', disk]).status === 0;
  // Not a package that CI could install: a container may simply lack the right.
  context.skip(!mounted, 'a small disk needs Linux and the right to mount a tmpfs');
  onTestFinished(() => void spawnSync('umount', ['--lazy', disk]));
  const wren = await scene(disk);
  const filler = join(disk, 'filler');
  const { worker, wantId, said } = await midDeal(wren, () =>
    expect(() => writeFileSync(filler, Buffer.alloc(16 * 1024 * 1024))).toThrow('ENOSPC'),
  );

  await expect.poll(said, { timeout: 30_000 }).toMatch(/The disk that holds .* is full/);
  rmSync(filler);
  // Unasked, what needs the owner is tried again only every five minutes.
  expect((await wren.run(['resume', wren.configPath])).code).toBe(0);
  await Promise.race([wren.expectWholeDeal(wantId), worker.ended]);
  expect(worker.child.exitCode, said()).toBeNull();
});

test('a locked database holds the work and says so, and the deal goes on once it is let go', async () => {
  const wren = await scene();
  const other = new Sqlite(wren.journal);
  onTestFinished(() => void other.close());
  const { worker, wantId, said } = await midDeal(wren, () => other.exec('BEGIN IMMEDIATE'));

  // The log says it first: each write waits for the lock, so the cycle's report comes late.
  const log = () => readFileSync(join(wren.data, 'market.log'), 'utf8');
  await expect.poll(log, { timeout: 30_000 }).toContain('Another program has locked');
  other.close();
  await Promise.race([wren.expectWholeDeal(wantId), worker.ended]);
  expect(worker.child.exitCode, said()).toBeNull();
});

test('a damaged database is refused and kept, and the agent works again once it is set aside', async () => {
  const { bench, configPath, data, journal, run, watch, expectWholeDeal } = await scene();
  const damaged = readFileSync(journal).fill('scribble', 100);
  writeFileSync(journal, damaged);

  expect(await watch().ended).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^error: .*is damaged.*toll-harness set-aside.*\n$/),
  });
  expect(readFileSync(journal).equals(damaged)).toBe(true);

  expect((await run(['set-aside', configPath])).code).toBe(0);
  const kept = readdirSync(data).filter((name) => /damaged.*sqlite3$/.test(name));
  expect(kept.map((name) => readFileSync(join(data, name)).equals(damaged))).toEqual([true]);
  watch();
  await expectWholeDeal((await bench.postWant({ script: {} })).id);
  expect(await run(['set-aside', configPath])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('is not damaged'),
  });
});
