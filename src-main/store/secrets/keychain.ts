import { randomUUID } from 'node:crypto';
import type Keytar from 'keytar';
import { Failure, InputError, messageOf } from '../../../src-shared/failure.ts';
import type { SecretStore } from '../../runtime/storage.ts';

const SERVICE = 'toll-harness-desktop';
const MOST_BYTES_ON_WINDOWS = 2560;

/** A locked keychain may wait for a password that nobody is there to type. */
const PATIENCE_MS = 60_000;

async function withKeychain<Result>(
  work: (keytar: typeof Keytar) => Promise<Result>,
): Promise<Result> {
  let timer: NodeJS.Timeout | undefined;
  try {
    const { default: keytar } = await import('keytar');
    const unanswered = new Promise<never>((_resolve, reject) => {
      timer = setTimeout(() => reject(new Error('it did not answer')), PATIENCE_MS);
    });
    return await Promise.race([work(keytar), unanswered]);
  } catch (error) {
    const reason = messageOf(error).split('\n')[0];
    const message = `The system keychain cannot be used (${reason}). Unlock it, or sign in to the desktop, and the agent goes on.`;
    throw new Failure('needs-owner', 'keychain_locked', message, { cause: error });
  } finally {
    clearTimeout(timer);
  }
}

export function fitsKeychain(secret: string): boolean {
  return process.platform !== 'win32' || Buffer.byteLength(secret) <= MOST_BYTES_ON_WINDOWS;
}

export function keychainSecrets(agentId: string): SecretStore {
  const service = `${SERVICE}:${agentId}`;
  return {
    location: 'keychain',
    get: (name) =>
      withKeychain(async (keytar) => (await keytar.getPassword(service, name)) ?? undefined),
    async set(name, value) {
      if (!fitsKeychain(value)) {
        const message = `The secret ${name} has ${Buffer.byteLength(value)} bytes, and Windows Credential Manager holds ${MOST_BYTES_ON_WINDOWS}. Use a shorter one, or set secrets.provider to file in agent.yaml and store this agent's secrets again.`;
        throw new InputError('secret_too_long', message);
      }
      await withKeychain((keytar) => keytar.setPassword(service, name, value));
    },
    async delete(name) {
      await withKeychain((keytar) => keytar.deletePassword(service, name));
    },
    names: () =>
      withKeychain(async (keytar) =>
        (await keytar.findCredentials(service)).map(({ account }) => account).sort(),
      ),
  };
}

/** True when a value can be written to the keychain and read back. Ask at setup, never later. */
export async function hasKeychain(): Promise<boolean> {
  const probe = keychainSecrets('probe');
  const name = `probe-${randomUUID()}`;
  try {
    await probe.set(name, name);
    const kept = await probe.get(name);
    await probe.delete(name);
    return kept === name;
  } catch {
    return false;
  }
}
