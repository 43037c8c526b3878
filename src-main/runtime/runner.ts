import type { RunResult } from '../../src-shared/run.ts';
import type { RunSpec } from './run-spec.ts';

export interface RunOptions {
  /**
   * A run that exists under this id is continued, never started again: a suspended wake resumes at
   * its first unfinished call, a waiting run wakes from its checkpoint, and a finished one returns
   * its result with no model call. Give it the same spec each time.
   */
  id?: string;
  /** Aborting suspends the wake, resumable. */
  signal?: AbortSignal;
  /** Why a waiting run is woken; the model reads it. */
  cause?: string;
}

/** The one loop, as features see it. Only a database that cannot be written makes it throw. */
export interface Runner {
  run(spec: RunSpec, options?: RunOptions): Promise<RunResult>;
  /** Fails a run that nobody will resume. It must not be active. */
  abandon(id: string, reason: string): void;
}
