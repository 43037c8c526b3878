import type { ReactNode } from 'react';

export function ExportDealButton(_props: { agentId: string; want: string; round: number | null }): ReactNode {
  return null;
}
