import type { ReactNode } from 'react';

export function ExportTraceButton(_props: { agentId: string; runId: string }): ReactNode {
  return null;
}
