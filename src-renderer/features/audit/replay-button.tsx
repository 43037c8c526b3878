import type { ReactNode } from 'react';

export function ReplayButton(_props: { agentId: string; runId: string; seq: number }): ReactNode {
  return null;
}
