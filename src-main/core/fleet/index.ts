import { join } from 'node:path';
import type { SharedSpend } from '../../controls/spend-caps.ts';
import type { Database } from '../../runtime/database.ts';
import type { FleetLedger, LedgerOptions } from './ledger.ts';
import { type Registry, SqliteRegistry } from './registry.ts';
import { SqliteSharedSpend } from './shared-spend.ts';

/** What the agents of one home coordinate through. Another database needs only another `Fleet`. */
export interface Fleet {
  readonly registry: Registry;
  readonly spend: SharedSpend;
  ledger(options: LedgerOptions): Promise<FleetLedger>;
}

/** Touches no file until one of its parts is used. */
export function sqliteFleet(home: string, database: () => Database): Fleet {
  return {
    registry: new SqliteRegistry(database),
    spend: new SqliteSharedSpend(database),
    async ledger(options) {
      const { openFleetLedger } = await import('./ledger.ts');
      return openFleetLedger({ ...options, file: join(home, 'fleet.sqlite3') });
    },
  };
}
