import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { codeOf } from '../../src-shared/failure.ts';
import { storageFailure } from './sqlite.ts';

const LEASE_FILE = 'runner.lease';

// A connection that is garbage-collected drops its lock.
const held = new Set<Sqlite.Database>();

/**
 * The right to run an agent: an open write transaction on an empty SQLite file, which the system
 * releases the moment its process dies. Never open that file through `fs`; closing it drops the lock.
 */
export interface Lease {
  release(): void;
}

export function tryLease(dataDirectory: string): Lease | undefined {
  const path = join(dataDirectory, LEASE_FILE);
  let connection: Sqlite.Database | undefined;
  try {
    connection = new Sqlite(path, { timeout: 0 });
    // EXCLUSIVE could leave a race with no winner.
    connection.exec('PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE');
  } catch (error) {
    connection?.close();
    if (codeOf(error)?.startsWith('SQLITE_BUSY')) return undefined;
    throw storageFailure(error, path);
  }
  const holder = connection;
  held.add(holder);
  return {
    release() {
      held.delete(holder);
      holder.close();
    },
  };
}

/** Waits a little, since another process may hold the lease only to look or to migrate. */
export async function takeLease(
  dataDirectory: string,
  patienceMs = 400,
): Promise<Lease | undefined> {
  const deadline = performance.now() + patienceMs;
  for (;;) {
    const lease = tryLease(dataDirectory);
    if (lease || performance.now() >= deadline) return lease;
    await delay(10 + Math.random() * 30);
  }
}
