import { expect, onTestFinished, test } from 'vitest';
import { systemClock as clock } from '../../../src-main/system/clock.ts';
import { openAgentStore } from '../../../src-main/store/agent-store.ts';
import { scratchFolder } from '../../support/scratch.ts';

const DAY = { since: Date.parse('2030-01-02'), until: Date.parse('2030-01-03') };

async function open(folder = scratchFolder()) {
  const store = await openAgentStore(folder, { clock });
  onTestFinished(() => store.close());
  const pay = (usd: number | null, time = '2030-01-02T12:00:00Z') => {
    const usage = { input_tokens: 10, cached_input_tokens: 2, output_tokens: 1 };
    store.journal.append({ kind: 'model.response', time, payload: { usage, cost: { usd } } });
  };
  return { ...store, pay };
}

test('a total that is asked for again counts the calls of another process, whatever their time', async () => {
  const folder = scratchFolder();
  const [ours, theirs] = [await open(folder), await open(folder)];
  ours.pay(1);
  expect(ours.spend.total(DAY).usd).toBe(1);

  theirs.pay(2, '2030-01-02T01:00:00Z');
  theirs.pay(4, '2030-01-01T12:00:00Z');
  theirs.pay(null);

  expect(ours.spend.total(DAY)).toMatchObject({ usd: 3, calls: 3, unpricedCalls: 1 });
  expect(ours.spend.total(DAY)).toEqual(theirs.spend.total(DAY));
});

test('a call that was rolled back is in no later total', async () => {
  const { database, spend, pay } = await open();
  expect(() =>
    database.transaction(() => {
      pay(5);
      expect(spend.total(DAY).usd).toBe(5);
      throw new Error('Undone.');
    }),
  ).toThrow('Undone.');
  pay(1);
  expect(spend.total(DAY)).toMatchObject({ usd: 1, calls: 1 });
});
