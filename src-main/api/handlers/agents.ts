import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { agentCommands } from '../../../src-shared/ipc/agents.ts';
import type { Handlers } from '../handler.ts';
import { readGlance } from '../glance.ts';
import { dealsInFlight, setRecordAside } from '../operations/agents.ts';

function nearestExisting(path: string): string {
  return existsSync(path) || dirname(path) === path ? path : nearestExisting(dirname(path));
}

export const agentHandlers: Handlers<typeof agentCommands> = {
  'agents.list': (_args, { api }) => api.entries(),

  async 'agents.glance'(_args, { harness, api }) {
    const opened = (await api.entries()).filter(({ ok }) => ok);
    return Promise.all(
      opened.map(async ({ id }) => readGlance(await harness.agent(id), api.deals)),
    );
  },

  async 'agent.start'({ agentId }, { harness, api }) {
    const agent = await harness.agent(agentId);
    agent.resume();
    agent.start();
    api.changed('agents');
  },

  'agent.bringBack': async ({ agentId }, { harness }) => (await harness.agent(agentId)).bringBack(),

  'agent.pause': async ({ agentId }, { harness }) => (await harness.agent(agentId)).pause(),

  'agent.dealsAtRisk': async ({ agentId }, { harness }) =>
    dealsInFlight(await harness.agent(agentId)),

  async 'agent.setRecordAside'({ agentId }, { harness }) {
    (await setRecordAside(harness, harness.registry.require(agentId).configPath)).start();
  },

  async 'agent.showFolder'({ agentId }, { harness, client }) {
    const entry = (await harness.entries()).find(({ id }) => id === agentId);
    if (entry) client.files.reveal(nearestExisting(entry.configPath));
  },
};
