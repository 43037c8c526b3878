export { BackgroundThread, inBackground } from './background/background.ts';
export { livePolicies } from './policies/live.ts';
export { judgeRow } from './record/judge-row.ts';
export { UNKNOWN_RECIPE } from './record/ledger.ts';
export { Timeline } from './timeline.ts';
