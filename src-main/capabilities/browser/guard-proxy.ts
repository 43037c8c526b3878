import { EventEmitter, once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { addAbortSignal } from 'node:stream';
import { messageOf } from '../../../src-shared/failure.ts';
import type { Route } from '../../system/network/fetch.ts';
import { openTunnel } from '../../system/network/tunnel.ts';
import {
  type AddressGuard,
  type Endpoint,
  endpointOf,
  guardedRoute,
} from '../network/address-guard.ts';

/**
 * The browser's only way out: a SOCKS5 proxy that resolves each name itself and connects to what
 * the guard passed. It serves only endpoints that a page asked for, which leaves the browser's own
 * calls home without even a DNS lookup.
 */
export interface GuardProxy {
  readonly port: number;
  /** Says that a page wants this URL. */
  expect(url: string): void;
  /** Why the last connection for this URL was not made. */
  refusalOf(url: string): string | undefined;
  close(): void;
}

const SOCKS = { version: 5, noAuthentication: 0, connect: 1, ipv4: 1, name: 3 };
const reply = (code: number): Buffer =>
  Buffer.from([SOCKS.version, code, 0, SOCKS.ipv4, 0, 0, 0, 0, 0, 0]);
const GRANTED = reply(0);
const REFUSED = reply(2);

// The news that a page wants a URL travels by another pipe, and can arrive after its connection.
const EXPECTATION_WAIT_MS = 10_000;

const keyOf = ({ host, port }: Endpoint): string => `${host}:${port}`;

function keyOfUrl(text: string): string {
  const url = URL.parse(text);
  return url ? keyOf(endpointOf(url)) : '';
}

async function take(socket: Socket, length: number, signal: AbortSignal): Promise<Buffer> {
  for (;;) {
    const bytes = socket.read(length) as Buffer | null;
    if (bytes) return bytes;
    await once(socket, 'readable', { signal });
  }
}

/** Chromium sends every host as a name, addresses included. */
async function readEndpoint(client: Socket, signal: AbortSignal): Promise<Endpoint> {
  const greeting = await take(client, 2, signal);
  await take(client, greeting.readUInt8(1), signal);
  client.write(Buffer.from([SOCKS.version, SOCKS.noAuthentication]));
  const head = await take(client, 5, signal);
  if (head[1] !== SOCKS.connect || head[3] !== SOCKS.name) throw new Error('Not a SOCKS connect');
  const length = head.readUInt8(4);
  const rest = await take(client, length + 2, signal);
  return { host: rest.toString('latin1', 0, length), port: rest.readUInt16BE(length) };
}

/** The connection lasts until the signal aborts. */
async function connectBy(
  { proxy, address, lookup }: Route,
  { host, port }: Endpoint,
  signal: AbortSignal,
): Promise<Socket> {
  if (proxy)
    return addAbortSignal(signal, await openTunnel(proxy, { host: address ?? host, port }, signal));
  const socket = connect({ host, port, lookup, signal }).on('error', () => undefined);
  await once(socket, 'connect');
  return socket;
}

export async function startGuardProxy(guard: AddressGuard): Promise<GuardProxy> {
  /** By endpoint, the origin that a page asked for. */
  const expected = new Map<string, string>();
  const expectations = new EventEmitter().setMaxListeners(0);
  const refusals = new Map<string, string>();
  const clients = new Set<Socket>();

  async function untilExpected(key: string, signal: AbortSignal): Promise<void> {
    if (expected.has(key)) return;
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), EXPECTATION_WAIT_MS);
    try {
      await once(expectations, key, { signal: AbortSignal.any([signal, late.signal]) });
    } finally {
      clearTimeout(timer);
    }
  }

  async function reach(endpoint: Endpoint, signal: AbortSignal): Promise<Socket> {
    try {
      const route = await guardedRoute(guard, {
        ...endpoint,
        origin: expected.get(keyOf(endpoint)),
      });
      signal.throwIfAborted();
      const upstream = await connectBy(route, endpoint, signal);
      refusals.delete(keyOf(endpoint));
      return upstream;
    } catch (error) {
      if (!signal.aborted) refusals.set(keyOf(endpoint), messageOf(error));
      throw error;
    }
  }

  async function serve(client: Socket, signal: AbortSignal): Promise<void> {
    const endpoint = await readEndpoint(client, signal);
    await untilExpected(keyOf(endpoint), signal);
    const upstream = await reach(endpoint, signal);
    upstream.on('error', () => client.destroy());
    client.write(GRANTED);
    client.pipe(upstream).pipe(client);
  }

  const server = createServer((client) => {
    const gone = new AbortController();
    clients.add(client);
    client.on('error', () => client.destroy());
    client.on('close', () => {
      clients.delete(client);
      gone.abort();
    });
    serve(client, gone.signal).catch(() => client.resume().end(REFUSED));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    port: (server.address() as AddressInfo).port,
    expect(url) {
      const key = keyOfUrl(url);
      expected.set(key, URL.parse(url)?.origin ?? '');
      expectations.emit(key);
    },
    refusalOf: (url) => refusals.get(keyOfUrl(url)),
    close() {
      server.close();
      for (const client of clients) client.destroy();
    },
  };
}
