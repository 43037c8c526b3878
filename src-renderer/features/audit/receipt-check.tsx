import type { ReactNode } from 'react';

export function ReceiptCheck(_props: { agentId: string; want: string; round: number | null }): ReactNode {
  return null;
}
