import { createHmac, randomBytes, randomUUID } from 'node:crypto';
import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import {
  argumentsOf,
  TRACE_EVENT_TYPES,
  TRACE_SCHEMA_VERSION,
  type TraceEvent,
  type TraceEventType,
  type TraceSummary,
} from '../../../src-shared/audit-trace.ts';
import { InputError, messageOf } from '../../../src-shared/failure.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import { type Clock, isoTime, systemClock } from '../../system/clock.ts';
import { createRedactor } from '../../runtime/redactor.ts';
import { unwritable } from '../files/write-lines.ts';
import { defaultPolicies } from '../policies/built-in.ts';
import { canonicalJson, type Policy, watchAll } from '../policies/policy.ts';
import { TraceTally } from './summary.ts';

/** The recorder writes the two `run.*` events itself. */
export type EmittedType = Exclude<TraceEventType, `run.${string}`>;
export type Emit = (eventType: EmittedType, payload: JsonObject) => void;

/** Any agent runtime, made recordable. */
export interface RuntimeAdapter<Output = unknown> {
  name: string;
  run(prompt: string, emit: Emit): { output: Output } | Promise<{ output: Output }>;
}

export interface RecordOptions {
  /** The trace file. One that is there is replaced. */
  path: string;
  policies?: readonly Policy[];
  /** Values to mask wherever they appear, by name. What looks like a credential always is. */
  secrets?: Record<string, string>;
  metadata?: JsonObject;
  clock?: Pick<Clock, 'now'>;
}

export interface RecordedRun<Output> {
  output: Output;
  summary: TraceSummary;
}

function openTrace(path: string): number {
  try {
    mkdirSync(dirname(path), { recursive: true });
    return openSync(path, 'w', 0o600);
  } catch (error) {
    throw unwritable(path, error);
  }
}

/** As JSON has it, so that dates and class instances are redacted as they will be written. */
function plain(payload: JsonObject): JsonObject {
  const spelled = (_key: string, value: unknown): unknown =>
    typeof value === 'bigint' || value instanceof Error ? String(value) : value;
  return JSON.parse(JSON.stringify(payload, spelled)) as JsonObject;
}

/** Redacts payloads. Calls that differ only in a secret stay apart, by a digest with a lost key. */
function redacting(
  secrets: Record<string, string>,
): (type: string, payload: JsonObject) => JsonObject {
  const redactor = createRedactor();
  const key = randomBytes(32);
  for (const [name, value] of Object.entries(secrets)) redactor.learn(name, value);
  return (type, payload) => {
    const redacted = redactor.redact(payload);
    if (type !== 'tool.call' || redacted === payload) return redacted;
    const digest = createHmac('sha256', key).update(canonicalJson(argumentsOf(payload)));
    return { ...redacted, arguments_digest: digest.digest('hex') };
  };
}

/**
 * Runs an adapter and writes each event as it happens, redacted, so that a crash leaves a readable
 * trace. If the adapter throws, the trace ends in a failed `run.finished` and the error is rethrown.
 */
export async function recordRun<Output>(
  adapter: RuntimeAdapter<Output>,
  prompt: string,
  {
    path,
    policies = defaultPolicies(),
    secrets = {},
    metadata,
    clock = systemClock,
  }: RecordOptions,
): Promise<RecordedRun<Output>> {
  const redact = redacting(secrets);
  const see = watchAll(policies);
  const tally = new TraceTally();
  const runId = randomUUID();
  const file = openTrace(path);
  let sequence = 0;
  let finished = false;

  function write(type: TraceEventType, given: JsonObject): TraceEvent {
    const payload = plain(given);
    const event: TraceEvent = {
      schema_version: TRACE_SCHEMA_VERSION,
      run_id: runId,
      sequence: sequence++,
      timestamp: isoTime(clock.now()),
      runtime: adapter.name,
      event_type: type,
      payload,
    };
    const written = { ...event, payload: redact(type, payload) };
    writeFileSync(file, `${JSON.stringify(written)}\n`);
    tally.add(written);
    return event;
  }

  const emit: Emit = (type, payload) => {
    if (finished) return;
    if (!TRACE_EVENT_TYPES.includes(type) || type.startsWith('run.')) {
      const message = `An adapter emits model.message, tool.call, tool.result or policy.decision, not ${type}.`;
      throw new InputError('bad_event_type', message);
    }
    for (const { finding, isNew } of see(write(type, payload))) {
      if (isNew) write('policy.decision', { ...finding, action: 'flag' });
    }
  };

  try {
    write('run.started', { prompt, metadata });
    const { output } = await adapter.run(prompt, emit);
    write('run.finished', { status: 'succeeded', output });
    return { output, summary: tally.summary() };
  } catch (error) {
    write('run.finished', { status: 'failed', error: messageOf(error) });
    throw error;
  } finally {
    finished = true;
    closeSync(file);
  }
}
