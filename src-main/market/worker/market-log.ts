import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Clock, isoTime } from '../../system/clock.ts';

const LARGEST_LOG_BYTES = 512 * 1024;
const BACKUPS = 2;
const LONGEST_LINE = 2000;

function marketLogPath(dataDirectory: string): string {
  // The Python harness keeps a log of the same name there, and its files are never written.
  const hasMovedIn = existsSync(join(dataDirectory, 'harness.sqlite3'));
  return join(dataDirectory, hasMovedIn ? 'logs' : '.', 'market.log');
}

const generation = (file: string, age: number): string => (age === 0 ? file : `${file}.${age}`);

function rotate(file: string): void {
  for (let age = BACKUPS - 1; age >= 0; age -= 1)
    if (existsSync(generation(file, age)))
      renameSync(generation(file, age), generation(file, age + 1));
}

/** A log of one line an event. A line that only repeats the last is left out. */
export function createMarketLog(dataDirectory: string, clock: Clock): (message: string) => void {
  let last = '';
  return (message) => {
    if (message === last) return;
    last = message;
    try {
      const file = marketLogPath(dataDirectory);
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
      if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) >= LARGEST_LOG_BYTES) rotate(file);
      const line = message.slice(0, LONGEST_LINE).replace(/[\p{Cc}\s]+/gu, ' ');
      appendFileSync(file, `${isoTime(clock.now())} ${line}\n`, { mode: 0o600 });
    } catch {
      // The journal is the record. A log that cannot be written must not stop the work.
    }
  };
}

/** The newest lines, oldest first, across the rotated files. */
export function readMarketLog(dataDirectory: string, count: number): string[] {
  const file = marketLogPath(dataDirectory);
  const lines = Array.from({ length: BACKUPS + 1 }, (_, index) => generation(file, BACKUPS - index))
    .filter((path) => existsSync(path))
    .flatMap((path) => readFileSync(path, 'utf8').split('\n').filter(Boolean));
  return lines.slice(Math.max(0, lines.length - count));
}
