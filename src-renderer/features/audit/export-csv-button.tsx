import type { ReactNode } from 'react';
import type { CsvTable } from '../../../src-shared/audit.ts';
import { call } from '../../lib/ipc.ts';
import { SaveButton } from './save-button.tsx';

export function ExportCsvButton({
  agentId,
  table,
}: {
  agentId: string;
  table: CsvTable;
}): ReactNode {
  return (
    <SaveButton
      label={`Export ${table} as CSV`}
      save={() => call('audit.exportCsv', { agentId, table })}
    >
      CSV
    </SaveButton>
  );
}
