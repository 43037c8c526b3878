import { randomBytes } from 'node:crypto';
import { Failure, messageOf } from '../../src-shared/failure.ts';
import type { SecretStore } from '../runtime/storage.ts';

const PROBE = 'toll_harness_probe';

/** Throws unless a secret can be written and read back right now. */
export async function proveSecretStore(secrets: SecretStore): Promise<void> {
  const value = randomBytes(16).toString('hex');
  try {
    await secrets.set(PROBE, value);
    const readBack = await secrets.get(PROBE);
    await secrets.delete(PROBE);
    if (readBack !== value) throw new Error('What was written did not read back.');
  } catch (error) {
    const place = secrets.location === 'keychain' ? 'the keychain' : "the agent's secrets folder";
    throw new Failure(
      'needs-owner',
      'secret_store_unusable',
      `A secret cannot be kept in ${place}. ${messageOf(error)}`,
      { cause: error },
    );
  }
}
