import type { Problem } from './failure.ts';
import type { SpendTotal } from './model.ts';
import type { Mode } from './run.ts';

/** In rising order of urgency, as the tray shows it. */
export const ACTIVITIES = ['idle', 'paused', 'working', 'offline', 'needs-you'] as const;
export type Activity = (typeof ACTIVITIES)[number];

/** What the worker last said of itself. It is stored, so that any process can show it. */
export interface WorkerStatus {
  phase: 'idle' | 'working' | 'offline' | 'held';
  /** One sentence on what it is doing or waiting for. */
  sentence: string;
  /** Epoch milliseconds. */
  nextLookAt: number | null;
}

export const WORKER_STATUS_KEY = 'worker.status';

export interface AgentSummary {
  id: string;
  name: string;
  configPath: string;
  brand: string | null;
  company: string | null;
  rail: string;
  model: string | null;
  mode: Mode;
  bench: 'practice' | 'live' | 'standalone';
  activity: Activity;
  sentence: string;
  nextLookAt: number | null;
  /** Which process holds the lease. */
  runner: 'here' | 'elsewhere' | 'none';
  paused: boolean;
  /** It was moved to another machine. */
  retired?: true;
  /** True while a run is in a wake, whatever is more urgent in `activity`. */
  working: boolean;
  /** Open notices that need the owner, and all open notices. */
  needsOwner: number;
  notices: number;
  stuckDeals: number;
  spentToday: SpendTotal;
  secretsIn: 'keychain' | 'owner-only-file';
}

/** One line of the agent list. A folder that cannot be opened is that agent's problem alone. */
export type AgentEntry =
  | ({ ok: true } & AgentSummary)
  | { ok: false; id: string; name: string; configPath: string; problem: Problem };
