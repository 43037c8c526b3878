import { z } from 'zod';
import { type Capability, defineCapability } from '../runtime/capability.ts';

export const humanTools: Capability[] = [
  defineCapability({
    name: 'human.request',
    description:
      'Ask the person who gave you the goal one question, and wait. You wake from your checkpoint when they answer.',
    reach: 'own-files',
    input: z.strictObject({ question: z.string().trim().min(1) }),
    execute({ question }, { run }) {
      run.record('human.requested', { question }, 'intelligence');
      return { output: { status: 'waiting', question }, end: { status: 'waiting' } };
    },
  }),
];
