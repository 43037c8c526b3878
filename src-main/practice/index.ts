export { PracticeClient } from './client.ts';
export { checkCount, exerciseWant } from './exercises/catalog.ts';
export { AlreadyServing } from './folder.ts';
export type { SeenRequest } from './http/dispatch.ts';
export type { Fault } from './http/faults.ts';
export { plainWants } from './market/wants.ts';
export { startPracticeBench, type PracticeBench, type PracticeBenchOptions } from './server.ts';
export { openPracticeBench, type SharedPracticeBench } from './shared-bench.ts';
export type { Effect } from './state/model.ts';
