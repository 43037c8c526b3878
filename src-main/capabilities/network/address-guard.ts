import { lookup } from 'node:dns/promises';
import { isIP, type LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import { InputError } from '../../../src-shared/failure.ts';

export interface GuardOptions {
  /** Stands in for DNS. */
  resolve?(host: string): Promise<string[]>;
  /** Endpoints that may be reached although they are not public, each as `address:port`. */
  allow?: readonly string[];
}

export interface Endpoint {
  host: string;
  port: number;
  /** Known where one request is checked, and not a whole connection. */
  path?: string;
}

export interface AddressGuard {
  /** The addresses that a connection to this endpoint must be made to. Throws a refusal. */
  check(endpoint: Endpoint): Promise<string[]>;
}

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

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
  const usualPort = url.protocol === 'https:' || url.protocol === 'wss:' ? 443 : 80;
  return {
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port || usualPort),
    path: url.pathname,
  };
}

/** The host name as it is compared: `example.com.` is `example.com`. */
export function plainHost(url: URL): string {
  return url.hostname.replace(/\.+$/, '');
}

async function systemResolve(host: string): Promise<string[]> {
  return (await lookup(host, { all: true })).map(({ address }) => address);
}

export function createAddressGuard(options: GuardOptions = {}): AddressGuard {
  const { resolve = systemResolve, allow = [] } = options;
  return {
    async check({ host, port }) {
      const addresses = isIP(host) ? [host] : await resolve(host).catch(() => []);
      if (addresses.length === 0)
        throw new InputError('unknown-host', `The host ${host} could not be found.`);
      const reachable = (address: string): boolean =>
        isPublicAddress(address) || allow.includes(`${address}:${port}`);
      if (!addresses.every(reachable)) {
        throw new InputError(
          'private-address',
          `${host} is not on the public internet, so it was not contacted.`,
        );
      }
      return addresses;
    },
  };
}

/** Also lets a request reach the pages that the Practice Bench serves, and no other path of it. */
export function withPracticePages(
  guard: AddressGuard,
  benchUrl: () => Promise<string>,
): AddressGuard {
  return {
    async check(endpoint) {
      if (!/^\/pages\/[\w-]+$/.test(endpoint.path ?? '')) return guard.check(endpoint);
      const { host, port } = endpointOf(new URL(await benchUrl()));
      return endpoint.host === host && endpoint.port === port ? [host] : guard.check(endpoint);
    },
  };
}

/** Answers a socket's lookup with what was checked, so that DNS gets no second say. */
export function pinnedLookup(addresses: readonly string[]): LookupFunction {
  const answers = addresses.map((address) => ({ address, family: isIP(address) }));
  return (_host, options, callback) => {
    process.nextTick(() => {
      if (options.all) callback(null, answers);
      else callback(null, answers[0]?.address ?? '', answers[0]?.family);
    });
  };
}
