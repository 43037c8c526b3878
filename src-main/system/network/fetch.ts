// Every HTTP request to another computer is made here, under the owner's proxy and certificates.
import type { LookupFunction } from 'node:net';
import type { Agent, buildConnector } from 'undici';
import { trustSystemCertificates } from './certificates.ts';
import { hostPortOf } from './hosts.ts';
import { proxyFor } from './proxy.ts';

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

export interface Route {
  proxy?: URL;
  /** What the proxy is asked to connect to, in place of the URL's own host. */
  address?: string;
  /** Stands in for DNS where there is no proxy. */
  lookup?: LookupFunction;
}

// Node's own fetch gives up after five minutes, and a thinking model can take longer.
const NO_TIME_LIMITS = { headersTimeout: 0, bodyTimeout: 0 };
const MOST_REDIRECTS = 8;

const sharedAgents = new Map<string, Promise<Agent>>();

async function throughProxy(proxy: URL, address?: string): Promise<buildConnector.connector> {
  const [undici, { openTunnel }] = await Promise.all([import('undici'), import('./tunnel.ts')]);
  const secure = undici.buildConnector({});
  return (target, done) => {
    const { host, port } = hostPortOf(new URL(`${target.protocol}//${target.host}`));
    openTunnel(proxy, { host: address ?? host, port })
      .then((httpSocket) => {
        if (target.protocol === 'https:') secure({ ...target, httpSocket }, done);
        else done(null, httpSocket);
      })
      .catch((error: Error) => done(error, null));
  };
}

/** A pool of connections that take this route. Its requests need a time limit of their own. */
export async function agentFor({ proxy, address, lookup }: Route): Promise<Agent> {
  const { Agent } = await import('undici');
  const connect = proxy ? await throughProxy(proxy, address) : { lookup };
  return new Agent({ ...NO_TIME_LIMITS, connect });
}

export async function fetchWith(
  dispatcher: Agent,
  url: URL,
  init?: RequestInit,
): Promise<Response> {
  if (url.protocol === 'https:') await trustSystemCertificates();
  const { fetch } = await import('undici');
  return (await fetch(url, { ...(init as object), dispatcher })) as unknown as Response;
}

async function sendOnce(
  url: URL,
  init: RequestInit,
  env: NodeJS.ProcessEnv,
  isPatient: boolean,
): Promise<Response> {
  const proxy = await proxyFor(url, env);
  // Node's own fetch needs no package loaded. But under that variable it would choose a proxy itself.
  if (!proxy && !isPatient && !process.env.NODE_USE_ENV_PROXY) {
    if (url.protocol === 'https:') await trustSystemCertificates();
    return fetch(url, init);
  }
  const key = proxy?.href ?? '';
  const agent = sharedAgents.get(key) ?? agentFor({ proxy });
  sharedAgents.set(key, agent);
  return fetchWith(await agent, url, init);
}

/** A `fetch` for the owner's network. A `patient` one waits for as long as its signal lets it. */
export function fetchThrough(env = process.env, { patient = false } = {}): Fetch {
  return (url, init = {}) => sendOnce(new URL(url), init, env, patient);
}

/** A GET that holds no secret. Each redirect may lead where another route applies. */
export async function getFollowing(
  address: string,
  init: Pick<RequestInit, 'headers' | 'signal'>,
  env = process.env,
): Promise<Response> {
  let url = new URL(address);
  for (let hop = 0; hop <= MOST_REDIRECTS; hop += 1) {
    const response = await sendOnce(url, { ...init, redirect: 'manual' }, env, false);
    const location = response.headers.get('location');
    if (response.status < 300 || response.status > 399 || !location) return response;
    await response.body?.cancel();
    url = new URL(location, url);
  }
  throw new Error(`it redirected more than ${MOST_REDIRECTS} times`);
}
