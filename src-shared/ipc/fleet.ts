import { pastedSecret } from '../settings.ts';
import { command } from './command.ts';

export interface FleetStatus {
  /** The shared database's host and name, or null while all stays on this machine. */
  database: string | null;
  problem: string | null;
}

export const fleetCommands = {
  'fleet.status': command({}).returns<FleetStatus>(),
  'fleet.join': command({ address: pastedSecret }).returns(),
  'fleet.leave': command({}).returns(),
};
