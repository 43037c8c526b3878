import { expect, test } from 'vitest';
import { Wakeup } from '../../../src-main/system/wakeup.ts';

const never = new AbortController().signal;

test('a wake that comes while nobody waits ends the next wait, and only that one', async () => {
  const alreadyWoken: boolean[] = [];
  const sleep = async (_ms: number, signal: AbortSignal) => void alreadyWoken.push(signal.aborted);
  const wakeup = new Wakeup({ now: () => 0, sleep });
  wakeup.wake();
  await wakeup.wait(1000, never);
  await wakeup.wait(1000, never);
  expect(alreadyWoken).toEqual([true, false]);
});

test('a turn is cut short by a wake or a stop, and the next one starts afresh', async () => {
  const wakeup = new Wakeup();
  const stop = new AbortController();
  const first = wakeup.nextTurn(stop.signal);
  const sleeping = wakeup.sleep(Infinity, first);
  wakeup.wake();
  await sleeping;
  expect(first.reason.name).toBe('AbortError');

  const second = wakeup.nextTurn(stop.signal);
  expect(second.aborted).toBe(false);
  stop.abort();
  expect(second.aborted).toBe(true);
  expect(wakeup.nextTurn(stop.signal).aborted).toBe(true);
});
