import { basename } from 'node:path';
import type { TraceReport } from '../../src-shared/audit-trace.ts';
import type { RunStatus } from '../../src-shared/run.ts';
import type {
  EventDetail,
  RunLabel,
  TimelinePage,
  TimelineQuery,
} from '../../src-shared/timeline.ts';
import { type OpenedTrace, TRACE_RUN } from './traces/as-timeline.ts';
import type { JobOptions } from './audit.ts';
import { BackgroundThread, inBackground, inProcess } from './background/background.ts';

const PAGE_EVENTS = 100;

/** A trace file behind the same two questions as a journal's timeline. */
export class TraceViewer {
  readonly name: string;
  readonly report: TraceReport;
  readonly #trace: OpenedTrace;
  readonly #run: RunLabel;
  readonly #thread = new BackgroundThread(inProcess);

  static async open(path: string, job?: JobOptions): Promise<TraceViewer> {
    return new TraceViewer(path, await inBackground('audit', 'inspectFile', { path }, job));
  }

  private constructor(path: string, report: TraceReport) {
    const status: RunStatus = report.summary.status === 'failed' ? 'failed' : 'completed';
    this.name = basename(path);
    this.report = report;
    this.#trace = { path, flag: !report.flagged };
    this.#run = {
      id: TRACE_RUN,
      title: this.name,
      purpose: 'goal',
      status,
      requestedMode: 'autonomous',
      parentRun: null,
      suspension: null,
    };
  }

  async page(query: TimelineQuery): Promise<TimelinePage> {
    const limit = query.limit ?? PAGE_EVENTS;
    const found = await this.#thread.run('audit', 'tracePage', {
      trace: this.#trace,
      query,
      limit: limit + 1,
    });
    const events = found.slice(0, limit);
    const nextBefore = found.length > limit ? (events.at(-1)?.seq ?? null) : null;
    return { events, runs: { [TRACE_RUN]: this.#run }, wants: {}, nextBefore };
  }

  async detail(seq: number): Promise<EventDetail> {
    return {
      ...(await this.#thread.run('audit', 'traceDetail', { trace: this.#trace, seq })),
      run: this.#run,
    };
  }

  close(): Promise<void> {
    return this.#thread.stop();
  }
}
