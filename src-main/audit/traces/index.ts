export type {
  Finding,
  TraceEvent,
  TraceEventType,
  TraceReport,
  TraceSummary,
} from '../../../src-shared/audit-trace.ts';
export { callCycles, defaultPolicies, errorStreaks, repeatedCalls } from '../policies/built-in.ts';
export { livePolicies } from '../policies/live.ts';
export type { Policy, WatchedEvent, Watcher } from '../policies/policy.ts';
export { inspectTrace } from './inspect.ts';
export { readTrace } from './read.ts';
export {
  type Emit,
  type RecordedRun,
  type RecordOptions,
  recordRun,
  type RuntimeAdapter,
} from './recorder.ts';
export { strandsAdapter, type StrandsAgent } from './strands.ts';
export { demoAdapter } from './demo-adapter.ts';
export { eventsOfRun, traceLines } from './from-journal.ts';
