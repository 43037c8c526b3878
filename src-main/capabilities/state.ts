import { z } from 'zod';
import { type Capability, defineCapability } from '../runtime/capability.ts';
import { MOST_KNOWLEDGE_BYTES as MOST_BYTES } from '../runtime/knowledge.ts';
import { findSensitiveKey } from '../runtime/secret-names.ts';

const savedObject = z.record(z.string(), z.unknown()).superRefine((value, context) => {
  const bytes = Buffer.byteLength(JSON.stringify(value));
  if (bytes > MOST_BYTES) context.addIssue(`${bytes} bytes as JSON, and at most ${MOST_BYTES} fit`);
  const key = findSensitiveKey(value);
  if (key) context.addIssue(`the key "${key}" looks like a credential, which is never saved`);
});

export const stateTools: Capability[] = [
  defineCapability({
    name: 'state.load',
    description: 'Read your checkpoint and persistent_knowledge.',
    reach: 'read-only',
    input: z.strictObject({}),
    execute: (_args, { run }) => ({
      output: { checkpoint: run.checkpoint().data, persistent_knowledge: run.knowledge() ?? {} },
    }),
  }),
  defineCapability({
    name: 'state.save',
    description:
      "Replace this run's checkpoint, which is all that you keep across a wait. persistent_knowledge replaces what later runs are given. No credentials.",
    reach: 'own-files',
    input: z.strictObject({
      checkpoint: savedObject,
      persistent_knowledge: savedObject.optional(),
    }),
    execute: ({ checkpoint, persistent_knowledge }, { run }) => ({
      output: {
        saved: true,
        revision: run.saveState(checkpoint, persistent_knowledge),
        persistent_knowledge_saved: persistent_knowledge !== undefined,
      },
    }),
  }),
];
