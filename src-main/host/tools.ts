import { DEFAULT_TOOLS } from '../../src-shared/config.ts';
import { fileTools } from '../capabilities/files.ts';
import { humanTools } from '../capabilities/human.ts';
import { resultTools } from '../capabilities/result.ts';
import { stateTools } from '../capabilities/state.ts';
import { wakeTools } from '../capabilities/wake.ts';
import type { Capability } from '../runtime/capability.ts';
import type { EmailProvider } from '../runtime/email-provider.ts';
import type { AgentCore } from './agent-core.ts';

export interface Toolbox {
  tools(): Promise<Capability[]>;
  close(): Promise<void>;
}

export function createToolbox(
  core: AgentCore,
  _mailbox: () => Promise<EmailProvider | undefined>,
): Toolbox {
  const all = [...stateTools, ...resultTools, ...humanTools, ...wakeTools, ...fileTools()];
  return {
    async tools() {
      const allowed = core.config().runtime.tools ?? DEFAULT_TOOLS;
      return all.filter(({ name }) => allowed.includes(name));
    },
    async close() {},
  };
}
