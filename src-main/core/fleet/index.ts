import type { Database } from '../../runtime/database.ts';
import type { Machine } from '../machine.ts';
import type { FleetLedger, LedgerOptions } from './ledger.ts';
import { type Registry, SqliteRegistry } from './registry.ts';
import { SharedFleet } from './shared-fleet.ts';
import { sharedLedger } from './shared-ledger.ts';
import { SqliteSharedSpend } from './shared-spend.ts';

/** What the agents of one home coordinate through, with each other and with other machines. */
export interface Fleet {
  readonly registry: Registry;
  readonly shared: SharedFleet;
  ledger(options: LedgerOptions): Promise<FleetLedger>;
}

/** Touches no file until one of its parts is used. */
export function openFleet(machine: () => Machine, database: () => Database): Fleet {
  const shared = new SharedFleet(machine, new SqliteSharedSpend(database));
  return {
    registry: new SqliteRegistry(database),
    shared,
    async ledger(options) {
      const { openFleetLedger } = await import('./ledger.ts');
      return sharedLedger(openFleetLedger({ ...options, home: machine().home }), shared, options);
    },
  };
}
