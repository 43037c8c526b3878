import { z } from 'zod';
import type { Mode } from '../run.ts';
import { timelineQuery } from '../timeline-query.ts';
import type { EventDetail, TimelinePage } from '../timeline.ts';
import { agentId, command, identifier } from './command.ts';

export interface OperatorStatus {
  /** The live run that a message would go to. */
  run: { id: string; title: string; mode: Mode; messaged: boolean; hasAsked: boolean } | null;
  /** What became of the message that was asked about. */
  message: 'sent' | 'read' | 'missed' | 'passed-on' | null;
}

export const timelineCommands = {
  'timeline.page': command({ agentId, query: timelineQuery }).returns<TimelinePage>(),
  'timeline.detail': command({
    agentId,
    seq: z.int(),
    brief: z.boolean().optional(),
  }).returns<EventDetail>(),
  'operator.status': command({
    agentId,
    /** Only this run, or only this want's runs, can be written to. */
    run: identifier.optional(),
    want: identifier.optional(),
    /** Chosen over the others while it is live. */
    preferRun: identifier.optional(),
    messageSeq: z.int().optional(),
  }).returns<OperatorStatus>(),
  /** Resolves to the message's place in the journal. */
  'operator.message': command({
    agentId,
    runId: identifier,
    message: z.string().max(100_000),
  }).returns<number>(),
};
