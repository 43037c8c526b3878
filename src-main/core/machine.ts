import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { GuardOptions } from '../capabilities/network/address-guard.ts';
import type { SharedSpend } from '../controls/spend-caps.ts';
import type { Clock } from '../system/clock.ts';
import type { Rail } from '../runtime/rail.ts';
import type { State } from '../runtime/storage.ts';
import type { ListedAgent } from './fleet/registry.ts';
import type { PracticeHost } from './practice-host.ts';

/** What all the agents of one home share. */
export interface Machine {
  /** Holds the list of agents, the fleet ledger, the Practice Bench and the wizard's agents. */
  readonly home: string;
  readonly env: NodeJS.ProcessEnv;
  readonly clock: Clock;
  /** Settings that are not one agent's. Opened on first use. */
  readonly state: State;
  readonly spend: SharedSpend;
  readonly practice: PracticeHost;
  listed(): ListedAgent[];
  /** Stands in for DNS, and lets named private endpoints past the address guard. */
  readonly network?: GuardOptions;
  /** Stands in for the rail that an agent's settings name. */
  readonly railFor?: (agentId: string) => Rail | undefined;
}

export function defaultHome(env: NodeJS.ProcessEnv): string {
  if (env.TOLL_HARNESS_HOME) return resolve(env.TOLL_HARNESS_HOME);
  const folder = 'toll-harness-desktop';
  if (process.platform === 'darwin')
    return join(homedir(), 'Library', 'Application Support', folder);
  if (process.platform === 'win32')
    return join(env.APPDATA ?? join(homedir(), 'AppData', 'Roaming'), folder);
  return join(env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), folder);
}
