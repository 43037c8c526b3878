import type { ReactNode } from 'react';
import type { AgentSummary } from '../../../src-shared/agent.ts';
import type { AgentRoute } from '../../../src-shared/ipc/route.ts';

export function TimelineTab(_props: { agent: AgentSummary; route: AgentRoute }): ReactNode {
  return null;
}
