// A service's unit names its proxy, and the agent's secrets hold the user name and password.
import { loginOf, parseProxy, PROXY_VARIABLE, useProxySources } from './proxy.ts';

/** Set in a unit whose proxy addresses had a login taken out. */
const STORED_MARK = 'TOLL_HARNESS_PROXY_LOGIN';

const secretNameOf = ({ host }: URL): string => `proxy_login.${host.replace(/[^\w.-]/g, '_')}`;

/** Splits the proxy variables into what a unit may hold, and secrets by name. */
export function splitProxyLogins(env: NodeJS.ProcessEnv): {
  variables: Record<string, string>;
  secrets: Record<string, string>;
} {
  const variables: Record<string, string> = {};
  const secrets: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    const proxy = value && PROXY_VARIABLE.test(name) ? parseProxy(value) : undefined;
    if (!proxy) continue;
    variables[name] = `${proxy.protocol}//${proxy.host}`;
    if (!loginOf(proxy)) continue;
    variables[STORED_MARK] = 'stored';
    secrets[secretNameOf(proxy)] = `${proxy.username}:${proxy.password}`;
  }
  return { variables, secrets };
}

/** For a process that a unit started. A login is read when it is needed, as a keychain may open late. */
export function useStoredProxyLogins(
  env: NodeJS.ProcessEnv,
  secret: (name: string) => Promise<string | undefined>,
): void {
  if (env[STORED_MARK]) useProxySources({ login: (proxy) => secret(secretNameOf(proxy)) });
}
