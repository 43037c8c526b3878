import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createMarketLog, readMarketLog } from '../../../src-main/market/worker/market-log.ts';
import { Wakeup } from '../../../src-main/system/wakeup.ts';
import { systemClock } from '../../../src-main/system/clock.ts';
import { scratchFolder } from '../../support/scratch.ts';

const HOUR = 3_600_000;

test.each([
  ['the machine sleeps past its end', 8 * HOUR],
  ['the clock is set back', -24 * HOUR],
])('a wait of an hour ends within seconds when %s', async (_, jump) => {
  let now = 100 * HOUR;
  const naps: number[] = [];
  const sleep = async (ms: number) => void (now += naps.push(ms) === 1 ? jump : ms);
  await new Wakeup({ now: () => now, sleep }).sleep(HOUR, new AbortController().signal);
  expect(naps).toEqual([15_000]);
});

test('the log rotates, keeps two older files, and is read back across them', () => {
  const folder = scratchFolder();
  const log = createMarketLog(folder, systemClock);
  for (let line = 1; line <= 1100; line += 1) log(`${line} ${'x'.repeat(1900)}`);

  expect(readdirSync(folder).sort()).toEqual(['market.log', 'market.log.1', 'market.log.2']);
  expect(statSync(join(folder, 'market.log.1')).size).toBeLessThan(520 * 1024);
  const numbers = readMarketLog(folder, 400).map((line) => Number(line.split(' ')[1]));
  expect(numbers).toEqual(Array.from({ length: 400 }, (_, index) => 701 + index));
});

test("a stranger's words stay on one line, and the Python harness's log is left alone", () => {
  const folder = scratchFolder();
  for (const name of ['harness.sqlite3', 'market.log']) writeFileSync(join(folder, name), '');
  createMarketLog(folder, systemClock)('Bid on\na want\u001b[2J');

  expect(readMarketLog(folder, 9)).toEqual([expect.stringMatching(/ Bid on a want \[2J$/)]);
  expect(statSync(join(folder, 'market.log')).size).toBe(0);
});
