import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { isIPv6, type Socket } from 'node:net';
import { networkCause } from '../../../src-shared/network-cause.ts';
import { timeLimit } from '../abort.ts';
import { trustSystemCertificates } from './certificates.ts';
import { type HostPort, hostPortOf } from './hosts.ts';
import { loginOf, ProxyError } from './proxy.ts';

const PATIENCE_MS = 20_000;

async function askToConnect(
  proxy: URL,
  target: string,
  signal: AbortSignal,
): Promise<[IncomingMessage, Socket, Buffer]> {
  const isSecure = proxy.protocol === 'https:';
  if (isSecure) await trustSystemCertificates();
  const { request } = await (isSecure ? import('node:https') : import('node:http'));
  const { host, port } = hostPortOf(proxy);
  const login = loginOf(proxy);
  const asking = request({
    host,
    port,
    // Otherwise the proxy's certificate would be checked against the Host header.
    ...(isSecure && { servername: /^[\d.]+$|:/.test(host) ? '' : host }),
    method: 'CONNECT',
    path: target,
    headers: {
      host: target,
      ...(login && { 'proxy-authorization': `Basic ${Buffer.from(login).toString('base64')}` }),
    },
    agent: false,
    signal,
  });
  return (await once(asking.end(), 'connect')) as [IncomingMessage, Socket, Buffer];
}

function refusal(proxy: URL, status: number | undefined): ProxyError {
  const it = `the proxy at ${proxy.host}`;
  // tinyproxy answers a wrong password with 401.
  if (status !== 407 && status !== 401)
    return new ProxyError('PROXY_REFUSED', `${it} did not connect to it (status ${status})`);
  const what = loginOf(proxy) ? 'refused the user name and password' : 'asks for a password';
  return new ProxyError('PROXY_LOGIN', `${it} ${what}`);
}

/**
 * A connection to `target` through the proxy. Plain HTTP travels this way too, so that a proxy's
 * own error page is never taken for the answer of a vendor or the bench.
 */
export async function openTunnel(
  proxy: URL,
  { host, port }: HostPort,
  signal?: AbortSignal,
): Promise<Socket> {
  const target = `${isIPv6(host) ? `[${host}]` : host}:${port}`;
  const limit = timeLimit(PATIENCE_MS, signal);
  const [{ statusCode }, socket, early] = await askToConnect(proxy, target, limit.signal)
    .catch((cause: unknown) => {
      const message = `the proxy at ${proxy.host} could not be used (${networkCause(cause)})`;
      throw new ProxyError('PROXY_UNREACHABLE', message, { cause });
    })
    .finally(() => limit.lift());
  // Whoever takes the socket listens for its errors, but only a turn later.
  socket.on('error', () => undefined);
  if (statusCode !== 200) {
    socket.destroy();
    throw refusal(proxy, statusCode);
  }
  if (early.length > 0) socket.unshift(early);
  return socket;
}
