import { InputError } from '../../../src-shared/failure.ts';
import { processRedactor } from '../../runtime/redactor.ts';
import { SECRET_NAME } from '../../runtime/secret-names.ts';
import type { Redactor, SecretStore } from '../../runtime/storage.ts';
import { fileSecrets } from './file.ts';
import { keychainSecrets } from './keychain.ts';

export { fitsKeychain, hasKeychain } from './keychain.ts';

export interface SecretsPlace {
  provider: 'file' | 'keychain';
  agentId: string;
  /** The folder of the owner-only files. */
  directory: string;
}

function checked(name: string): string {
  if (SECRET_NAME.test(name)) return name;
  const message = `${JSON.stringify(name)} cannot name a secret. Start with a letter, and use only letters, digits, "_", "." and "-".`;
  throw new InputError('bad_secret_name', message);
}

/** Every value that passes through is taught to the redactor. `place` is asked on each use. */
export function openSecretStore(
  place: () => SecretsPlace,
  redactor: Redactor = processRedactor,
): SecretStore {
  const backend = (): SecretStore => {
    const { provider, agentId, directory } = place();
    return provider === 'keychain' ? keychainSecrets(agentId) : fileSecrets(directory);
  };
  return {
    get location() {
      return backend().location;
    },
    async get(name) {
      const value = await backend().get(checked(name));
      if (value !== undefined) redactor.learn(name, value);
      return value;
    },
    async set(name, value) {
      if (value === '') throw new InputError('empty_secret', `The secret ${name} cannot be empty.`);
      redactor.learn(name, value);
      await backend().set(checked(name), value);
    },
    delete: async (name) => backend().delete(checked(name)),
    names: () => backend().names(),
  };
}
