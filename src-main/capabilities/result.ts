import { z } from 'zod';
import { type Capability, defineCapability } from '../runtime/capability.ts';

export const resultTools: Capability[] = [
  defineCapability({
    name: 'result.complete',
    description: 'End the run because the goal is met. Say what was done, with any evidence.',
    reach: 'read-only',
    input: z.strictObject({
      summary: z.string(),
      evidence: z.array(z.record(z.string(), z.unknown())).optional(),
    }),
    execute: ({ summary, evidence = [] }) => ({
      output: { accepted: true },
      end: { status: 'completed', result: { summary, evidence } },
    }),
  }),
  defineCapability({
    name: 'result.fail',
    description: 'End the run because the goal cannot be met. Say why, and what is in the way.',
    reach: 'read-only',
    input: z.strictObject({ reason: z.string(), blocker: z.string().optional() }),
    execute: ({ reason, blocker = null }) => ({
      output: { accepted: true },
      end: { status: 'failed', result: { reason, blocker } },
    }),
  }),
];
