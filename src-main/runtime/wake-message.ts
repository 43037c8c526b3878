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

function asciiJson(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\u007f-\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function forModel(event: JournalEvent): unknown {
  const { time, kind, run_seq, source } = event;
  const { duration_ms, kept_whole, pictures, ...payload } = event.payload as JsonObject;
  return sortKeys({ created_at: time, kind, payload, sequence: run_seq, source });
}

interface WakeContents {
  identity: JsonObject | null;
  checkpoint: JsonObject;
  goal: string;
  input: JsonObject | undefined;
  events: JournalEvent[];
  knowledge: JsonObject;
}

/** The first message of a wake. Only `input` keeps its own key order, which its author chose. */
export function wakeMessage(contents: WakeContents): string {
  return asciiJson({
    agent_identity: sortKeys(contents.identity),
    checkpoint: sortKeys(contents.checkpoint),
    goal: contents.goal,
    input: contents.input,
    new_events: contents.events.map(forModel),
    persistent_knowledge: sortKeys(contents.knowledge),
  });
}

export function newInputMessage(events: JournalEvent[]): string {
  return asciiJson({ new_input_events: events.map(forModel) });
}
