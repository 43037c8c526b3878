import type { ReceiptCheck, RecordSource, RecordView } from '../audit-record.ts';
import { agentId, command, dealKey, identifier, jobId } from './command.ts';

export const recordCommands = {
  'record.sources': command({}).returns<RecordSource[]>(),
  'record.view': command({ source: identifier, jobId }).returns<RecordView>(),
  /** Null when the owner closes the dialog. */
  'record.openFile': command({ jobId }).returns<{ name: string; view: RecordView } | null>(),
  'record.checkReceipt': command({ agentId, ...dealKey }).returns<ReceiptCheck | null>(),
};
