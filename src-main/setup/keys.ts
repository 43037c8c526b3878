import type { AgentConfig } from '../../src-shared/config.ts';
import { cardOf, cleanPasted, type SetupAnswers } from '../../src-shared/onboarding.ts';
import { AGENT_SECRET_PREFIX } from '../runtime/secret-names.ts';
import { Unanswered } from './unanswered.ts';
import { hasKeychain, secretsOf } from '../core/secrets.ts';

/** The keys that an owner gave an agent: neither its token nor the passwords it made itself. */
export async function ownersSecrets(
  configPath: string,
  config: AgentConfig,
): Promise<[string, string][]> {
  const store = secretsOf(configPath, () => config);
  const secrets: [string, string][] = [];
  for (const name of await store.names()) {
    if (name === config.toll_bench.token_secret || name.startsWith(AGENT_SECRET_PREFIX)) continue;
    const value = await store.get(name);
    if (value) secrets.push([name, value]);
  }
  return secrets;
}

/** A key in the vendor's variable is stored too, since a service or a dock has no such variable. */
export function chooseKey(
  env: NodeJS.ProcessEnv,
  { rail, modelUrl }: SetupAnswers,
  pasted: string | undefined,
  secrets: Map<string, string>,
  earlier: AgentConfig | undefined,
): string | undefined {
  const card = cardOf(rail);
  if (!card?.key) return undefined;
  const sameServer = earlier?.model.adapter === rail && earlier?.model.base_url === modelUrl;
  const key =
    cleanPasted(pasted) ??
    (sameServer ? secrets.get(earlier?.model.api_key_secret ?? '') : undefined) ??
    (modelUrl ? undefined : cleanPasted(env[card.key.variable]));
  if (key) {
    if (/\s/.test(key)) throw new Unanswered('apiKey', 'A key has no space in it. Paste it again.');
    secrets.set(card.key.secret, key);
    return card.key.secret;
  }
  if (card.access !== 'key' || modelUrl) return undefined;
  throw new Unanswered('apiKey', `Give the API key, or set ${card.key.variable}.`);
}

export async function chooseProvider(
  secrets: SetupAnswers['secrets'],
): Promise<'keychain' | 'file'> {
  if (secrets === 'file') return 'file';
  if (await hasKeychain()) return 'keychain';
  if (secrets === undefined) return 'file';
  throw new Unanswered('secrets', 'No keychain answers here. Unlock it, or choose the file.');
}
