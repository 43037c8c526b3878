import type { ReactNode } from 'react';
import type { ArgsOf } from '../../../src-shared/ipc/index.ts';
import { call } from '../../lib/ipc.ts';
import { SaveButton } from './save-button.tsx';

export function ExportCsvButton(args: ArgsOf<'audit.exportCsv'>): ReactNode {
  return (
    <SaveButton label={`Export ${args.table} as CSV`} save={() => call('audit.exportCsv', args)}>
      CSV
    </SaveButton>
  );
}
