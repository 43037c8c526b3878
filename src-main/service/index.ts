export * from './agent-service.ts';
export { describePythonWatcher } from './python-watcher.ts';
export type { AgentService, ServiceStatus } from './service.ts';
export { windowsLines } from './unit-text.ts';
export { dashboardService, dashboardSpec } from './agent-service.ts';
export type { ServiceSpec } from './unit-text.ts';
