import {
  isFailedResult,
  isFromAPerson,
  toolNameOf,
  type TraceEvent,
  type TraceSummary,
} from '../../../src-shared/audit-trace.ts';
import { UNNAMED_TOOL } from '../policies/policy.ts';
import { timeOf } from './read.ts';

/** Sums up a trace as its events go by. */
export class TraceTally {
  readonly #toolCounts = new Map<string, number>();
  readonly #typeCounts = new Map<string, number>();
  #runId: string | undefined;
  #runtime: string | undefined;
  #status = 'incomplete';
  #events = 0;
  #toolErrors = 0;
  #earliest = Infinity;
  #latest = -Infinity;

  add(event: TraceEvent): void {
    const { event_type: type, payload } = event;
    this.#events++;
    this.#runId ??= event.run_id;
    this.#runtime ??= event.runtime;
    if (type !== 'model.message' || !isFromAPerson(payload)) countIn(this.#typeCounts, type);
    if (type === 'tool.call') countIn(this.#toolCounts, toolNameOf(payload) ?? UNNAMED_TOOL);
    if (type === 'tool.result' && isFailedResult(payload)) this.#toolErrors++;
    if (type === 'run.finished')
      this.#status = typeof payload.status === 'string' ? payload.status : 'finished';
    const time = timeOf(event);
    if (time < this.#earliest) this.#earliest = time;
    if (time > this.#latest) this.#latest = time;
  }

  summary(): TraceSummary {
    return {
      run_id: this.#runId ?? null,
      runtime: this.#runtime ?? null,
      status: this.#status,
      event_count: this.#events,
      model_messages: this.#typeCounts.get('model.message') ?? 0,
      tool_calls: this.#typeCounts.get('tool.call') ?? 0,
      tool_errors: this.#toolErrors,
      tool_counts: Object.fromEntries([...this.#toolCounts].sort(([a], [b]) => (a < b ? -1 : 1))),
      policy_decisions: this.#typeCounts.get('policy.decision') ?? 0,
      duration_ms: this.#latest >= this.#earliest ? this.#latest - this.#earliest : null,
    };
  }
}

function countIn(counts: Map<string, number>, key: string): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}
