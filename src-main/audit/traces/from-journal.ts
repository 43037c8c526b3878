import {
  TRACE_SCHEMA_VERSION,
  type TraceEvent,
  type TraceEventType,
} from '../../../src-shared/audit-trace.ts';
import type { JournalEvent } from '../../../src-shared/events/index.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import type { Journal } from '../../runtime/journal.ts';

const RUNTIME = 'toll-harness-desktop';
const BATCH = 200;

function translated(event: JournalEvent): [TraceEventType, JsonObject] | undefined {
  switch (event.kind) {
    case 'run.started': {
      const { goal, purpose, model, requested_mode } = event.payload;
      const { want, round, parent_run, marks } = event;
      const metadata = { purpose, model, requested_mode, want, round, parent_run, marks };
      return ['run.started', { prompt: goal, metadata }];
    }
    case 'model.response': {
      const { text, model, usage, cost, duration_ms, stop_reason, tool_calls = [] } = event.payload;
      const tools = tool_calls.length > 0 ? tool_calls.map(({ name }) => name) : undefined;
      return [
        'model.message',
        { message: text, tools, model, usage, cost, duration_ms, stop_reason },
      ];
    }
    // The format has one type for messages, and other readers take no further type.
    case 'operator.message':
      return ['model.message', { role: 'operator', message: event.payload.message }];
    case 'human.message':
      return ['model.message', { role: 'human', message: event.payload.message }];
    case 'tool.called':
      return ['tool.call', event.payload];
    case 'tool.result': {
      const { name, call_id, output, is_error, duration_ms } = event.payload;
      const status = is_error ? 'error' : 'ok';
      return ['tool.result', { status, name, call_id, result: output, duration_ms }];
    }
    case 'policy.decision':
      return ['policy.decision', event.payload];
    case 'control.decision': {
      const { control, ...decision } = event.payload;
      return ['policy.decision', { policy: control, ...decision }];
    }
    case 'run.finished': {
      const { status, result, observed_mode } = event.payload;
      const ending =
        status === 'completed'
          ? { status: 'succeeded', output: result }
          : { status: 'failed', error: result };
      return ['run.finished', { ...ending, observed_mode }];
    }
    default:
      return undefined;
  }
}

export function* eventsOfRun(journal: Pick<Journal, 'read'>, run: string): Generator<JournalEvent> {
  for (let after = 0; ;) {
    const events = journal.read({ run, after, limit: BATCH });
    yield* events;
    if (events.length < BATCH) return;
    after = events.at(-1)?.run_seq ?? Infinity;
  }
}

/** One run of the journal as the lines of a trace. The journal is redacted, so the trace is too. */
export function* traceLines(journal: Pick<Journal, 'read'>, run: string): Generator<string> {
  let sequence = 0;
  for (const event of eventsOfRun(journal, run)) {
    const [type, payload] = translated(event) ?? [];
    if (!type || !payload) continue;
    yield JSON.stringify({
      schema_version: TRACE_SCHEMA_VERSION,
      run_id: run,
      sequence: sequence++,
      timestamp: event.time,
      runtime: RUNTIME,
      event_type: type,
      payload,
    } satisfies TraceEvent);
  }
}
