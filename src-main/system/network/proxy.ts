// Which proxy a request goes through. Everything that leaves this computer asks here.
import { unescape } from 'node:querystring';
import { hostPortOf, isLoopback, matchesHost, parseHostPattern } from './hosts.ts';

export const PROXY_VARIABLE = /^(https?|all)_proxy$/i;

const LOOPBACK_HOSTS = ['localhost', '127.0.0.1', '::1'];

/** A request that a proxy, or its setting, kept from being sent. The message is a clause. */
export class ProxyError extends Error {
  override readonly name: string = 'ProxyError';
  readonly code: 'PROXY_SETTING' | 'PROXY_UNREACHABLE' | 'PROXY_LOGIN' | 'PROXY_REFUSED';

  constructor(code: ProxyError['code'], message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** What a front knows beyond the variables. */
export interface ProxySources {
  /** The system's choice for a URL, in the words of a PAC script: `PROXY host:8080; DIRECT`. */
  system?(url: string): Promise<string>;
  /** `user:password` as a URL spells them, for a proxy whose address holds none. */
  login?(proxy: URL): Promise<string | undefined>;
}

// These belong to the process, as its variables do.
let sources: ProxySources = {};

export function useProxySources(given: ProxySources): void {
  sources = given;
}

/** Undefined for a text that is no proxy's address. As in curl, the scheme may be left out. */
export function parseProxy(text: string): URL | undefined {
  const url = URL.parse(text.includes('://') ? text.trim() : `http://${text.trim()}`);
  // A password with an unescaped `/`, `?` or `#` can be read as a port and a path.
  return url?.host && url.pathname.length <= 1 && !url.search && !url.hash ? url : undefined;
}

/** The unescaped `user:password` in a proxy's address. */
export function loginOf({ username, password }: URL): string | undefined {
  return username || password ? `${unescape(username)}:${unescape(password)}` : undefined;
}

const variable = (env: NodeJS.ProcessEnv, name: string): string | undefined =>
  env[name.toLowerCase()]?.trim() || env[name]?.trim() || undefined;

function noProxyList(env: NodeJS.ProcessEnv): string[] {
  return (
    variable(env, 'NO_PROXY')
      ?.split(/[\s,]+/)
      .filter(Boolean) ?? []
  );
}

function goesDirect(url: URL, env: NodeJS.ProcessEnv): boolean {
  const target = hostPortOf(url);
  if (isLoopback(target.host)) return true;
  return noProxyList(env).some((entry) => {
    const pattern = parseHostPattern(entry);
    return entry === '*' || (pattern && matchesHost({ ...pattern, isDomain: true }, target));
  });
}

/** The variables that name a proxy for secure or for plain requests, the deciding one first. */
function namesFor(isSecure: boolean, env: NodeJS.ProcessEnv): string[] {
  // ALL_PROXY is mostly set for programs that speak SOCKS, and such a value is not meant for us.
  const all = /^socks/i.test(variable(env, 'ALL_PROXY') ?? '') ? [] : ['ALL_PROXY'];
  const names = [...(isSecure ? ['HTTPS_PROXY'] : []), 'HTTP_PROXY', ...all];
  return names.filter((name) => variable(env, name));
}

const isUsable = (proxy: URL | undefined): proxy is URL => /^https?:$/.test(proxy?.protocol ?? '');

function fromVariables(isSecure: boolean, env: NodeJS.ProcessEnv): URL | undefined {
  const [name] = namesFor(isSecure, env);
  if (!name) return undefined;
  const proxy = parseProxy(variable(env, name) ?? '');
  if (isUsable(proxy)) return proxy;
  // The value is not quoted, since it may hold a password.
  throw new ProxyError('PROXY_SETTING', `${name} is not the address of an HTTP proxy`);
}

async function fromSystem(url: URL): Promise<URL | undefined> {
  const choices = (await sources.system?.(url.href))?.split(';') ?? ['DIRECT'];
  for (const choice of choices) {
    const [kind, address] = choice.trim().split(/\s+/);
    if (kind === 'DIRECT') return undefined;
    if (kind === 'PROXY' || kind === 'HTTPS')
      return new URL(`${kind === 'HTTPS' ? 'https' : 'http'}://${address}`);
  }
  throw new ProxyError('PROXY_SETTING', "the system's proxy is not an HTTP proxy");
}

async function withLogin(proxy: URL | undefined): Promise<URL | undefined> {
  const login = proxy && !loginOf(proxy) && (await sources.login?.(proxy));
  return login ? new URL(`${proxy.protocol}//${login}@${proxy.host}`) : proxy;
}

/** Undefined when the request goes direct. The variables, if any names a proxy, overrule the system. */
export async function proxyFor(url: URL, env: NodeJS.ProcessEnv): Promise<URL | undefined> {
  if (goesDirect(url, env)) return undefined;
  if (namesFor(true, env).length === 0) return withLogin(await fromSystem(url));
  return withLogin(fromVariables(url.protocol !== 'http:' && url.protocol !== 'ws:', env));
}

/**
 * The variables that send another program the same way. The system chooses a proxy for each
 * address, so it is asked about `site`, the one that the program is expected to call.
 */
export async function proxyVariables(
  env: NodeJS.ProcessEnv,
  site = 'https://example.com/',
): Promise<Record<string, string>> {
  const isSet = namesFor(true, env).length > 0;
  const choose = async (isSecure: boolean): Promise<URL | undefined> =>
    withLogin(isSet ? fromVariables(isSecure, env) : await fromSystem(new URL(site)));
  // A setting that we cannot use is left to the program, which may.
  const [secure, insecure] = await Promise.all(
    [true, false].map((isSecure) => choose(isSecure).catch(() => undefined)),
  );
  if (!secure) return {};
  const listed = noProxyList(env);
  const direct = listed.includes('*') ? ['*'] : [...new Set([...listed, ...LOOPBACK_HOSTS])];
  const address = (proxy: URL): string => proxy.href.replace(/\/$/, '');
  const values = {
    HTTPS_PROXY: address(secure),
    ...(insecure && { HTTP_PROXY: address(insecure) }),
    NO_PROXY: direct.join(','),
  };
  // Programs disagree on the case. Node reads none of them unless it is told to.
  const lowerCase = Object.entries(values).map(([name, value]) => [name.toLowerCase(), value]);
  return {
    ...values,
    ...(Object.fromEntries(lowerCase) as typeof values),
    NODE_USE_ENV_PROXY: '1',
  };
}
