import type { JournalEvent } from '../../src-shared/events/index.ts';
import type { Mode, RunRecord, RunResult } from '../../src-shared/run.ts';
import type { MessageToRun } from './journal.ts';
import type { Storage } from './storage.ts';
import { Wake } from './wake.ts';
import { timerLeftMs } from '../system/wait.ts';

/** True once a request to the model has held this message to its run. */
export function wasRead({ journal }: Storage, { run, run_seq }: JournalEvent): boolean {
  if (!run || !run_seq) return false;
  const [request] = journal.read({ run, kinds: ['model.request'], newestFirst: true, limit: 1 });
  return request !== undefined && request.payload.read_through >= run_seq;
}

/**
 * A run is reported Supported only if its operator decided something for it, or spoke to it or to
 * one of its sub-agents. A message that it has ended without reading does not count.
 */
export function observedMode(storage: Storage, runId: string, isEnding = false): Mode {
  const isOver = (): boolean =>
    isEnding || isFinished(storage.runs.get(runId) ?? { status: 'running' });
  const counts = (event: MessageToRun): boolean =>
    event.kind === 'operator.message' &&
    (Boolean(event.payload.approval ?? event.payload.review) ||
      !isOver() ||
      wasRead(storage, event));
  const helped =
    storage.journal.messagesTo(runId).some(counts) ||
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
