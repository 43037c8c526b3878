import type { alertCommands } from '../../../src-shared/ipc/alerts.ts';
import { alertSettings, changeAlerts, heartbeatHost } from '../../alerts/index.ts';
import type { Handlers } from '../handler.ts';

const load = (): Promise<typeof import('../operations/alerts.ts')> =>
  import('../operations/alerts.ts');

export const alertHandlers: Handlers<typeof alertCommands> = {
  'alerts.get': (_args, { harness }) => alertSettings(harness.machine),

  async 'alerts.add'({ service, address }, { harness, api }) {
    await (await load()).addChannel(harness.machine, service, address);
    api.changed('app');
  },

  async 'alerts.test'({ id }, { harness, api }) {
    await (await load()).testChannel(harness.machine, id);
    api.changed('app');
  },

  async 'alerts.remove'({ id }, { harness, api }) {
    await (await load()).removeChannel(harness.machine, id);
    api.changed('app');
  },

  'alerts.set'(options, { harness, api }) {
    changeAlerts(harness.machine, options);
    api.changed('app');
  },

  'heartbeat.get': async ({ agentId }, { harness }) =>
    heartbeatHost(await harness.agent(agentId)) ?? null,

  'heartbeat.set': async ({ agentId, address }, { harness }) =>
    (await load()).setHeartbeat(await harness.agent(agentId), address),
};
