import { z } from 'zod';
import { type Capability, defineCapability } from '../runtime/capability.ts';
import { isoTime } from '../system/clock.ts';

export const wakeTools: Capability[] = [
  defineCapability({
    name: 'wake.set_timer',
    description:
      'Wait from a minute to a week at no cost, then wake from your checkpoint with your note.',
    reach: 'own-files',
    input: z.strictObject({
      seconds: z.int().min(60).max(604_800),
      note: z.string().max(200).optional(),
    }),
    execute({ seconds, note }, { run }) {
      const at = run.clock.now() + seconds * 1000;
      return { output: { wake_at: isoTime(at) }, end: { status: 'waiting', timer: { at, note } } };
    },
  }),
];
