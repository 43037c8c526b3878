import { lookup } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import type { NetworkSettings } from '../../../src-shared/config.ts';
import { InputError } from '../../../src-shared/failure.ts';
import type { Route } from '../../system/network/fetch.ts';
import { hostPortOf, isListedHost, isLocalName, isLoopback } from '../../system/network/hosts.ts';
import { proxyFor } from '../../system/network/proxy.ts';

export interface GuardOptions {
  /** Stands in for DNS. */
  resolve?(host: string): Promise<string[]>;
  /** Endpoints that may be reached although they are not public, each as `address:port`. */
  allow?: readonly string[];
  /** The `network` section of `agent.yaml`. Asked for at each check. */
  settings?(): Partial<NetworkSettings>;
  /** Names the proxy. */
  env?: NodeJS.ProcessEnv;
}

export interface Endpoint {
  host: string;
  port: number;
  /** Known where one request is checked, and not a whole connection. */
  path?: string;
  /** Decides which proxy applies. Without it, none does. */
  origin?: string;
}

export interface AddressGuard {
  /**
   * The addresses that a connection to this endpoint must be made to, or its name where a proxy is
   * left to look that up. Throws a refusal.
   */
  check(endpoint: Endpoint): Promise<string[]>;
  /** Names the proxy. Defaults to this process's variables. */
  readonly env?: NodeJS.ProcessEnv;
}

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');
const FAKE_IP_RANGE = ['198.18.0.0/15'];
/** Where a cloud keeps a machine's credentials. No name on the allow-list may lead there. */
const LINK_LOCAL = ['169.254.0.0/16', 'fe80::/10', 'fd00:ec2::/32'];

export function isPublicAddress(address: string): boolean {
  if (!isIP(address) || !ipaddr.isValid(address)) return false;
  const parsed = ipaddr.process(address);
  // An IPv6-only network reaches IPv4 hosts through this range, so the host inside is what counts.
  if (parsed.range() === 'rfc6052')
    return isPublicAddress(parsed.toByteArray().slice(-4).join('.'));
  return parsed.range() === 'unicast' && (parsed.kind() === 'ipv4' || parsed.match(GLOBAL_IPV6));
}

export function parseWebUrl(text: string, base?: URL): URL {
  const url = URL.parse(text, base?.href);
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
    throw new InputError('bad-url', 'Only a full http:// or https:// URL can be opened.');
  if (url.username || url.password)
    throw new InputError('bad-url', 'A URL must not hold a user name or a password.');
  return url;
}

export function endpointOf(url: URL): Endpoint {
  return { ...hostPortOf(url), path: url.pathname, origin: url.origin };
}

/** The host name as it is compared: `example.com.` is `example.com`. */
export function plainHost(url: URL): string {
  return url.hostname.replace(/\.+$/, '');
}

async function systemResolve(host: string): Promise<string[]> {
  return (await lookup(host, { all: true })).map(({ address }) => address);
}

function proxyOf({ origin }: Endpoint, env = process.env): Promise<URL | undefined> | undefined {
  return origin ? proxyFor(new URL(origin), env) : undefined;
}

const REFUSALS = {
  'unknown-host': (host: string) => `The host ${host} could not be found.`,
  'only-proxy-knows': (host: string) =>
    `The host ${host} could not be found. If only the proxy can look names up, the owner can set network.trust_proxy.`,
  'private-address': (host: string) =>
    `${host} is not on the public internet, so it was not contacted.`,
  'fake-address': (host: string) =>
    `${host} was not contacted: a VPN in fake-IP mode hides its address. The owner can set network.fake_ip.`,
};

export function createAddressGuard(options: GuardOptions = {}): AddressGuard {
  const { resolve = systemResolve, allow = [], env } = options;
  return {
    env,
    async check(endpoint) {
      const { host, port } = endpoint;
      const { allow: listed = [], fake_ip, trust_proxy } = options.settings?.() ?? {};
      const refusal = (code: keyof typeof REFUSALS): InputError =>
        new InputError(code, REFUSALS[code](host));
      const isIn = (list: readonly string[], address: string): boolean =>
        isListedHost(list, { host: address, port });
      const isName = !isIP(host);
      const isAllowedName = isName && isIn(listed, host);
      // Where its address cannot be seen, a name is judged by its looks.
      const looksPublic = isName && !isLocalName(host);

      const addresses = isName ? await resolve(host).catch(() => []) : [host];
      const mayUseProxy = isName && !addresses.some(isLoopback) && (await proxyOf(endpoint, env));
      const goesByName = mayUseProxy && (isAllowedName || (trust_proxy && looksPublic));
      if (addresses.length === 0 && !goesByName)
        throw refusal(mayUseProxy && looksPublic ? 'only-proxy-knows' : 'unknown-host');

      const fakes = looksPublic ? addresses.filter((address) => isIn(FAKE_IP_RANGE, address)) : [];
      if (fakes.length > 0 && fake_ip) return goesByName ? [host] : fakes;
      const isReachable = (address: string): boolean =>
        isPublicAddress(address) ||
        allow.includes(`${address}:${port}`) ||
        isIn(listed, address) ||
        (isAllowedName && !isIn(LINK_LOCAL, address));
      if (!addresses.every(isReachable))
        throw refusal(fakes.length > 0 ? 'fake-address' : 'private-address');
      return goesByName ? [host] : addresses;
    },
  };
}

/** The way to an endpoint that the guard has passed. Neither DNS nor a proxy gets a second say. */
export async function guardedRoute(guard: AddressGuard, endpoint: Endpoint): Promise<Route> {
  const addresses = await guard.check(endpoint);
  const proxy = addresses.some(isLoopback) ? undefined : await proxyOf(endpoint, guard.env);
  if (!proxy) return { lookup: pinnedLookup(addresses) };
  // A proxy takes one address, and many have no IPv6.
  return { proxy, address: addresses.find((address) => isIP(address) === 4) ?? addresses[0] };
}

/** Also lets a request reach the pages that the Practice Bench serves, and no other path of it. */
export function withPracticePages(
  guard: AddressGuard,
  benchUrl: () => Promise<string>,
): AddressGuard {
  return {
    env: guard.env,
    async check(endpoint) {
      if (!/^\/pages\/[\w-]+$/.test(endpoint.path ?? '')) return guard.check(endpoint);
      const { host, port } = endpointOf(new URL(await benchUrl()));
      return endpoint.host === host && endpoint.port === port ? [host] : guard.check(endpoint);
    },
  };
}

function pinnedLookup(addresses: readonly string[]): LookupFunction {
  const answers = addresses.map((address) => ({ address, family: isIP(address) }));
  return (_host, options, callback) => {
    process.nextTick(() => {
      if (options.all) callback(null, answers);
      else callback(null, answers[0]?.address ?? '', answers[0]?.family);
    });
  };
}
