import { ATTEMPT_LIMIT, type CycleReport } from '../../src-shared/market.ts';
import { isoTime } from '../runtime/clock.ts';
import { runResult } from '../runtime/run-result.ts';
import type { Storage } from '../runtime/storage.ts';
import type { Pass } from './dispatcher.ts';
import type { Trouble } from './trouble.ts';

export function emptyReport(cycle: number, now: number): CycleReport {
  const loop_guard = { parked: [], attempt_limit: ATTEMPT_LIMIT };
  return { ok: true, at: isoTime(now), cycle, dispatches: [], notices: [], loop_guard };
}

export function addTrouble(
  report: CycleReport,
  { code, message, retryAt }: Trouble,
  now: number,
): void {
  report.ok = false;
  report.error = { code, message };
  if (retryAt) report.retry_after_seconds = Math.max(0, Math.ceil((retryAt - now) / 1000));
}

export function describePass(pass: Pass): { outcome: string; detail: string } {
  if ('settlement' in pass)
    return { outcome: pass.settlement.outcome, detail: pass.settlement.summary };
  if (pass.stop.kind === 'waiting') return { outcome: 'waiting', detail: 'The run chose to wait.' };
  return { outcome: 'suspended', detail: pass.stop.message };
}

export function addPass(report: CycleReport, pass: Pass, store: Storage, now: number): void {
  const { id, work, attempt } = pass.row;
  const described = store.redactor.redact(describePass(pass));
  report.dispatch = { id, work_key: work.key, attempt, summary: work.summary, ...described };
  report.dispatches.push(report.dispatch);
  const [run] = store.runs.list({ dispatch: id, limit: 1 });
  if (run) report.run = store.redactor.redact(runResult(store, run));
  if (work.isBid && work.want) {
    const proposals = store.journal.read({ want: work.want, kinds: ['deal.proposed'] });
    report.proposal_filed ||= proposals.some((event) => event.dispatch === id);
  }
  if (described.outcome === 'failed')
    addTrouble(report, { code: 'dispatch_failed', message: described.detail }, now);
  if ('stop' in pass && pass.stop.kind !== 'waiting' && pass.stop.kind !== 'stopped')
    addTrouble(report, { ...pass.stop, retryAt: pass.stop.namedWait?.until }, now);
}
