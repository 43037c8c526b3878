import { globSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { eventually } from '../support/market.ts';
import { startTestBench } from '../support/practice.ts';
import { windowsUser } from './machine.ts';

const ANSWERS =
  '--rail demo --name Wren --company Acme --jurisdiction US-OR --contact-email ops@acme.example';
const WATCH = ['market', 'watch', 'my wren', '--interval', '0.2', '--scan-interval', '1'];
const NAMES = ['CON.txt', 'a:b?.pdf', 'nul', 'dots. '];

async function agentOn(line: string) {
  const bench = await startTestBench();
  const user = windowsUser({ TOLL_HARNESS_BASE_URL: bench.url });
  const flags = [...ANSWERS.split(' '), '--line', line, '--yes', '--accept-terms', '--no-worker'];
  const setup = await user.run(['init', 'my wren', ...flags]);
  expect(setup.json()).toMatchObject({ ok: true });

  /** Kills the worker when the bench has taken a write and has not yet said so. */
  async function killDuring(effect: string, path: RegExp, start: () => Promise<unknown>) {
    const until = new Promise(() => {});
    const letGo = bench.faults.add({ kind: 'hold-reply', until, method: 'POST', path });
    const ended = start();
    await eventually(() => bench.effectsOf(effect).length);
    user.kill();
    await ended;
    letGo();
  }
  return { bench, user, killDuring };
}

test.each(['attention', 'items'])(
  'on the %s line a deal outlasts two kills and awkward file names, under one lease, and is restored',
  async (line) => {
    const { bench, user, killDuring } = await agentOn(line);
    const watchers = [user.start(WATCH), user.start(WATCH)];
    expect(await Promise.race(watchers)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Another process'),
    });

    const { id: wantId } = await bench.postWant();
    const { proposals } = await bench.until(wantId, (want) => want.proposals.length);
    await killDuring('plan.filed', /\/(plan|answer)$/, async () => {
      await bench.person.act({ type: 'select', wantId, proposalId: proposals[0]!.id });
      await Promise.all(watchers);
    });
    // This settles the plan's write, which the next kill would otherwise mistake for the hand-in.
    await user.run([...WATCH, '--once', '--no-bid']);

    await bench.person.act({ type: 'accept-plan', wantId });
    for (const filename of NAMES) {
      const file = { filename, contentBase64: btoa(`The words of ${filename}`) };
      await bench.person.act({ type: 'attach', wantId, file });
    }
    await bench.person.act({ type: 'set-script', wantId, script: {} });
    await killDuring('outcome.filed', /\/(outcomes|answer)$/, () => user.start(WATCH));
    void user.start(WATCH);
    const { deal } = await bench.untilDelivered(wantId);
    expect(bench.effectsOf('proposal.filed')).toHaveLength(1);
    expect(bench.effectsOf('plan.filed')).toHaveLength(1);
    expect(bench.effectsOf('outcome.filed')).toHaveLength(deal!.steps.length);

    const stdin = 'four dummy words';
    await user.run(['backup', 'my wren', 'a backup.tollbackup', '--move'], { stdin });
    const other = windowsUser();
    const { config } = (
      await other.run(['restore', user.pathOf('a backup.tollbackup'), '--json'], { stdin })
    ).json();
    expect((await other.run(['verify', config, '--json'])).json()).toMatchObject({ ok: true });
    const restored = globSync(
      other.at('toll-harness/agents/*/{*,.*}/{.,*}/artifacts/*/from_person/*'),
    );
    expect(
      Object.fromEntries(restored.map((path) => [basename(path), readFileSync(path, 'utf8')])),
    ).toEqual({
      '_CON.txt': 'The words of CON.txt',
      'a_b_.pdf': 'The words of a:b?.pdf',
      _nul: 'The words of nul',
      dots: 'The words of dots. ',
    });
  },
);
