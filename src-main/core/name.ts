import { basename } from 'node:path';
import type { AgentCore } from './agent-core.ts';

export function nameOf(core: Pick<AgentCore, 'config' | 'directory'>): string {
  return core.config().agent?.name ?? basename(core.directory);
}
