import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { InputError } from '../../src-shared/failure.ts';
import type { Subject } from '../../src-shared/run.ts';
import { type Capability, defineCapability } from '../runtime/capability.ts';
import type { SecretStore } from '../runtime/storage.ts';
import { findOwnSecret, isOwnSecretName, storedNamesOf } from './secret-access.ts';

// Two runs that ask for one name at once must end up with the same value.
const lastWrites = new WeakMap<SecretStore, Promise<unknown>>();

async function createIfMissing(
  secrets: SecretStore,
  name: string,
  subject: Subject,
): Promise<boolean> {
  if (await findOwnSecret(secrets, name, subject)) return false;
  const [stored] = storedNamesOf(name, subject);
  if (!isOwnSecretName(stored)) throw new InputError('long-name', 'Choose a shorter name.');
  await secrets.set(stored, randomBytes(32).toString('base64url'));
  return true;
}

const generateInput = z.strictObject({
  secret_name: z
    .string()
    .refine(isOwnSecretName, 'must start with AGENT_ and hold only letters, digits, _ . -'),
});

/** `secret.generate`. */
export function secretTools(secrets: SecretStore): Capability[] {
  return [
    defineCapability({
      name: 'secret.generate',
      description:
        'Make a random password for an account of your own, named AGENT_*, unless it exists. You ' +
        'never see it: name it to browser.type_secret or http.request.',
      reach: 'own-files',
      input: generateInput,
      async execute({ secret_name: name }, { run }) {
        const create = (): Promise<boolean> => createIfMissing(secrets, name, run.subject);
        const write = (lastWrites.get(secrets) ?? Promise.resolve()).then(create, create);
        lastWrites.set(secrets, write);
        return { output: { ready: true, created: await write } };
      },
    }),
  ];
}
