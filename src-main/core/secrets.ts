import { dirname, join, resolve } from 'node:path';
import type { AgentConfig } from '../../src-shared/config.ts';
import { sha256 } from '../runtime/event-hash.ts';
import type { Redactor, SecretStore } from '../runtime/storage.ts';
import { openSecretStore } from '../store/secrets/index.ts';
import { loginOf, parseProxy, PROXY_VARIABLE } from '../system/network/proxy.ts';
import { dataDirectoryOf } from '../config/load.ts';

export { fitsKeychain, hasKeychain } from '../store/secrets/index.ts';

const SECRET_VARIABLE = /(_API_KEY|_TOKEN|_SECRET|_SECRET_ACCESS_KEY|_PASSWORD)$|^AWS_BEARER_TOKEN/;

/** An agent whose settings have no id gets one from the path of its `agent.yaml`. */
export function agentIdOf(configPath: string, config: AgentConfig): string {
  return config.agent?.id ?? sha256(configPath).slice(0, 32);
}

/** The secret store that an agent's settings name. It needs no opened agent. */
export function secretsOf(
  configPath: string,
  config: () => AgentConfig,
  redactor?: Redactor,
): SecretStore {
  return openSecretStore(() => {
    const now = config();
    const { provider, directory } = now.secrets;
    return {
      provider,
      agentId: agentIdOf(configPath, now),
      directory: directory
        ? resolve(dirname(configPath), directory)
        : join(dataDirectoryOf(configPath, now), 'secrets'),
    };
  }, redactor);
}

export function learnEnvironmentSecrets(env: NodeJS.ProcessEnv, redactor: Redactor): void {
  for (const [name, value] of Object.entries(env)) {
    if (value && SECRET_VARIABLE.test(name)) redactor.learn(name, value);
    const proxy = value && PROXY_VARIABLE.test(name) ? parseProxy(value) : undefined;
    if (!proxy?.password) continue;
    for (const secret of [proxy.password, loginOf(proxy) ?? '']) redactor.learn(name, secret);
  }
}

/** Reads every stored secret once, so that the store's redactor knows to hide it. */
export async function learnStoredSecrets(secrets: SecretStore): Promise<void> {
  for (const name of await secrets.names()) await secrets.get(name);
}
