import { z } from 'zod';
import {
  MOST_REHEARSAL_WANTS,
  type Rehearsal,
  type RehearsalEstimate,
} from '../audit-evaluation.ts';
import { EXERCISE_NAMES } from '../practice.ts';
import { agentId, command, jobId } from './command.ts';

const rehearsal = {
  agentIds: z.array(agentId).min(1, 'Choose at least one agent.').max(50),
  wants: z.union([
    z.int().min(1).max(MOST_REHEARSAL_WANTS),
    z.array(z.enum(EXERCISE_NAMES)).min(1).max(EXERCISE_NAMES.length),
  ]),
};

export const rehearsalCommands = {
  'rehearsal.estimate': command(rehearsal).returns<RehearsalEstimate>(),
  'rehearsal.run': command({ ...rehearsal, jobId }).returns<Rehearsal>(),
};
