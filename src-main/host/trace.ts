// Trace files, for the commands. They need no agent, so none of its machinery is loaded.
export { defaultPolicies } from '../audit/policies/built-in.ts';
export { demoAdapter } from '../audit/traces/demo-adapter.ts';
export { eventsOfRun, traceLines } from '../audit/traces/from-journal.ts';
export { inspectTrace } from '../audit/traces/inspect.ts';
export { readTrace } from '../audit/traces/read.ts';
export { recordRun } from '../audit/traces/recorder.ts';
