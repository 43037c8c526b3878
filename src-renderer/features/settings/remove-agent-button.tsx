import type { ReactNode } from 'react';
import type { AgentEntry } from '../../../src-shared/agent.ts';

export function RemoveAgentButton(_props: { agent: AgentEntry }): ReactNode {
  return null;
}
