import { join } from 'node:path';
import type { ModelSettings } from '../../src-shared/config.ts';
import { createRail } from '../rails/index.ts';
import type { RailContext } from '../rails/rail-context.ts';
import type { Rail } from '../runtime/rail.ts';
import type { AgentCore } from './agent-core.ts';
import type { Machine } from './machine.ts';

export type RailMachine = Pick<Machine, 'home' | 'env' | 'clock'>;

/** What a rail needs to run. Without an agent it has no secrets, and works in the machine's home. */
export function railContext(
  settings: ModelSettings,
  { home, env, clock }: RailMachine,
  agent?: AgentCore,
): RailContext {
  return {
    settings,
    env,
    clock,
    directory: agent?.directory ?? process.cwd(),
    workDirectory: join(agent?.dataDirectory ?? home, 'cli-rail'),
    secret: async (name) => agent?.secrets.get(name),
  };
}

/** The rail that an agent's settings name. */
export function createAgentRail(core: AgentCore): Promise<Rail> {
  return createRail(railContext(core.config().model, core.machine, core));
}
