import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf, messageOf } from '../../src-shared/failure.ts';
import { type Clock, isoTime } from './clock.ts';

const LARGEST_LOG_BYTES = 512 * 1024;
const BACKUPS = 2;
const LONGEST_LINE = 2000;
const REPEAT_AFTER_MS = 60 * 60_000;
const MOST_REMEMBERED = 200;

const generation = (file: string, age: number): string => (age === 0 ? file : `${file}.${age}`);

function rotate(file: string): void {
  for (let age = BACKUPS - 1; age >= 0; age -= 1)
    if (existsSync(generation(file, age)))
      renameSync(generation(file, age), generation(file, age + 1));
}

/** Adds one dated line to an owner-only, rotating file. It never throws. */
export function appendToLog(file: string, epochMs: number, message: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) >= LARGEST_LOG_BYTES) rotate(file);
    const line = message.slice(0, LONGEST_LINE).replace(/[\p{Cc}\s]+/gu, ' ');
    appendFileSync(file, `${isoTime(epochMs)} ${line}\n`, { mode: 0o600 });
  } catch {
    // A log that cannot be written must not stop the work.
  }
}

/** The newest lines, oldest first, across the rotated files. */
export function readLog(file: string, count: number): string[] {
  const lines = Array.from({ length: BACKUPS + 1 }, (_, index) => generation(file, BACKUPS - index))
    .filter((path) => existsSync(path))
    .flatMap((path) => readFileSync(path, 'utf8').split('\n').filter(Boolean));
  return lines.slice(Math.max(0, lines.length - count));
}

export const harnessLogPath = (home: string): string => join(home, 'harness.log');

/** Faults go to the newest of the logs that this process has open. */
let openLogs: ((message: string) => void)[] = [];

/** Sends faults to a home's `harness.log` until the returned function is called. Touches no file. */
export function openHarnessLog(
  home: string,
  clock: Clock,
  redact: (text: string) => string,
): () => void {
  const writtenAt = new Map<string, number>();
  const write = (message: string): void => {
    // Redacted before it is cut, since half a secret would not be recognised.
    const line = redact(message).slice(0, LONGEST_LINE);
    const now = clock.now();
    if (Math.abs(now - (writtenAt.get(line) ?? Infinity)) < REPEAT_AFTER_MS) return;
    if (writtenAt.size >= MOST_REMEMBERED) writtenAt.clear();
    writtenAt.set(line, now);
    appendToLog(harnessLogPath(home), now, line);
  };
  openLogs.push(write);
  return () => void (openLogs = openLogs.filter((other) => other !== write));
}

/** An error with a code explains itself. One without is likely a bug, which its stack locates. */
function describe(error: unknown): string {
  const code = codeOf(error);
  if (code) return `${messageOf(error)} (${code})`;
  return (error instanceof Error && error.stack) || messageOf(error);
}

/** Notes an error that the caller carries on from. A cancellation is no fault. It never throws. */
export function logFault(doing: string, error: unknown): undefined {
  try {
    if (error instanceof Error && error.name === 'AbortError') return;
    openLogs.at(-1)?.(`${doing}: ${describe(error)}`);
  } catch {
    // What was thrown cannot be turned into text.
  }
}

/** `logFault` for a promise: `work.catch(logged('Closing the browser'))`. */
export function logged(doing: string): (error: unknown) => undefined {
  return (error) => logFault(doing, error);
}
