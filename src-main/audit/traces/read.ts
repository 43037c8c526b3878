import type { TraceEvent } from '../../../src-shared/audit-trace.ts';
import { InputError } from '../../../src-shared/failure.ts';
import { isObject, type JsonObject } from '../../../src-shared/json.ts';
import { readJsonLines, type Warn } from '../files/json-lines.ts';
import { damaged, fileInput, type Input } from '../files/lines.ts';

function textOf(value: unknown): string | undefined {
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}

/** Some runtimes count seconds or milliseconds since 1970 instead of writing a date. */
function timestampOf(value: unknown): string | undefined {
  if (typeof value !== 'number') return textOf(value);
  return new Date(value < 1e11 ? value * 1000 : value).toJSON() ?? undefined;
}

/** Epoch milliseconds, or NaN. A time with no zone is UTC, wherever the trace is read. */
export function timeOf({ timestamp = '' }: TraceEvent): number {
  const time = timestamp.trim().replace(' ', 'T');
  if (!/^\d{4}-\d\d-\d\dT/.test(time)) return NaN;
  return Date.parse(/(z|[+-]\d\d:?\d\d)$/i.test(time) ? time : `${time}Z`);
}

/** The event, or what is wrong with the line. */
function eventOf(line: JsonObject): TraceEvent | string {
  const { event_type, runtime } = line;
  const payload = line.payload ?? {};
  const sequence = /^\d+$/.test(textOf(line.sequence) ?? '') ? Number(line.sequence) : NaN;
  if (typeof event_type !== 'string' || !event_type) return 'it has no "event_type"';
  if (typeof runtime !== 'string') return 'it has no "runtime"';
  if (!Number.isSafeInteger(sequence)) return 'its "sequence" is not a whole number of 0 or more';
  if (!isObject(payload)) return 'its "payload" is not an object';
  return {
    schema_version: textOf(line.schema_version),
    run_id: textOf(line.run_id),
    sequence,
    timestamp: timestampOf(line.timestamp),
    runtime,
    event_type,
    payload,
  };
}

/** Streams a trace of any runtime, from a path or from bytes. Damage throws, naming its line. */
export async function* readTrace(
  source: string | Input,
  warn: Warn = () => undefined,
): AsyncGenerator<TraceEvent> {
  const input = typeof source === 'string' ? fileInput(source) : source;
  let runId: string | undefined;
  let last = -1;
  for await (const { number, value } of readJsonLines(input, warn)) {
    const event = eventOf(value);
    if (typeof event === 'string')
      throw damaged(input, number, `${event}, so it is not a trace event.`);
    runId ??= event.run_id;
    if (event.run_id !== undefined && event.run_id !== runId)
      throw damaged(
        input,
        number,
        `run ${event.run_id} follows run ${runId}. A trace holds one run; split the file.`,
      );
    if (event.sequence <= last)
      throw damaged(input, number, `sequence ${event.sequence} follows ${last}. It must rise.`);
    last = event.sequence;
    yield event;
  }
  if (last < 0) throw new InputError('empty_trace', `${input.name} holds no whole trace event.`);
}
