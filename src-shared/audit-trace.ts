import type { JsonObject } from './json.ts';

// A trace is JSON Lines for other programs to read, hence the snake case.

export const TRACE_SCHEMA_VERSION = '0.1';

export const TRACE_EVENT_TYPES = [
  'run.started',
  'model.message',
  'tool.call',
  'tool.result',
  'policy.decision',
  'run.finished',
] as const;

export type TraceEventType = (typeof TRACE_EVENT_TYPES)[number];

/** One line of a trace. Another runtime's may lack the optional fields, or use further types. */
export interface TraceEvent {
  schema_version?: string;
  run_id?: string;
  /** Rises through the trace, possibly with gaps. */
  sequence: number;
  timestamp?: string;
  runtime: string;
  event_type: string;
  payload: JsonObject;
}

export interface TraceSummary {
  run_id: string | null;
  runtime: string | null;
  /** As `run.finished` says, or `incomplete` without one. */
  status: string;
  event_count: number;
  model_messages: number;
  tool_calls: number;
  tool_errors: number;
  tool_counts: Record<string, number>;
  policy_decisions: number;
  /** Null when the events have no times. */
  duration_ms: number | null;
}

/** A pattern worth a look. It says nothing about progress: honest polling is flagged too. */
export interface Finding {
  policy: string;
  tool: string;
  count: number;
  first_sequence: number;
  last_sequence: number;
  reason: string;
}

export interface TraceReport {
  /** True if the trace holds findings of its own. */
  flagged?: true;
  summary: TraceSummary;
  findings: Finding[];
  warnings: string[];
}

/** True for a `tool.result` that reports a failure, in any of the ways that runtimes spell it. */
export function isFailedResult({ status, is_error, error }: JsonObject): boolean {
  if (typeof status === 'string') return !/^(ok|success|succeeded|completed)$/i.test(status);
  return is_error === true || Boolean(error);
}

export function toolNameOf({ name, tool, tool_name }: JsonObject): string | undefined {
  return [name, tool, tool_name].find((each) => typeof each === 'string');
}

export function argumentsOf(payload: JsonObject): unknown {
  return payload.arguments ?? payload.args ?? payload.input ?? {};
}

/** True for a `model.message` that the run's operator, or the person who set its goal, wrote. */
export function isFromAPerson({ role }: JsonObject): boolean {
  return role === 'operator' || role === 'human';
}

const ACTIONS = new Map([
  ...['allow', 'transform', 'block', 'retry', 'ask', 'wait'].map((word) => [word, word] as const),
  ['deny', 'block'],
]);

/** What a `policy.decision` did, in the journal's words. Any that we do not know is a flag. */
export function actionOf({ action, decision }: JsonObject): string {
  return ACTIONS.get(String(action ?? decision).toLowerCase()) ?? 'flag';
}
