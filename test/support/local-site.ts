import { once } from 'node:events';
import {
  createServer,
  type IncomingHttpHeaders,
  type RequestListener,
  type ServerResponse,
} from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export interface SiteRequest {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** A string is served as HTML. */
type Route = string | ((response: ServerResponse, request: SiteRequest) => unknown);

/** A web site on loopback that is known as `host` to `networkOf`. It ends with the calling test. */
export async function localSite(
  host: string,
  routes: Record<string, Route> = {},
  tls?: { key: string; cert: string },
) {
  const requests: SiteRequest[] = [];
  const connections: Socket[] = [];
  const answer: RequestListener = async (incoming, response) => {
    const { method = '', url = '', headers } = incoming;
    const request = { method, url, headers, body: await text(incoming).catch(() => '') };
    requests.push(request);
    const route = routes[url.split('?')[0] ?? ''];
    if (typeof route === 'function') route(response, request);
    else response.writeHead(route ? 200 : 404, { 'content-type': 'text/html' }).end(route ?? 'No');
  };
  const server = tls ? createSecureServer(tls, answer) : createServer(answer);
  server.on('connection', (socket: Socket) => connections.push(socket));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of connections) socket.destroy();
  });
  const { port } = server.address() as AddressInfo;
  return {
    host,
    port,
    url: `${tls ? 'https' : 'http'}://${host}:${port}`,
    server,
    routes,
    requests,
    connections,
  };
}

export function redirectTo(location: string, status = 302): Route {
  return (response) => response.writeHead(status, { location }).end();
}

export function serve(contentType: string, body: string | Uint8Array): Route {
  return (response) => response.writeHead(200, { 'content-type': contentType }).end(body);
}

/** Guard options under which only these sites count as public, and only `.test` names exist. */
export function networkOf(...sites: { port: number }[]) {
  const lookups: string[] = [];
  return {
    lookups,
    allow: sites.map(({ port }) => `127.0.0.1:${port}`),
    async resolve(host: string) {
      lookups.push(host);
      return /\.test\.?$/.test(host) ? ['127.0.0.1'] : [];
    },
  };
}
