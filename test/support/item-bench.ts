import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { BENCH_TOKEN_SECRET } from '../../src-shared/config.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import { testAgent } from './agent.ts';
import { type MarketAgentOptions, marketView } from './market.ts';

/** A bench that hands out whatever items a test makes up, a page a poll, and takes any answer. */
export async function startItemBench() {
  const requests: { path: string; after: string | null; key?: string; body: unknown }[] = [];
  const pages: JsonObject[] = [];
  let cursor = 0;
  const server = createServer(async (request, response) => {
    const { pathname: path, searchParams } = new URL(request.url!, 'http://127.0.0.1');
    const body = JSON.parse((await text(request)) || 'null');
    requests.push({
      path,
      body,
      after: searchParams.get('after'),
      key: request.headers['idempotency-key'] as string,
    });
    if (path.includes('/materials/')) return response.end('floor plan');
    const page = path.endsWith('/me/items') ? (pages.shift() ?? { items: [] }) : {};
    return response.end(JSON.stringify({ ok: true, practice: true, proposals: [], ...page }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());

  const requestsTo = (part: string) => requests.filter(({ path }) => path.includes(part));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requestsTo,
    polls: () => requests.filter(({ path }) => path.endsWith('/me/items')),
    answers: () => requestsTo('/answer').map(({ path, body }) => [path.split('/').at(-2), body]),
    serve: (items: JsonObject[], settings: JsonObject = { at_once: 3 }) =>
      void pages.push({ items, cursor: String((cursor += 1)), me: { settings } }),
  };
}

/** An agent on the item line of such a bench. */
export async function itemScene({ config, ...options }: MarketAgentOptions = {}) {
  const bench = await startItemBench();
  const toll_bench = { connected: true, base_url: bench.url, line: 'items' };
  const { agent } = await testAgent({ ...options, config: { ...config, toll_bench } });
  await agent.secrets.set(BENCH_TOKEN_SECRET, 'dummy-bench-token');
  return { ...bench, bench, wren: { agent, ...marketView(agent) } };
}
