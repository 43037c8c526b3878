import { Failure } from '../../src-shared/failure.ts';
import { hasKeychain } from '../store/secrets/index.ts';
import type { AgentCore } from '../core/agent-core.ts';
import { saveAgentConfig } from '../config/save.ts';
import { recordOwnerAction } from '../core/owner-action.ts';
import { secretsOf } from '../core/secrets.ts';

export { hasKeychain };

/**
 * Call it on the owner's yes: the Python harness cannot start afterwards. A file is deleted only
 * once the keychain holds every secret and the settings point there. Returns the names moved.
 */
export async function moveSecretsToKeychain(core: AgentCore): Promise<string[]> {
  const config = core.config();
  if (config.secrets.provider === 'keychain') return [];
  const unusable = new Failure(
    'needs-owner',
    'keychain_unavailable',
    'No keychain answers here, so the secrets stay in their owner-only files.',
  );
  if (!(await hasKeychain())) throw unusable;
  const files = secretsOf(core.configPath, () => config);
  const keychain = secretsOf(core.configPath, () => ({
    ...config,
    secrets: { ...config.secrets, provider: 'keychain' },
  }));
  const names = await files.names();
  for (const name of names) {
    const value = await files.get(name);
    if (value === undefined) continue;
    await keychain.set(name, value);
    if ((await keychain.get(name)) !== value) throw unusable;
  }
  saveAgentConfig(core.configPath, { secrets: { provider: 'keychain' } });
  recordOwnerAction(core, 'secrets_moved', 'Moved the secrets into the keychain');
  for (const name of names) await files.delete(name);
  return names;
}
