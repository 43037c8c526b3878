// Lists of hosts as owners write them: in NO_PROXY, and in `network.allow`.
import { BlockList, isIP } from 'node:net';

export interface HostPort {
  /** A name, or an address without brackets. */
  host: string;
  port: number;
}

export interface HostPattern {
  /** A name, an address, or the first address of a range. */
  host: string;
  port?: number;
  /** The prefix length of a range. */
  bits?: number;
  /** True for `*.name` and `.name`. */
  isDomain: boolean;
}

export const HOST_FORMS =
  'Write it like wiki.example.com, *.example.com, 10.0.0.5:8080 or 10.0.0.0/24.';

const PATTERN = /^(\*?\.)?(\[[\da-f:.]+\]|[\w-]+(?:\.[\w-]+)*)\.?(?::(\d{1,5}))?$/;
const LOOPBACK = ['127.0.0.0/8', '0.0.0.0', '::1', '::'];
const PRIVATE = ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10', 'fc00::/7'];
const LOCAL_NAME = /^[^.]+$|\.(localhost|local|localdomain|internal|intranet|corp|home|lan|arpa)$/;

const unbracketed = (host: string): string => host.replace(/^\[|\]$/g, '');
const plain = (name: string): string => name.toLowerCase().replace(/\.+$/, '');
const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

export function hostPortOf(url: URL): HostPort {
  const usualPort = url.protocol === 'https:' || url.protocol === 'wss:' ? 443 : 80;
  return { host: unbracketed(url.hostname), port: Number(url.port || usualPort) };
}

/** Reads `name`, `*.name` or an address, each with an optional port, or a range like `10.0.0.0/8`. */
export function parseHostPattern(text: string): HostPattern | undefined {
  const [, start = text, bits] = /^(.+)\/(\d{1,3})$/.exec(text) ?? [];
  if (isIP(start)) {
    if (bits === undefined) return { host: start, isDomain: false };
    const fits = Number(bits) <= (isIP(start) === 6 ? 128 : 32);
    return fits ? { host: start, bits: Number(bits), isDomain: false } : undefined;
  }
  const [, domain, host, port] = PATTERN.exec(text.toLowerCase()) ?? [];
  if (!host || Number(port) > 65_535) return undefined;
  return { host: unbracketed(host), port: port ? Number(port) : undefined, isDomain: !!domain };
}

/** A name matches only a name, and an address only an address or a range. */
export function matchesHost(pattern: HostPattern, { host, port }: HostPort): boolean {
  if (pattern.port !== undefined && pattern.port !== port) return false;
  if (!isIP(pattern.host) !== !isIP(host)) return false;
  if (!isIP(host))
    return (
      plain(host) === pattern.host || (pattern.isDomain && plain(host).endsWith(`.${pattern.host}`))
    );
  const range = new BlockList();
  if (pattern.bits === undefined) range.addAddress(pattern.host, familyOf(pattern.host));
  else range.addSubnet(pattern.host, pattern.bits, familyOf(pattern.host));
  return range.check(host, familyOf(host));
}

/** Entries that cannot be read match nothing. */
export function isListedHost(list: readonly string[], target: HostPort): boolean {
  return list.map(parseHostPattern).some((pattern) => pattern && matchesHost(pattern, target));
}

/** True for a name or an address that means this computer. */
export function isLoopback(host: string): boolean {
  if (host === '127.0.0.1') return true;
  return isListedHost([...LOOPBACK, '*.localhost'], { host, port: 0 });
}

/** True for a name that no public site can have, such as `wiki` or `printer.local`. */
export function isLocalName(host: string): boolean {
  return !isIP(host) && LOCAL_NAME.test(plain(host));
}

/** True for this computer, or a host of the network that it is on. */
export function isOwnHost(url: URL): boolean {
  const target = hostPortOf(url);
  return isLoopback(target.host) || isLocalName(target.host) || isListedHost(PRIVATE, target);
}
