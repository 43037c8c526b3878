// Where the dashboard listens, and under which names it answers.
import { isIP } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';
import type { DashboardOptions } from '../../src-shared/dashboard.ts';
import { InputError } from '../../src-shared/failure.ts';

export interface Address {
  host: string;
  isLoopback: boolean;
  scheme: 'http' | 'https';
  publicOrigin: string | undefined;
  /** A reverse proxy speaks HTTPS for it. */
  isProxied: boolean;
}

const EVERYWHERE = ['0.0.0.0', '::'];

const bare = (host: string): string => host.replace(/^\[|\]$/g, '').toLowerCase();

export function isLoopback(host: string): boolean {
  const name = bare(host).replace(/^::ffff:/, '');
  return name === 'localhost' || name === '::1' || (isIP(name) === 4 && name.startsWith('127.'));
}

export function publicOriginOf(typed: string): string {
  const text = typed.trim();
  const url = URL.parse(text.includes('://') ? text : `https://${text}`);
  const refuse = (why: string): InputError =>
    new InputError('bad_public_url', `The public address ${why}`);
  if (!url || !/^https?:$/.test(url.protocol))
    throw refuse('is not a web address. Give one like https://agents.example.com.');
  if (url.href !== `${url.origin}/`)
    throw refuse(`must be a host alone, with no path or user name: ${url.origin}`);
  if (url.protocol === 'http:' && !isLoopback(url.hostname))
    throw refuse(
      'must start with https://, since whoever sees its traffic could run programs here.',
    );
  return url.origin;
}

/** Refuses any arrangement in which a session could cross a network in the clear. */
export function checkAddress(options: DashboardOptions): Address {
  const host = bare(options.host?.trim() || '127.0.0.1');
  const publicOrigin = options.publicUrl ? publicOriginOf(options.publicUrl) : undefined;
  const isPublicHttps = publicOrigin?.startsWith('https:') === true;
  if (options.behindProxy && !isPublicHttps) {
    const message =
      "Behind a proxy it needs the proxy's https:// address. Give it with --public-url.";
    throw new InputError('no_public_url', message);
  }
  if (!isLoopback(host) && !options.tls && !options.behindProxy) {
    throw new InputError(
      'needs_https',
      `Listening on ${host} needs HTTPS. Give --tls-cert and --tls-key, or --self-signed, or declare your reverse proxy with --behind-proxy and --public-url.`,
    );
  }
  return {
    host,
    isLoopback: isLoopback(host),
    scheme: options.tls ? 'https' : 'http',
    publicOrigin,
    isProxied: options.behindProxy === true || (isPublicHttps && !options.tls),
  };
}

export function networkAddresses(): string[] {
  return Object.values(networkInterfaces())
    .flatMap((each) => each ?? [])
    .filter(({ internal, family }) => !internal && family === 'IPv4')
    .map(({ address }) => address);
}

/** The address that goes into links. */
export function urlOf({ host, scheme, publicOrigin }: Address, port: number): string {
  const name = EVERYWHERE.includes(host) ? (networkAddresses()[0] ?? '127.0.0.1') : host;
  return publicOrigin ?? `${scheme}://${isIP(name) === 6 ? `[${name}]` : name}:${port}`;
}

/**
 * A name that a stranger's DNS can point at this machine is refused. Any port passes, since a
 * tunnel may bring the dashboard to another.
 */
export function isOurHost(address: Address, header: string | undefined): boolean {
  const name = bare(URL.parse(`http://${header ?? ''}`)?.hostname ?? '');
  const { publicOrigin } = address;
  if (isLoopback(name) || (publicOrigin && name === bare(new URL(publicOrigin).hostname)))
    return true;
  const own = hostname().toLowerCase();
  return (
    !address.isLoopback && (isIP(name) > 0 || [address.host, own, `${own}.local`].includes(name))
  );
}

export function isOurOrigin(address: Address, origin: string, hostHeader = ''): boolean {
  if (origin === address.publicOrigin) return true;
  const direct = URL.parse(`${address.scheme}://${hostHeader}`);
  return origin === direct?.origin && (address.scheme === 'https' || isLoopback(direct.hostname));
}
