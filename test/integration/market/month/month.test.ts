import { afterAll, expect, onTestFailed, test } from 'vitest';
import { localDay } from '../../../../src-main/system/clock.ts';
import type { PracticeWant } from '../../../../src-shared/practice.ts';
import { DEAREST_CALL_USD } from './model.ts';
import { liveAMonth } from './month.ts';
import { type Mode, startWorld, type World } from './world.ts';

const FIRST_SEED = Number(process.env.TOLL_TEST_SEED ?? 1);
const SEEDS = Number(process.env.TOLL_TEST_MONTHS ?? 3);
const WANTS_A_DAY = 4;
/** Three for deals and one for replies. */
const LANES = 4;
const CENT = 0.01;

const MODES: Mode[] = [
  { line: 'items', settings: { bare: 'deal-only' } },
  { line: 'attention', settings: {} },
  { line: 'items', settings: {} },
  { line: 'items', settings: { bare: 'want-and-deal' } },
  { line: 'attention', settings: {} },
  { line: 'items', settings: { bare: 'lane-only' } },
];

const months = Array.from({ length: SEEDS }, (_, index) => {
  const seed = FIRST_SEED + index;
  const mode = MODES[seed % MODES.length]!;
  return { seed, mode, name: [mode.line, mode.settings.bare ?? []].flat().join(', ') };
});

const totals = { months: 0, deals: 0, troubles: 0, kills: 0, givenUp: 0 };
afterAll(() => void (process.env.TOLL_TEST_MONTHS && console.log(totals)));

const killsIn = ({ diary }: World) => diary.filter((entry) => entry.endsWith(': killed')).length;

function expectNothingTwice({ bench, agent }: World, want: PracticeWant) {
  const count = (kind: string) =>
    bench.effectsOf(kind).filter(({ wantId }) => wantId === want.id).length;
  const steps = want.deal?.steps ?? [];
  const said = (who: string) => steps.flatMap(({ thread }) => thread).filter((m) => m.who === who);
  const ownSteps = steps.filter(({ who }) => who === 'agent').length;
  const most = {
    'proposal.filed': want.round,
    'plan.filed': count('person.select') + count('person.request-plan-change'),
    'outcome.filed': ownSteps + count('person.send-back'),
    'act.filed': 1 + count('person.send-back-act'),
    'act.executed': 1,
  };
  for (const [kind, limit] of Object.entries(most))
    expect(count(kind), `${kind} on ${want.text}`).toBeLessThanOrEqual(limit);
  // The agent writes only to answer, or to say that it has stopped trying.
  const stops = agent.store.journal.read({ want: want.id, kinds: ['work.parked'] });
  expect(said('agent').length, `replies on ${want.text}`).toBeLessThanOrEqual(
    said('person').length + stops.length,
  );
}

/**
 * What the bench took, the agent knows that it took. The one exception is a write whose replies
 * kept failing until its deal was over, which the journal shows as given up. Returns their number.
 */
function expectNothingLost({ bench, agent, keyedRequests }: World) {
  const { journal } = agent.store;
  const paths = new Map(
    journal.read({ kinds: ['bench.write'] }).map(({ payload }) => [payload.write_id, payload.path]),
  );
  const replies = journal.read({ kinds: ['bench.reply'] });
  const known = replies.flatMap(({ payload }) => (payload.ok ? [paths.get(payload.write_id)] : []));
  const givenUp = replies
    .filter(({ payload }) => payload.status === 0)
    .filter(
      ({ want, seq }) =>
        journal.read({ want: want ?? '', before: seq, kinds: ['deal.ended'] }).length,
    )
    .map(({ payload }) => paths.get(payload.write_id));
  const unknown = keyedRequests
    .filter(({ agentId, reply, replayed }) => agentId && reply?.ok === true && !replayed)
    .map(({ path }) => path)
    .filter((path) => !path.endsWith('/ack'))
    .filter((path) => !known.includes(path) || !known.splice(known.indexOf(path), 1));
  expect(givenUp).toEqual(expect.arrayContaining(unknown));
  const unrecorded =
    bench.effectsOf('outcome.filed').length - journal.read({ kinds: ['deal.handed_in'] }).length;
  expect(unrecorded, 'hand-ins not on record').toBeGreaterThanOrEqual(0);
  expect(unrecorded, 'hand-ins not on record').toBeLessThanOrEqual(unknown.length);
  expect(agent.store.database.all('SELECT row FROM dispatches')).toEqual([]);
  return unknown.length;
}

function expectSpendInsideCaps(world: World) {
  const { agent, caps, model } = world;
  const spent = new Map<unknown, number>();
  const add = (key: unknown, usd: number) => spent.set(key, (spent.get(key) ?? 0) + usd).get(key);
  const calls = agent.store.journal.read({ kinds: ['model.response'] });
  for (const { seq, time, want, round, payload } of calls) {
    const { day_usd, deal_usd } = caps.findLast((each) => each.seq < seq)!;
    const usd = payload.cost.usd ?? 0;
    expect(add(localDay(Date.parse(time)).start, usd)).toBeLessThan(
      day_usd + LANES * DEAREST_CALL_USD,
    );
    expect(want, 'a call that no deal pays for').toBeTruthy();
    expect(add(`${want}:${round}`, usd)).toBeLessThan(deal_usd + DEAREST_CALL_USD + CENT / 2);
  }
  // The caps go by the journal, which may miss only the calls that a kill cut off.
  const cutOff = killsIn(world) * LANES * DEAREST_CALL_USD;
  const bill = [...model.billByDay.values()].reduce((sum, usd) => sum + usd, 0);
  expect(agent.store.spend.total().usd).toBeGreaterThan(bill - cutOff - CENT / 2);
}

test.each(months)(
  'month $seed ($name): nothing twice, nothing lost, no overspend, every deal delivered',
  async ({ seed, mode }) => {
    const world = await startWorld(seed, mode);
    onTestFailed(() => console.log(world.diary.join('\n')));
    const { wants, troubles } = await liveAMonth(world, WANTS_A_DAY);
    expect(world.crashes).toEqual([]);
    expect(troubles).toBeGreaterThan(wants.length / 2);

    const signed = wants.filter(({ deal, earlierDeals }) => deal ?? earlierDeals.length > 0);
    const failed = signed.filter(
      ({ status, earlierDeals }) => status !== 'delivered' || earlierDeals.length > 0,
    );
    expect(failed.map(({ text, standing }) => `${text}: ${standing}`)).toEqual([]);
    expect(signed.length).toBeGreaterThan(wants.length / 2);
    for (const want of wants) expectNothingTwice(world, want);
    totals.givenUp += expectNothingLost(world);
    expectSpendInsideCaps(world);

    totals.months += 1;
    totals.deals += signed.length;
    totals.troubles += troubles;
    totals.kills += killsIn(world);
  },
);
