import { join } from 'node:path';
import { sha256 } from '../runtime/event-hash.ts';
import type { SecretStore } from '../runtime/storage.ts';
import { hasKeychain, openSecretStore, type SecretsPlace } from '../store/secrets/index.ts';
import type { Machine } from './machine.ts';

const PROVIDER_KEY = 'secrets.provider';

/** Secrets that are not one agent's. The first one decides between the keychain and files, for good. */
export function machineSecrets({ home, state }: Machine): Omit<SecretStore, 'location'> {
  const provider = (): SecretsPlace['provider'] | undefined => state.get(PROVIDER_KEY);
  const store = openSecretStore(() => ({
    provider: provider() ?? 'file',
    agentId: `home-${sha256(home).slice(0, 16)}`,
    directory: join(home, 'secrets'),
  }));
  return {
    ...store,
    async set(name, value) {
      if (!provider()) state.set(PROVIDER_KEY, (await hasKeychain()) ? 'keychain' : 'file');
      await store.set(name, value);
    },
  };
}
