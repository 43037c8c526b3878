import { isObject } from '../../src-shared/json.ts';
import { sha256 } from '../runtime/event-hash.ts';

/** These change with time or with the agent's own polling, so a change in them is not new work. */
const VOLATILE_KEYS = new Set([
  'updated_at',
  'fetched_at',
  'server_time',
  'now',
  'age_seconds',
  'elapsed_seconds',
  'remaining_seconds',
  'retry_after_seconds',
  'latest_work_pulse',
  'pulse_due',
  'pulse_overdue',
  'unread_from_person',
  'agent_elapsed_seconds',
  'person_elapsed_seconds',
  'agent_clock_running_since',
  'last_polled_at',
  'last_seen_at',
]);

function steady(_key: string, value: unknown): unknown {
  if (!isObject(value)) return value;
  const keys = Object.keys(value).filter((key) => !VOLATILE_KEYS.has(key));
  return Object.fromEntries(keys.sort().map((key) => [key, value[key]]));
}

/** A hash of a JSON value that ignores key order and, at any depth, the volatile keys. */
export function fingerprint(value: unknown): string {
  return sha256(JSON.stringify(value ?? null, steady));
}
