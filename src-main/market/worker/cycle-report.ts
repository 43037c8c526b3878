import { ATTEMPT_LIMIT, type CycleReport, type Line } from '../../../src-shared/market.ts';
import { isoTime } from '../../system/clock.ts';
import { runResult } from '../../runtime/run-result.ts';
import type { Pass } from '../dispatch/dispatcher.ts';
import type { PollResult } from './poller.ts';
import { toPollFailure, type PollFailure } from './poll-failure.ts';
import type { SourceContext } from '../work.ts';

function describePass(pass: Pass): { outcome: string; detail: string } {
  if ('settlement' in pass)
    return { outcome: pass.settlement.outcome, detail: pass.settlement.summary };
  if (pass.stop.kind === 'waiting') return { outcome: 'waiting', detail: 'The run chose to wait.' };
  return { outcome: 'suspended', detail: pass.stop.message };
}

/** Gathers what happens in each cycle, for its report and for `market.log`. */
export class CycleReporter {
  current: CycleReport;
  readonly #context: SourceContext;
  #lastTold: string | undefined;

  constructor(context: SourceContext) {
    this.#context = context;
    this.current = this.#emptyReport(1);
  }

  addPollResult(
    line: Line,
    { reachability, listed, notices = [], stalls = [], parked }: PollResult,
  ): void {
    for (const stall of stalls) this.addPollFailure(stall);
    Object.assign(this.current, {
      line,
      reachability,
      attention_count: listed,
      notices: notices.map(({ title }) => title),
      loop_guard: { parked: parked.map(({ key }) => key), attempt_limit: ATTEMPT_LIMIT },
    });
  }

  addPollFailure(failure: PollFailure): void {
    this.#context.log(`${failure.code}: ${failure.message}`);
    this.#fail(failure);
  }

  addPass(pass: Pass): void {
    const { store, log } = this.#context;
    const { id, work, attempt } = pass.row;
    const { outcome, detail } = store.redactor.redact(describePass(pass));
    const report = this.current;
    log(`${work.summary} (try ${attempt}): ${outcome}. ${detail}`);
    report.dispatch = { id, work_key: work.key, attempt, summary: work.summary, outcome, detail };
    report.dispatches.push(report.dispatch);
    if (outcome === 'failed') this.#fail({ code: 'dispatch_failed', message: detail });
    if ('stop' in pass && pass.stop.kind !== 'waiting' && pass.stop.kind !== 'stopped')
      this.#fail({ code: pass.stop.code, message: detail, retryAt: pass.stop.namedWait?.until });

    const [run] = store.runs.list({ dispatch: id, limit: 1 });
    if (run) report.run = store.redactor.redact(runResult(store, run));
    if (work.isBid && work.want) {
      const proposals = store.journal.read({ want: work.want, kinds: ['deal.proposed'] });
      report.proposal_filed ||= proposals.some((event) => event.dispatch === id);
    }
  }

  /** For bookkeeping whose failure is reported and must not end the worker. */
  safely<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      this.addPollFailure(toPollFailure(error, undefined));
      return undefined;
    }
  }

  /** Begins the next cycle. Returns the last one's report, unless that has nothing new to tell. */
  endCycle(): CycleReport | undefined {
    const report = this.current;
    const isNews =
      report.cycle === 1 ||
      report.market_scan ||
      report.dispatches.length > 0 ||
      report.error?.message !== this.#lastTold;
    this.#lastTold = report.dispatches.length > 0 ? undefined : report.error?.message;
    this.current = this.#emptyReport(report.cycle + 1);
    return isNews ? report : undefined;
  }

  #fail({ code, message, retryAt }: PollFailure): void {
    const { clock, store } = this.#context;
    this.current.ok = false;
    this.current.error = { code, message: store.redactor.redact(message) };
    if (retryAt)
      this.current.retry_after_seconds = Math.max(0, Math.ceil((retryAt - clock.now()) / 1000));
  }

  #emptyReport(cycle: number): CycleReport {
    const at = isoTime(this.#context.clock.now());
    const loop_guard = { parked: [], attempt_limit: ATTEMPT_LIMIT };
    return { ok: true, at, cycle, dispatches: [], notices: [], loop_guard };
  }
}
