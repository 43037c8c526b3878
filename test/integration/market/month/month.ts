import type { PersonScript, PracticeWant } from '../../../../src-shared/practice.ts';
import { DAY, HOUR, MINUTE } from './fast-clock.ts';
import { actOn, TROUBLES } from './troubles.ts';
import type { World } from './world.ts';

const MONTH = 30 * DAY;
/** A deal has three days, so whatever is open this long after the last want will never move. */
const LAST_WAIT = 10 * DAY;
const OWNER_LOOKS_EVERY = 6 * HOUR;
const ODDS_OF_TROUBLE = 0.35;
const MOST_AT_ONCE = 3;

const WANTS = ['Find me a tuner', 'Find me a florist', 'Email the landlord', 'A PDF about boilers'];
const SCRIPTS: PersonScript[] = [
  {},
  {},
  { sendBacks: 1 },
  { midStepMessage: 'Weekends only, please.' },
  { planChange: 'Please keep it short.' },
  { actSendBacks: 1 },
];
const BY_WEIGHT = Object.entries(TROUBLES).flatMap(([name, [weight, begin]]) =>
  Array.from({ length: weight }, () => ({ name, begin })),
);

const isLive = ({ status }: PracticeWant) => status !== 'delivered' && status !== 'closed';

/** People post wants on five days of a month, and troubles come while there is work. */
export async function liveAMonth(world: World, wantsADay: number) {
  const { bench, roll, model } = world;
  const postings = Array.from({ length: 5 }, (_, index) => (index * MONTH) / 4);
  const posted: string[] = [];
  let live: PracticeWant[] = [];
  let passing: { endsAt: number; name: string; end(): void }[] = [];
  const raisedCaps = new Set<string>();
  let troubles = 0;
  let ownerLooksAt = 0;
  let stepMs = MINUTE;

  async function post() {
    // Without the full item, the demo brain does not know how to propose an act.
    const kind = roll.oneOf(WANTS.filter((each) => !world.isBare || !each.startsWith('Email')));
    const text = `${kind} for house ${String(posted.length).padStart(3, '0')}`;
    const want = await bench.postWant({ text, script: roll.oneOf(SCRIPTS) });
    posted.push(want.id);
    live.push(want);
    await maybeBefall(want);
  }

  async function maybeBefall(want: PracticeWant) {
    if (passing.length >= MOST_AT_ONCE || !roll.chance(ODDS_OF_TROUBLE)) return;
    if (want.can.includes('message') && want.deal && roll.chance(0.3)) {
      const text = `A question, number ${world.diary.length}: is parking near?`;
      await bench.person.act({ type: 'message', wantId: want.id, text }).catch(() => undefined);
    }
    const { name, begin } = roll.oneOf(BY_WEIGHT);
    world.note(`${name} (${want.text})`);
    troubles += 1;
    const end: unknown = await begin(world, want);
    const endsAt = world.elapsed() + roll.oneOf([2, 10, 40, 180]) * MINUTE;
    if (typeof end === 'function') passing.push({ endsAt, name, end: end as () => void });
  }

  while (world.elapsed() < MONTH + LAST_WAIT && world.crashes.length === 0) {
    const before = bench.effects.length;
    if (world.elapsed() >= (postings[0] ?? Infinity)) {
      postings.shift();
      for (let count = 0; count < wantsADay; count += 1) await post();
    }
    if (world.elapsed() >= ownerLooksAt) {
      ownerLooksAt = world.elapsed() + OWNER_LOOKS_EVERY;
      for (const notice of world.agent.store.inbox.list()) {
        // Only the worker runs here, and another duty clears a cap's notice once the cap is raised.
        const id = `${notice.key} ${notice.raisedAt}`;
        if (!notice.needsOwner || raisedCaps.has(id)) continue;
        if (notice.key.startsWith('spend:')) raisedCaps.add(id);
        await actOn(notice, world);
      }
    }
    for (const { name, end } of passing.filter(({ endsAt }) => endsAt <= world.elapsed())) {
      world.note(`over: ${name}`);
      end();
      stepMs = MINUTE;
    }
    passing = passing.filter(({ endsAt }) => endsAt > world.elapsed());

    for (const { id } of live) bench.stage.playPerson(id);
    const calls = model.calls;
    const next = Math.min(postings[0] ?? Infinity, ...passing.map(({ endsAt }) => endsAt));
    const longest = live.length > 0 ? 3 * HOUR : 3 * DAY;
    await world.pass(Math.max(MINUTE, Math.min(stepMs, longest, next - world.elapsed())));
    const hasMoved = bench.effects.length > before;
    stepMs = hasMoved || model.calls > calls ? MINUTE : stepMs * 4;
    if (!hasMoved) continue;
    live = (await Promise.all(live.map(({ id }) => bench.person.want(id)))).filter(isLive);
    for (const want of live.filter(({ whoseTurn }) => whoseTurn === 'person'))
      await maybeBefall(want);
  }
  return { troubles, wants: await Promise.all(posted.map((id) => bench.person.want(id))) };
}
