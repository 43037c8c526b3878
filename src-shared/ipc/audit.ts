import { z } from 'zod';
import type { Evaluation } from '../audit-evaluation.ts';
import type { TraceReport } from '../audit-trace.ts';
import type { DealExport, DealReport, Verification } from '../audit.ts';
import { timelineQuery } from '../timeline-query.ts';
import type { EventDetail, TimelinePage } from '../timeline.ts';
import { agentId, command, dealKey, identifier, jobId } from './command.ts';

export interface TraceFile extends TraceReport {
  id: string;
  name: string;
}

const disclosure = z.strictObject({
  words: z.boolean(),
  contacts: z.boolean(),
  files: z.boolean(),
});

// A command that asks for a file returns null when the owner closes the dialog.
export const auditCommands = {
  'audit.verify': command({ agentId, jobId }).returns<Verification>(),
  'audit.verifyFile': command({ jobId }).returns<{
    name: string;
    verification: Verification;
  } | null>(),
  'audit.previewDeal': command({ agentId, ...dealKey, disclosure }).returns<DealReport>(),
  'audit.exportDeal': command({
    agentId,
    ...dealKey,
    disclosure,
    span: z.boolean().optional(),
    jobId,
  }).returns<DealExport | null>(),
  'audit.exportCsv': command({ agentId, table: z.enum(['deals', 'spend']) }).returns<
    string | null
  >(),
  'audit.exportTrace': command({ agentId, runId: identifier }).returns<string | null>(),
  'audit.replaySteps': command({ agentId, runId: identifier }).returns<number[]>(),
  'audit.evaluate': command({
    agentId,
    days: z.int().positive().optional(),
    jobId,
  }).returns<Evaluation>(),

  'trace.open': command({ jobId }).returns<TraceFile | null>(),
  'trace.page': command({ traceId: identifier, query: timelineQuery }).returns<TimelinePage>(),
  'trace.detail': command({ traceId: identifier, seq: z.int() }).returns<EventDetail>(),
};
