export * from './agent-service.ts';
export { describePythonWatcher } from './python-watcher.ts';
export type { AgentService, ServiceStatus } from './service.ts';
export { windowsLines } from './unit-text.ts';
export { keepRunning } from './keeper.ts';
export type { ServiceSpec } from './unit-text.ts';
