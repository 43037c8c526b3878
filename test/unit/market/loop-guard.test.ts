import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { fingerprint } from '../../../src-main/market/fingerprint.ts';
import { LoopGuard, STEP_DISPATCH_LIMIT } from '../../../src-main/market/dispatch/loop-guard.ts';
import { systemClock } from '../../../src-main/system/clock.ts';
import { openAgentStore } from '../../../src-main/store/agent-store.ts';
import { scratchFolder } from '../../support/scratch.ts';

async function openGuard(folder = scratchFolder(), clock = systemClock) {
  const store = await openAgentStore(folder, { clock });
  onTestFinished(() => store.close());
  return new LoopGuard(store.database, clock);
}

const work = (key: string, state: string, outsideInput?: string) => ({
  key,
  state,
  summary: key,
  step: outsideInput === undefined ? undefined : { id: 'step-1', outsideInput },
});

test('whatever happens, a state gets three tries, and only a reset of its key gives any back', async () => {
  let now = 0;
  const clock = { ...systemClock, now: () => now };
  const folder = scratchFolder();
  const processes = [await openGuard(folder, clock), await openGuard(folder, clock)];
  const move = fc.record({
    action: fc.constantFrom('try', 'try', 'try', 'try', 'fail', 'refuse', 'park', 'time', 'reset'),
    key: fc.constantFrom('a', 'b'),
    state: fc.constantFrom('x', 'y', 'z'),
    process: fc.constantFrom(...processes.keys()),
    text: fc.string(),
    time: fc.integer({ min: 0, max: 4e12 }),
  });

  await fc.assert(
    fc.property(fc.array(move, { maxLength: 60, size: 'max' }), (moves) => {
      for (const key of ['a', 'b']) processes[0]!.reset(key);
      const spent = new Map<string, number>();
      for (const { action, key, state, process, text, time } of moves) {
        const guard = processes[process]!;
        const before = spent.get(key + state) ?? 0;
        if (action === 'try') {
          expect(guard.reserve(work(key, state), 'd')).toBe(before < 3 ? before + 1 : undefined);
          spent.set(key + state, Math.min(3, before + 1));
        } else if (action === 'reset') {
          guard.reset(key);
          for (const other of 'xyz') spent.delete(key + other);
        } else if (action === 'fail') guard.noteFailure(work(key, state), text);
        else if (action === 'refuse') guard.noteRefusal(work(key, state), { text });
        else if (action === 'park') guard.markParked(work(key, state), text);
        else now = time;
        expect(guard.whyParked(work(key, state)) !== undefined).toBe(spent.get(key + state) === 3);
      }
    }),
    { numRuns: 60 },
  );
});

test('twelve dispatches on one step park it although each had a new state, until someone else speaks', async () => {
  const guard = await openGuard();
  for (let move = 0; move < STEP_DISPATCH_LIMIT; move += 1)
    expect(guard.reserve(work(move % 2 ? 'step' : 'reply', `state-${move}`, 'silence'), 'd')).toBe(
      1,
    );

  expect(guard.reserve(work('step', 'newer', 'silence'), 'd')).toBeUndefined();
  expect(guard.reserve(work('step', 'newer', 'a message'), 'd')).toBe(1);
  guard.reset('step');
  expect(guard.reserve(work('step', 'newest', 'silence'), 'd')).toBe(1);
});

test('work that another harness had parked stays parked in the first state seen, and no other', async () => {
  const guard = await openGuard();
  const tries = {
    workKey: 'step',
    fingerprint: 'theirs',
    attempts: 3,
    lastAttemptAt: '2026-01-01',
  };
  expect([guard.adopt(tries), guard.adopt(tries)]).toEqual([true, false]);

  expect(guard.reserve(work('step', 'ours'), 'd')).toBeUndefined();
  expect(guard.reserve(work('step', 'after a message'), 'd')).toBe(1);
});

test('a fingerprint ignores key order and what only ticks, and nothing else', async () => {
  const data = fc.dictionary(fc.constantFrom('a', 'b', 'c', 'd'), fc.integer());
  await fc.assert(
    fc.property(data, fc.integer(), (value, tick) => {
      const reordered = Object.fromEntries(Object.entries(value).reverse());
      const state = fingerprint({ steps: [value] });
      expect(fingerprint({ now: tick, steps: [{ updated_at: tick, ...reordered }] })).toBe(state);
      expect(fingerprint({ steps: [{ ...value, note: tick }] })).not.toBe(state);
    }),
  );
});
