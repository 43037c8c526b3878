import {
  argumentsOf,
  type Finding,
  toolNameOf,
  type TraceEvent,
} from '../../../src-shared/audit-trace.ts';
import { isObject, type JsonObject } from '../../../src-shared/json.ts';

export type WatchedEvent = Pick<TraceEvent, 'event_type' | 'sequence' | 'payload'>;

/**
 * Sees one run's events in order. For as long as a pattern goes on it returns the finding as it
 * now stands; findings with the same `first_sequence` are one finding.
 */
export type Watcher = (event: WatchedEvent) => Omit<Finding, 'policy'> | undefined;

export interface Policy {
  name: string;
  /** Called once for each run, so a watcher may keep state. */
  watch(): Watcher;
}

export const UNNAMED_TOOL = '(unnamed)';

function sortedKeys(_key: string, value: unknown): unknown {
  return isObject(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;
}

/** JSON with keys sorted at every depth. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, sortedKeys);
}

/** Equal for two calls of one tool with the same arguments. A digest stands for redacted ones. */
export function callKeyOf(payload: JsonObject): string {
  return canonicalJson([toolNameOf(payload), payload.arguments_digest ?? argumentsOf(payload)]);
}

/** Runs policies over one run. `isNew` is true the first time that a finding is seen. */
export function watchAll(
  policies: readonly Policy[],
): (event: WatchedEvent) => { finding: Finding; isNew: boolean }[] {
  const watching = policies.map((policy) => ({ policy, see: policy.watch(), reported: NaN }));
  return (event) =>
    watching.flatMap((each) => {
      const found = each.see(event);
      if (!found) return [];
      const isNew = found.first_sequence !== each.reported;
      each.reported = found.first_sequence;
      return { finding: { policy: each.policy.name, ...found }, isNew };
    });
}
