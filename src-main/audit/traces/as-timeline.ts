import {
  actionOf,
  argumentsOf,
  isFromAPerson,
  isFailedResult,
  toolNameOf,
  type TraceEvent,
} from '../../../src-shared/audit-trace.ts';
import type { JournalEvent } from '../../../src-shared/events/index.ts';
import { InputError } from '../../../src-shared/failure.ts';
import { clip } from '../../../src-shared/format.ts';
import { isObject, type JsonObject, list } from '../../../src-shared/json.ts';
import { sentenceFor } from '../../../src-shared/sentences/event.ts';
import { type EventDetail, isProblem, type TimelineQuery } from '../../../src-shared/timeline.ts';
import { defaultPolicies } from '../policies/built-in.ts';
import { UNNAMED_TOOL, watchAll } from '../policies/policy.ts';
import { readTrace, timeOf } from './read.ts';

export const TRACE_RUN = 'trace';

const LISTED_CHARACTERS = 600;
const MOST_TURN_EVENTS = 100;

export interface OpenedTrace {
  path: string;
  /** Adds a mark for each finding, for a trace that has flagged nothing itself. */
  flag: boolean;
}

interface PageRequest {
  trace: OpenedTrace;
  query: TimelineQuery;
  limit: number;
}

const words = (value: unknown): string =>
  typeof value === 'string' ? value : value == null ? '' : JSON.stringify(value);

const figure = (value: unknown): number | undefined =>
  typeof value === 'number' ? value : undefined;

/** The journal's kind and payload for a trace event. Only fields of the right type come through. */
function translated(
  { event_type: type, payload }: TraceEvent,
  callId: string,
): [kind: string, payload: JsonObject] {
  const call = { call_id: words(payload.call_id) || callId, name: toolNameOf(payload) };
  const duration_ms = figure(payload.duration_ms);
  switch (type) {
    case 'run.started':
      return [type, { goal: words(payload.prompt) }];
    case 'model.message': {
      const text = words(payload.message);
      if (isFromAPerson(payload)) return [`${words(payload.role)}.message`, { message: text }];
      const tool_calls = list(payload.tools).map((name) => ({
        id: '',
        name: words(name),
        arguments: {},
      }));
      return ['model.response', { text, tool_calls, model: words(payload.model), duration_ms }];
    }
    case 'tool.call': {
      const given = argumentsOf(payload);
      return ['tool.called', { ...call, arguments: isObject(given) ? given : { value: given } }];
    }
    case 'tool.result': {
      const result = payload.result ?? payload.output;
      const output = { error: payload.error, ...(isObject(result) ? result : { result }) };
      return [type, { ...call, output, is_error: isFailedResult(payload), duration_ms }];
    }
    case 'policy.decision': {
      const [policy, action] = [words(payload.policy), actionOf(payload)];
      if (action === 'flag')
        return [type, { policy, action, reason: words(payload.reason ?? payload.action) }];
      const tool = toolNameOf(payload);
      return [
        'control.decision',
        { control: policy, action, boundary: 'tool', tool, reason: words(payload.reason) },
      ];
    }
    case 'run.finished': {
      const { output, error } = payload;
      const failed = isFailedResult(payload);
      const said = failed ? error : output;
      const result = isObject(said) ? said : { [failed ? 'reason' : 'summary']: words(said) };
      return [type, { status: failed ? 'failed' : 'completed', result }];
    }
    default:
      return [`trace ${type}`, payload];
  }
}

/** A trace in the timeline's shape. It has no hashes, and `trace` holds each line as it was. */
async function* timelineEvents({ path, flag }: OpenedTrace): AsyncGenerator<JournalEvent> {
  const see = watchAll(flag ? defaultPolicies() : []);
  let seq = 0;
  let lastCall = { id: '', name: UNNAMED_TOOL };
  const calls = new Map<unknown, unknown>();
  for await (const trace of readTrace(path)) {
    if (trace.event_type === 'tool.call')
      lastCall = {
        id: words(trace.payload.call_id) || `call-${trace.sequence}`,
        name: toolNameOf(trace.payload) ?? UNNAMED_TOOL,
      };
    const [kind, payload] = translated(trace, lastCall.id);
    if (kind.startsWith('tool.')) payload.name ??= lastCall.name;
    const time = new Date(timeOf(trace)).toJSON() ?? '';
    const header = {
      run: TRACE_RUN,
      parent_run: null,
      want: null,
      round: null,
      marks: [],
      time,
      hash: '',
    };
    const event = (fields: JsonObject): JournalEvent =>
      ({ ...header, seq: ++seq, ...fields }) as unknown as JournalEvent;
    if (kind === 'tool.called') calls.set(payload.call_id, payload.arguments);
    const callArguments = kind === 'tool.result' ? calls.get(payload.call_id) : undefined;
    if (callArguments) calls.delete(payload.call_id);
    yield event({ kind, payload, trace, callArguments });
    for (const { finding, isNew } of see(trace))
      if (isNew) yield event({ kind: 'policy.decision', payload: { ...finding, action: 'flag' } });
  }
}

function matches(
  event: JournalEvent,
  { text, kinds, problems, after = 0 }: TimelineQuery,
): boolean {
  if (event.seq <= after || (problems && !isProblem(event))) return false;
  if (kinds?.length && !kinds.includes(event.kind)) return false;
  if (!text) return true;
  const haystack = (sentenceFor(event) + JSON.stringify(event.payload)).toLowerCase();
  return text
    .toLowerCase()
    .split(/[\s*]+/)
    .every((word) => haystack.includes(word));
}

/** Up to `limit` events, newest first. The file is streamed, and only they are kept. */
export async function tracePage({ trace, query, limit }: PageRequest): Promise<JournalEvent[]> {
  const clipped = (key: string, value: unknown): unknown =>
    key === 'trace'
      ? undefined
      : typeof value === 'string'
        ? clip(value, LISTED_CHARACTERS)
        : value;
  const found: JournalEvent[] = [];
  for await (const event of timelineEvents(trace)) {
    if (event.seq >= (query.before ?? Infinity)) break;
    if (matches(event, query) && found.push(event) > limit) found.shift();
  }
  return JSON.parse(JSON.stringify(found.reverse(), clipped)) as JournalEvent[];
}

/** One event, with the model message before it and the calls that followed from that. */
export async function traceDetail({
  trace,
  seq,
}: {
  trace: OpenedTrace;
  seq: number;
}): Promise<Omit<EventDetail, 'run'>> {
  let turn: JournalEvent[] = [];
  let event: JournalEvent | undefined;
  for await (const each of timelineEvents(trace)) {
    const opensTurn = each.kind === 'model.response' || turn.length >= MOST_TURN_EVENTS;
    if (opensTurn && event) break;
    if (opensTurn) turn = [];
    turn.push(each);
    if (each.seq === seq) event = each;
  }
  if (!event)
    throw new InputError(
      'unknown_event',
      'The trace has changed since it was opened. Open it again.',
    );
  return {
    event,
    context: null,
    turn: event.kind.startsWith('run.') ? [] : turn,
    checkpoint: null,
  };
}
