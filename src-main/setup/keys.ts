import type { AgentConfig } from '../../src-shared/config.ts';
import { cardOf, cleanPasted, type SetupAnswers } from '../../src-shared/onboarding.ts';
import { misnamedKey, serverKeyName, serverOf } from '../config/key-name.ts';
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
  const { usual, ofServer } = misnamedKey(config.model) ?? {};
  for (const name of await store.names()) {
    if (name === config.toll_bench.token_secret || name.startsWith(AGENT_SECRET_PREFIX)) continue;
    const value = await store.get(name);
    if (value) secrets.push([name === usual ? (ofServer ?? name) : name, value]);
  }
  return secrets;
}

/** The key that an earlier set of answers stored for the same rail and origin. */
export function keyKeptFor(
  { rail, modelUrl }: SetupAnswers,
  secrets: Map<string, string>,
  { model }: AgentConfig,
): string | undefined {
  const isSame =
    model.adapter === rail && serverOf(rail, model.base_url) === serverOf(rail, modelUrl);
  const name =
    misnamedKey(model)?.ofServer ??
    model.api_key_secret ??
    (model.base_url ? undefined : cardOf(rail)?.key?.secret);
  return isSame && name ? secrets.get(name) : undefined;
}

/**
 * Puts the rail's key among the secrets, and returns its name. A key in the vendor's variable is
 * stored too, since a service or a dock has no such variable.
 */
export function chooseKey(
  env: NodeJS.ProcessEnv,
  answers: SetupAnswers,
  pasted: string | undefined,
  secrets: Map<string, string>,
  earlier: AgentConfig | undefined,
): string | undefined {
  const card = cardOf(answers.rail);
  if (!card?.key) return undefined;
  const ofServer = serverKeyName(answers.rail, answers.modelUrl);
  const key =
    cleanPasted(pasted) ??
    (earlier && keyKeptFor(answers, secrets, earlier)) ??
    (ofServer ? undefined : cleanPasted(env[card.key.variable]));
  if (key) {
    if (/\s/.test(key)) throw new Unanswered('apiKey', 'A key has no space in it. Paste it again.');
    secrets.set(ofServer ?? card.key.secret, key);
    return ofServer ?? card.key.secret;
  }
  if (card.access !== 'key' || ofServer) return ofServer;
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
