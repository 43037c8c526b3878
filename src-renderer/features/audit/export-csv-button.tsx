import type { ReactNode } from 'react';

export function ExportCsvButton(_props: { agentId: string; table: 'deals' | 'spend' }): ReactNode {
  return null;
}
