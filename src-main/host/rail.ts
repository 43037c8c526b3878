import { join } from 'node:path';
import { createRail } from '../rails/index.ts';
import type { Rail } from '../runtime/rail.ts';
import type { AgentCore } from './agent-core.ts';

/** The rail that an agent's settings name. */
export function createAgentRail(core: AgentCore): Promise<Rail> {
  return createRail({
    settings: core.config().model,
    env: core.machine.env,
    clock: core.clock,
    directory: core.directory,
    workDirectory: join(core.dataDirectory, 'cli-rail'),
    secret: (name) => core.secrets.get(name),
  });
}
