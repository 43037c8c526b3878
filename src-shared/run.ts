import type { FailureKind } from './failure.ts';
import type { JsonObject } from './json.ts';

export type RunStatus = 'running' | 'waiting' | 'completed' | 'failed' | 'limit_reached';

export type Mode = 'autonomous' | 'supported';

export type RunPurpose =
  'goal' | 'canary' | 'bid' | 'plan' | 'step' | 'reply' | 'item' | 'repair' | 'subagent';

/** What a run or an event is about. A want and its round name one deal. */
export interface Subject {
  want?: string;
  round?: number;
  dispatch?: string;
}

/** Why a wake stopped short. The run stays `running` and resumes at its first unfinished call. */
export interface Suspension {
  kind: Exclude<FailureKind, 'attempt'> | 'stopped';
  code: string;
  message: string;
  scope: 'agent' | 'run';
  /** Epoch milliseconds, when a time to try again was named. */
  retry_at?: number;
}

export interface Checkpoint {
  run_id: string;
  goal: string;
  data: JsonObject;
  event_cursor: number;
  revision: number;
  updated_at: string;
}

export interface WakeUsage {
  input_tokens: number;
  output_tokens: number;
  total_tokens: number;
  raw: { cached_input_tokens: number; cache_write_tokens: number };
}

/** What a start or a resume returns. Usage and iterations cover that one wake. */
export interface RunResult {
  run_id: string;
  status: RunStatus;
  /** By how it ended: `{summary, evidence}`, `{answer}`, `{text}`, `{reason, …}` or a tool's own. */
  result: JsonObject | null;
  checkpoint: Checkpoint;
  usage: WakeUsage;
  iterations: number;
  observed_mode: Mode;
  suspension?: Suspension;
}

export interface RunRecord {
  id: string;
  purpose: RunPurpose;
  title: string;
  goal: string;
  status: RunStatus;
  requestedMode: Mode;
  model: string;
  subject: Subject;
  parentRun: string | null;
  /** The name of its files folder, which the runs of one deal share. */
  folder: string;
  result: JsonObject | null;
  usage: WakeUsage | null;
  iterations: number;
  suspension: Suspension | null;
  /** Epoch milliseconds at which its timer rings, or it should otherwise be picked up. */
  dueAt: number | null;
  timerNote: string | null;
  createdAt: string;
  updatedAt: string;
}
