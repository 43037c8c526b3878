import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { codeOf, Failure, messageOf } from '../../../src-shared/failure.ts';
import type { WantRound } from '../../../src-shared/market.ts';
import type { Slot } from './postgres.ts';

/** One agent's view of the cap on how many agents of a fleet propose on one want and round. */
export interface FleetLedger {
  /** A sentence while the fleet's database does not answer. */
  whyUnreachable(): string | undefined;
  /** True when this agent holds a slot or one is free. Only `reserve` is safe against a race. */
  hasRoom(want: WantRound): Promise<boolean>;
  /** Takes a slot, or keeps the one that this agent holds. False when the cap is reached. */
  reserve(want: WantRound): Promise<boolean>;
  /** The proposal is filed, so the slot is never released. */
  confirm(want: WantRound): void;
  /** Gives back a slot that was not confirmed. */
  release(want: WantRound): void;
}

/** The same among the agents of one machine. `release` says whether it gave a slot back. */
export type LocalLedger = Record<
  'hasRoom' | 'reserve' | 'confirm' | 'release',
  (want: WantRound) => boolean
>;

export interface LedgerOptions {
  /** Tells one bench's wants from another's. */
  bench: string;
  agentId: string;
  /** The cap now; Infinity for an agent that records its slots but is not held to one. */
  limit(): number;
}

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS slots (
    bench TEXT NOT NULL,
    want TEXT NOT NULL,
    round INTEGER NOT NULL,
    agent TEXT NOT NULL,
    confirmed INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (bench, want, round, agent)
  ) STRICT, WITHOUT ROWID`;

const OF_WANT = 'bench = @bench AND want = @want AND round = @round';

/** The ledger is one SQLite file. A bid uses it only a few times, so it is not kept open. */
function inTransaction<Result>(home: string, work: (database: Sqlite.Database) => Result): Result {
  const file = join(home, 'fleet.sqlite3');
  let database: Sqlite.Database | undefined;
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    const opened = (database = new Sqlite(file));
    return opened.transaction(() => work(opened.exec(SCHEMA))).immediate();
  } catch (cause) {
    if (codeOf(cause) === 'SQLITE_BUSY')
      throw new Failure('outage', 'fleet_ledger_busy', 'The fleet ledger is busy.', { cause });
    const message = `The fleet ledger ${file} cannot be used (${messageOf(cause)}). Bidding waits until that file is repaired or deleted.`;
    throw new Failure('needs-owner', 'fleet_ledger_unusable', message, { cause, scope: 'run' });
  } finally {
    database?.close();
  }
}

export function slotsOf(home: string): Slot[] {
  const sql = 'SELECT bench, want, round, agent FROM slots';
  return inTransaction(home, (database) => database.prepare<[], Slot>(sql).raw().all());
}

export function openFleetLedger(options: LedgerOptions & { home: string }): LocalLedger {
  const { home, bench, agentId, limit } = options;

  const slot = ({ want, round }: WantRound): object => ({ bench, want, round, agent: agentId });

  function hasRoom(database: Sqlite.Database, want: WantRound): boolean {
    const holders = database.prepare(`SELECT agent FROM slots WHERE ${OF_WANT}`).pluck();
    const agents = holders.all(slot(want));
    return agents.includes(agentId) || agents.length < limit();
  }

  const change = (sql: string) => (want: WantRound) =>
    inTransaction(home, (database) => database.prepare(sql).run(slot(want)).changes > 0);

  return {
    hasRoom: (want) => inTransaction(home, (database) => hasRoom(database, want)),
    reserve: (want) =>
      inTransaction(home, (database) => {
        if (!hasRoom(database, want)) return false;
        database
          .prepare('INSERT OR IGNORE INTO slots VALUES (@bench, @want, @round, @agent, 0)')
          .run(slot(want));
        return true;
      }),
    confirm: change(`UPDATE slots SET confirmed = 1 WHERE ${OF_WANT} AND agent = @agent`),
    release: change(`DELETE FROM slots WHERE ${OF_WANT} AND agent = @agent AND NOT confirmed`),
  };
}
