import type { ReactNode } from 'react';
import { call } from '../../lib/ipc.ts';
import { SaveButton } from './save-button.tsx';

export function ExportTraceButton({
  agentId,
  runId,
}: {
  agentId: string;
  runId: string;
}): ReactNode {
  return (
    <SaveButton save={() => call('audit.exportTrace', { agentId, runId })}>Export trace</SaveButton>
  );
}
