import type { ReactNode } from 'react';

export function ChainBadge(_props: { agentId: string }): ReactNode {
  return null;
}
