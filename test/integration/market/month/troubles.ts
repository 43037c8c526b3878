// What can befall the agent. Some troubles pass by themselves, and the others end only if the owner
// is told and does what the notice offers.
import type { Fault } from '../../../../src-main/practice/http/faults.ts';
import { BENCH_TOKEN_SECRET } from '../../../../src-shared/config.ts';
import { Failure } from '../../../../src-shared/failure.ts';
import { type Notice, remedyOf } from '../../../../src-shared/notice.ts';
import type { PracticeWant } from '../../../../src-shared/practice.ts';
import { frontPage, nested } from '../../../support/front-server.ts';
import { DAY, HOUR, MINUTE } from './fast-clock.ts';
import { USUAL_CAPS, type World } from './world.ts';

const STATUSES = [
  200, 301, 302, 304, 307, 400, 401, 403, 404, 405, 408, 409, 410, 413, 422, 429, 500, 502, 503,
  504, 520,
];
const KEYED_WRITE = /\/(answer|proposals|draft|outcomes|messages|artifacts|acts)$/;

/** Returns the way to end it, if it passes by itself. */
type Trouble = (world: World, want: PracticeWant) => unknown;

function wireFault({ roll }: World): Fault {
  return roll.oneOf<Fault>([
    frontPage(roll.oneOf(STATUSES)),
    frontPage(roll.oneOf(STATUSES)),
    { kind: 'drop-request' },
    { kind: 'drop-reply' },
    { kind: 'cut-short' },
    { kind: 'not-json' },
    { kind: 'rate-limit', retryAfterSeconds: roll.oneOf([5, 600, 9_999_999]) },
    { kind: 'reply', status: 503, body: { retry_after: 300 } },
  ]);
}

function strikeWrites({ bench }: World, ...faults: Fault[]) {
  for (const fault of faults) bench.faults.add({ ...fault, path: KEYED_WRITE, times: 1 });
}

export const TROUBLES: Record<string, [weight: number, begin: Trouble]> = {
  kill: [8, (world) => world.killAfter(world.roll.between(1, 60))],
  'a lost reply, then pages': [
    8,
    (world) => {
      const { oneOf } = world.roll;
      const loss = { kind: oneOf(['drop-reply', 'cut-short', 'not-json'] as const) };
      strikeWrites(world, loss, frontPage(oneOf(STATUSES)), frontPage(oneOf(STATUSES)));
    },
  ],
  'a reply too deep': [
    1,
    (world) => strikeWrites(world, { kind: 'rewrite', rewrite: () => nested(5000) }),
  ],
  'a bad line': [
    4,
    (world) =>
      world.bench.faults.add({
        ...wireFault(world),
        probability: 0.3,
        seed: world.roll.between(1, 1e6),
      }),
  ],
  'the bench down': [2, (world) => world.bench.faults.add(wireFault(world))],
  "one deal's routes down": [
    2,
    (world, { id, deal }) => world.bench.faults.add({ ...wireFault(world), path: deal?.id ?? id }),
  ],
  'a model outage': [
    3,
    ({ model, roll, clock }) => {
      const retryAt = roll.chance(0.5) ? clock.now() + roll.between(1, 120) * MINUTE : undefined;
      model.outage = new Failure('outage', 'overloaded', 'The model is overloaded.', { retryAt });
      return () => (model.outage = undefined);
    },
  ],
  nonsense: [5, ({ model, roll }) => void (model.nonsense = roll.between(1, 7))],
  'a model that refuses one deal': [
    2,
    ({ model }, { text, deal }) => void (deal && model.refusesWants.add(text)),
  ],
  'a signed-out model': [1, ({ model }) => void (model.isSignedOut = true)],
  'a wrong clock': [
    3,
    ({ clock, roll }) => {
      clock.error = roll.oneOf([-30 * DAY, -DAY, -HOUR, HOUR, DAY, 30 * DAY]);
      return () => (clock.error = 0);
    },
  ],
  'a sleeping machine': [1, (world) => world.pass(world.roll.between(1, 6) * HOUR)],
  'a revoked token': [1, ({ agent }) => agent.secrets.set(BENCH_TOKEN_SECRET, 'revoked-token')],
  'a tight daily cap': [1, (world) => world.setCaps({ day_usd: world.model.billToday() + 0.1 })],
  'a tight cap on a deal': [1, (world) => world.setCaps({ deal_usd: 0.1 })],
};

/** The owner does what a notice offers, and nothing that no notice asked for. */
export async function actOn(notice: Notice, world: World): Promise<void> {
  const { model, token } = world;
  const remedy = remedyOf(notice);
  world.note(`owner is told (${remedy}): ${notice.title}. ${notice.body}`);
  if (remedy === 'limit') await world.setCaps(USUAL_CAPS);
  if (remedy === 'sign-in') await world.asOwner(() => (model.isSignedOut = false));
  if (remedy === 'token')
    await world.asOwner(({ secrets }) => secrets.set(BENCH_TOKEN_SECRET, token));
  if (remedy === 'parked')
    await world.asOwner(({ market }) => {
      if (notice.body.includes('The vendor refused')) model.refusesWants.clear();
      market.resetLoopGuard(String(notice.data?.workKey));
    });
}
