export * from '../../rehearsal/index.ts';
export * from '../../rehearsal/demo-bench.ts';
