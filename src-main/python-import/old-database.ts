import { constants, existsSync } from 'node:fs';
import { copyFile, mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import type { z } from 'zod';
import { messageOf } from '../../src-shared/failure.ts';
import { discard } from '../system/discard.ts';

/** A damaged page holds fewer rows than this, so they are stepped over one by one at first. */
const SINGLE_STEPS = 500;
const LONGEST_STEP = 2 ** 32;

/** A Python database, of which every row that can still be read is given. */
export interface OldDatabase {
  rows<Row extends z.ZodType>(table: string, row: Row): Generator<z.output<Row>>;
}

/**
 * Reads a copy, since SQLite changes a database's side files, or the file itself, even to read it.
 * What cannot be read is added to `problems`.
 */
export async function readOldDatabase(
  path: string,
  problems: string[],
  read: (database: OldDatabase) => Promise<void> | void,
): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'toll-import-'));
  let connection: Sqlite.Database | undefined;
  try {
    const copy = join(folder, 'copy.sqlite3');
    for (const suffix of ['', '-wal', '-journal']) {
      if (!existsSync(path + suffix)) continue;
      await copyFile(path + suffix, copy + suffix, constants.COPYFILE_FICLONE);
    }
    let tables: unknown[];
    try {
      connection = new Sqlite(copy).unsafeMode();
      // With this, SQLite reads a file that was cut short as far as it goes.
      connection.pragma('writable_schema = ON');
      tables = connection.prepare('SELECT name FROM sqlite_schema').pluck().all();
    } catch (error) {
      problems.push(`Nothing could be read from ${path} (${messageOf(error)}).`);
      return;
    }
    const opened = connection;
    await read({
      *rows(table, row) {
        if (!tables.includes(table)) return;
        const report = (fault: string): number => problems.push(`${path}: ${fault}.`);
        let unreadable = 0;
        for (const stored of salvage(opened, table, report)) {
          const parsed = row.safeParse(stored);
          if (parsed.success) yield parsed.data;
          else unreadable += 1;
        }
        if (unreadable > 0) report(`${unreadable} of its ${table} could not be understood`);
      },
    });
  } finally {
    connection?.close();
    await discard(folder);
  }
}

function* salvage(
  connection: Sqlite.Database,
  table: string,
  report: (fault: string) => void,
): Generator<unknown> {
  const sql = `SELECT rowid AS row_number, * FROM ${table} WHERE rowid >= ? ORDER BY rowid`;
  let next = 0;
  let failures = 0;
  let damaged = false;
  for (let step = 1; step < LONGEST_STEP; next += step) {
    try {
      for (const row of connection.prepare<[number], { row_number: number }>(sql).iterate(next)) {
        next = Math.max(next, row.row_number);
        failures = 0;
        yield row;
      }
      break;
    } catch {
      damaged = true;
      failures += 1;
      step = failures < SINGLE_STEPS ? 1 : step * 2;
    }
  }
  if (damaged) report(`part of its ${table} is damaged and was left out`);
}
