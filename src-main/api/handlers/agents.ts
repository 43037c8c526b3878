import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { shell } from 'electron';
import type { agentCommands } from '../../../src-shared/ipc/agents.ts';
import { dealsInFlight } from '../deals-in-flight.ts';
import type { Handlers } from '../../desktop/desktop.ts';

function nearestExisting(path: string): string {
  return existsSync(path) || dirname(path) === path ? path : nearestExisting(dirname(path));
}

export const agentHandlers: Handlers<typeof agentCommands> = {
  'agents.list': (_args, desktop) => desktop.entries(),

  async 'agent.start'({ agentId }, desktop) {
    const agent = await desktop.harness.agent(agentId);
    agent.resume();
    agent.start();
    desktop.changed('agents');
  },

  'agent.pause': async ({ agentId }, { harness }) => (await harness.agent(agentId)).pause(),

  'agent.dealsAtRisk': async ({ agentId }, { harness }) =>
    dealsInFlight(await harness.agent(agentId)),

  async 'agent.setRecordAside'({ agentId }, { harness }) {
    (await harness.setDamagedJournalAside(harness.registry.require(agentId).configPath)).start();
  },

  async 'agent.showFolder'({ agentId }, { harness }) {
    const entry = (await harness.entries()).find(({ id }) => id === agentId);
    if (entry) shell.showItemInFolder(nearestExisting(entry.configPath));
  },
};
