import type { Mode, RunRecord, RunResult } from '../../src-shared/run.ts';
import type { Storage } from './storage.ts';
import { Wake } from './wake.ts';
import { timerLeftMs } from '../system/wait.ts';

/** A run is reported Supported only if its operator spoke to it, or to one of its sub-agents. */
export function observedMode(storage: Storage, runId: string): Mode {
  const helped =
    storage.journal.messagesTo(runId).some(({ kind }) => kind === 'operator.message') ||
    storage.runs
      .list({ parentRun: runId })
      .some(({ id }) => observedMode(storage, id) === 'supported');
  return helped ? 'supported' : 'autonomous';
}

export function runResult(storage: Storage, record: RunRecord): RunResult {
  return {
    run_id: record.id,
    status: record.status,
    result: record.result,
    checkpoint: storage.runs.checkpoint(record.id),
    usage: record.usage ?? new Wake().usage,
    iterations: record.iterations,
    observed_mode: observedMode(storage, record.id),
    ...(record.suspension && { suspension: record.suspension }),
  };
}

export function isFinished({ status }: Pick<RunRecord, 'status'>): boolean {
  return status === 'completed' || status === 'failed';
}

/** How long until a run's timer rings or its retry is due. Infinity when it has neither. */
export function msUntilRunIsDue({ dueAt, updatedAt }: RunRecord, now: number): number {
  return dueAt === null
    ? Infinity
    : timerLeftMs({ from: Date.parse(updatedAt), until: dueAt }, now);
}
