import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { verifyAgent } from '../../../src-main/audit/audit.ts';
import { sha256 } from '../../../src-main/runtime/event-hash.ts';
import type { PersonScript, PracticeWant } from '../../../src-shared/practice.ts';
import { eventually, marketAgent } from '../../support/market.ts';
import { LINE_MODES, startTestBench } from '../../support/practice.ts';
import { testTerminal } from '../../support/terminal.ts';

const KILLS = Number(process.env.TOLL_TEST_KILLS ?? 5);
const SEED = Number(process.env.TOLL_TEST_SEED ?? 1);
const DEALS_AT_ONCE = 3;
const SCRIPTS: PersonScript[] = [
  {},
  { sendBacks: 1 },
  { midStepMessage: 'Weekends only, please.' },
];
const WATCH = ['--interval', '0.02', '--scan-interval', '0'];

function seededRandom(seed: string) {
  let draws = 0;
  return (below: number) => parseInt(sha256(`${seed}:${(draws += 1)}`).slice(0, 8), 16) % below;
}

test.each(LINE_MODES)(
  `on $mode, ${KILLS} kills and a bench that drops replies lose nothing and repeat nothing (seed ${SEED})`,
  async ({ line, settings }) => {
    const random = seededRandom(`${SEED}:${line}`);
    const bench = await startTestBench({ settings });
    const wren = await marketAgent(bench, { line });
    const { journal, runs } = wren.agent.store;
    const terminal = testTerminal({ TOLL_HARNESS_HOME: wren.home });
    const start = () => terminal.start(['market', 'watch', wren.configPath, ...WATCH]);
    for (const method of ['POST', 'PUT'])
      bench.faults.add({ kind: 'drop-reply', method, probability: 0.2, seed: SEED });
    bench.faults.add({ kind: 'cut-short', method: 'GET', probability: 0.05, seed: SEED });

    const posted: PracticeWant[] = [];
    const heads: { seq: number; hash: string }[] = [];
    for (let kill = 0; kill < KILLS; kill += 1) {
      while (posted.length - bench.effectsOf('deal.resolved').length < DEALS_AT_ONCE)
        posted.push(
          await bench.postWant({
            text: `Find me three of thing ${posted.length}`,
            script: SCRIPTS[random(SCRIPTS.length)],
          }),
        );
      const killAfter = bench.requests.length + 4 + random(30);
      const worker = start();
      await eventually(
        () =>
          bench.requests.length >= killAfter ||
          posted.length === bench.effectsOf('deal.resolved').length,
      );
      await delay(random(15));
      heads.push(journal.head());
      worker.child.kill('SIGKILL');
      expect(await worker.ended).toMatchObject({ code: null, stderr: '' });
    }
    start();
    const wants = await Promise.all(posted.map(({ id }) => bench.untilDelivered(id)));
    await eventually(() => wren.events('deal.receipt').length === posted.length);
    // A last hand-in whose reply was dropped is recorded when it is sent again, after the receipt.
    await eventually(
      () => wren.events('dispatch.settled').length === wren.events('dispatch.started').length,
    );

    for (const { id, deal, script } of wants) {
      const count = (kind: string) =>
        bench.effectsOf(kind).filter(({ wantId }) => wantId === id).length;
      const ownSteps = deal!.steps.filter(({ who }) => who === 'agent');
      const handIns = ownSteps.length + (script?.sendBacks ?? 0);
      const replies = deal!.steps
        .flatMap(({ thread }) => thread)
        .filter(({ who }) => who === 'agent');
      expect([count('proposal.filed'), count('plan.filed'), count('outcome.filed')]).toEqual([
        1,
        1,
        handIns,
      ]);
      expect(replies).toHaveLength(script?.midStepMessage ? 1 : 0);
      const recorded = (kind: `deal.${'proposed' | 'bid_answered' | 'handed_in'}`) =>
        journal.read({ want: id, kinds: [kind] }).length;
      const bid = 'bare' in settings ? 'deal.bid_answered' : 'deal.proposed';
      expect([recorded(bid), recorded('deal.handed_in')]).toEqual([1, handIns]);
      const paidFor = runs
        .list({ limit: 100_000 })
        .filter(({ subject, purpose }) => subject.want === id && purpose === 'bid');
      expect(
        paidFor.flatMap((run) => journal.read({ run: run.id, kinds: ['model.response'] })).length,
      ).toBeLessThanOrEqual(1);
    }
    for (const { seq, hash } of heads.filter((head) => head.seq > 0))
      expect(journal.get(seq)?.hash).toBe(hash);
    expect(await verifyAgent(wren.agent)).toMatchObject({ ok: true });
    expect(wren.events('work.parked')).toEqual([]);
  },
  120_000 + KILLS * 10_000,
);
