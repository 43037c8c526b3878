import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Clock } from '../../system/clock.ts';
import { appendToLog, readLog } from '../../system/log.ts';

function marketLogPath(dataDirectory: string): string {
  // The Python harness keeps a log of the same name there, and its files are never written.
  const hasMovedIn = existsSync(join(dataDirectory, 'harness.sqlite3'));
  return join(dataDirectory, hasMovedIn ? 'logs' : '.', 'market.log');
}

/** A log of one line an event. A line that only repeats the last is left out. */
export function createMarketLog(dataDirectory: string, clock: Clock): (message: string) => void {
  let last = '';
  return (message) => {
    if (message !== last) appendToLog(marketLogPath(dataDirectory), clock.now(), message);
    last = message;
  };
}

export function readMarketLog(dataDirectory: string, count: number): string[] {
  return readLog(marketLogPath(dataDirectory), count);
}
