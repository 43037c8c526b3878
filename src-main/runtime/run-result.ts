import type { Mode, RunRecord, RunResult } from '../../src-shared/run.ts';
import type { Storage } from './storage.ts';
import { Wake } from './wake.ts';

/** A run is reported Supported only if its operator spoke to it. */
export function observedMode(storage: Storage, runId: string): Mode {
  const messages = storage.journal.read({ run: runId, kinds: ['operator.message'], limit: 1 });
  return messages.length > 0 ? 'supported' : 'autonomous';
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
