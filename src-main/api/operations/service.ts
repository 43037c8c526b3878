import type { Agent } from '../../host/agent.ts';
import {
  type AgentService,
  serviceSpec,
  type ServiceStatus,
  storeProxyLogins,
} from '../../service/index.ts';

export * from '../../service/index.ts';

/** Installs and starts the service, and takes the advice to do so out of the inbox. */
export async function startService(agent: Agent, service: AgentService): Promise<ServiceStatus> {
  await storeProxyLogins(agent);
  const status = await service.install(serviceSpec(agent.machine, agent.configPath));
  agent.store.inbox.clear('update.service');
  return status;
}
