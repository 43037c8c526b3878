export {
  agentService,
  type AgentService,
  canRunServices,
  describePythonWatcher,
  pythonWatcherOf,
  refuseSecondRunner,
  serviceSpec,
  type ServiceStatus,
  stopPythonService,
  windowsLines,
} from './agent-service.ts';
