import { z } from 'zod';
import {
  MOST_REHEARSAL_WANTS,
  type Rehearsal,
  type RehearsalEstimate,
} from '../audit-evaluation.ts';
import type { Problem } from '../failure.ts';
import { EXERCISE_NAMES } from '../practice.ts';
import type { Progress } from './bridge.ts';
import { agentId, command, jobId } from './command.ts';

export interface PastRehearsal {
  /** ISO time. */
  startedAt: string;
  rehearsal: Rehearsal;
}

export interface RehearsalStatus {
  running: { agentIds: string[]; progress: Progress } | null;
  /** Why the last one could not go on. */
  problem: Problem | null;
  /** Newest first, with as much as was worked of one that is running or was cancelled. */
  past: PastRehearsal[];
}

const rehearsal = {
  agentIds: z.array(agentId).min(1, 'Choose at least one agent.').max(50),
  wants: z.union([
    z.int().min(1).max(MOST_REHEARSAL_WANTS),
    z.array(z.enum(EXERCISE_NAMES)).min(1).max(EXERCISE_NAMES.length),
  ]),
};

export const rehearsalCommands = {
  'rehearsal.estimate': command(rehearsal).returns<RehearsalEstimate>(),
  'rehearsal.start': command(rehearsal).returns(),
  'rehearsal.status': command({}).returns<RehearsalStatus>(),
  'rehearsal.cancel': command({}).returns(),
  /** Starts one and waits for its result. */
  'rehearsal.run': command({ ...rehearsal, jobId }).returns<Rehearsal>(),
};
