import type { EventKind, JournalEvent } from '../../src-shared/events/index.ts';
import { isObject, type JsonObject } from '../../src-shared/json.ts';

export const WAKE_KINDS = [
  'human.message',
  'operator.message',
  'tool.result',
  'model.error',
  'run.resumed',
] as const satisfies EventKind[];

function sortKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sortKeys);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.keys(value)
      .sort()
      .map((key) => [key, sortKeys(value[key])]),
  );
}

function forModel(event: JournalEvent): unknown {
  const { time, kind, run_seq, source } = event;
  const { duration_ms, kept_whole, pictures, model, ...payload } = event.payload as JsonObject;
  return sortKeys({ created_at: time, kind, payload, sequence: run_seq, source });
}

interface WakeContents {
  identity: JsonObject | null;
  checkpoint: JsonObject;
  goal: string;
  input: JsonObject | undefined;
  events: JournalEvent[];
  knowledge: JsonObject;
  now: string;
}

/** The first message of a wake. Only `input` keeps its own key order, which its author chose. */
export function wakeMessage(contents: WakeContents): string {
  return JSON.stringify({
    agent_identity: sortKeys(contents.identity),
    checkpoint: sortKeys(contents.checkpoint),
    goal: contents.goal,
    input: contents.input,
    new_events: contents.events.map(forModel),
    persistent_knowledge: sortKeys(contents.knowledge),
    // Last, so that all before it can be a prefix that the vendor has cached.
    now: contents.now,
  });
}

export function newInputMessage(events: JournalEvent[]): string {
  return JSON.stringify({ new_input_events: events.map(forModel) });
}
