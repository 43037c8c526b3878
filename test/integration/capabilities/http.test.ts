import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  createAddressGuard,
  httpTools,
  secretAccess,
  secretTools,
} from '../../../src-main/capabilities/index.ts';
import { BENCH_TOKEN_SECRET } from '../../../src-shared/config.ts';
import { localSite, networkOf, redirectTo, serve } from '../../support/local-site.ts';
import { scratchStorage, startToolRun } from '../../support/tool-run.ts';

const OWNERS_KEY = 'owner"s key/1&2';
const RESERVED = [BENCH_TOKEN_SECRET, 'anthropic_api_key', 'my_model_key'];

async function start() {
  const api = await localSite('api.test', {
    '/echo': (response, request) => response.writeHead(418).end(request.headers.authorization),
  });
  const other = await localSite('other.test', { '/': 'Other' });
  const { store, secrets } = await scratchStorage();
  await secrets.set('shop', OWNERS_KEY);
  await secrets.set('ungranted', 'dummy-ungranted');
  await secrets.set('https_only', 'dummy-https-only');
  for (const name of RESERVED) await secrets.set(name, `dummy-${name}`);
  await secrets.set('copy', `dummy-${BENCH_TOKEN_SECRET}`);
  const grants = {
    ...Object.fromEntries([...RESERVED, 'shop', 'copy'].map((name) => [name, [api.url]])),
    https_only: [`api.test:${api.port}`],
  };
  const tools = httpTools({
    secrets: secretAccess({ secrets, grants, reserved: ['my_model_key'] }),
    guard: createAddressGuard(networkOf(api, other)),
    benchUrls: ['https://bench.test'],
  });
  const run = await startToolRun(store, [...tools, ...secretTools(secrets)]);
  const withSecret = (name: string, url = `${api.url}/echo`) => ({
    method: 'GET',
    url,
    headers: { Authorization: `Key {{secret:${name}}}` },
  });
  return { api, other, store, secrets, run, withSecret };
}

test('a granted secret is escaped for where it stands, and neither model nor journal sees it', async () => {
  const { api, run, store, withSecret } = await start();
  const url = `${api.url}/echo?key={{secret:shop}}`;
  const output = await run.call('http.request', {
    method: 'POST',
    url,
    headers: { ...withSecret('shop').headers, 'Content-Type': 'application/json', Host: 'x.test' },
    body: '{"key":"{{secret:shop}}"}',
  });
  expect(output).toEqual({ status: 418, content_type: '', body: 'Key [secret:shop]', url });
  const [seen] = api.requests;
  expect(new URL(seen?.url ?? '', api.url).searchParams.get('key')).toBe(OWNERS_KEY);
  expect(JSON.parse(seen?.body ?? '')).toEqual({ key: OWNERS_KEY });
  expect(seen?.headers.host).toBe(`api.test:${api.port}`);
  expect(store.journal.read({ kinds: ['tool.called'] })[0]?.payload.arguments).toEqual({
    method: 'POST',
    domain: 'api.test',
    header_names: ['Authorization', 'Content-Type', 'Host'],
    body_bytes: 25,
  });
});

test('a secret goes only where the owner granted it', async () => {
  const { api, other, run, withSecret } = await start();
  for (const call of [
    withSecret('ungranted'),
    withSecret('shop', other.url),
    withSecret('https_only'),
  ])
    expect(await run.refusal('http.request', call)).toContain('has not granted');
  expect(await run.refusal('http.request', withSecret('AGENT_NONE'))).toContain('No secret named');
  const inHost = { method: 'GET', url: `http://{{secret:shop}}.api.test:${api.port}/` };
  expect(await run.refusal('http.request', inHost)).toContain('part of the host name');
  expect([...api.connections, ...other.connections]).toEqual([]);
});

test('the bench token and model keys are refused even when granted, under any name', async () => {
  const { api, run, withSecret } = await start();
  for (const name of [...RESERVED, 'copy'])
    expect(await run.refusal('http.request', withSecret(name))).toContain('no tool gets it');
  expect(api.connections).toEqual([]);
});

test('a redirect never takes a secret or a credential header to another host', async () => {
  const { api, other, run, withSecret } = await start();
  api.routes['/here'] = redirectTo('/echo');
  api.routes['/away'] = redirectTo(other.url, 307);
  const here = await run.call('http.request', withSecret('shop', `${api.url}/here`));
  expect(here.body).toBe('Key [secret:shop]');
  const away = await run.call('http.request', withSecret('shop', `${api.url}/away`));
  expect(away).toMatchObject({ status: 307, location: other.url });
  expect(other.connections).toEqual([]);

  const plain = { method: 'GET', url: `${api.url}/away`, headers: { 'X-Api-Key': 'typed' } };
  expect((await run.call('http.request', plain)).body).toBe('Other');
  expect(other.requests[0]?.headers).not.toHaveProperty('x-api-key');
});

test("the bench's host is refused however it is spelled or reached", async () => {
  const { api, other, run } = await start();
  const at = (host: string) => `http://${host}:${other.port}/`;
  api.routes['/hop'] = redirectTo(at('bench.test'));
  for (const url of [at('BENCH.test.'), at('www.bench.test'), `${api.url}/hop`])
    expect(await run.refusal('http.request', { method: 'GET', url })).toContain('toll_bench');
  expect(other.connections).toEqual([]);
});

test('a generated secret is usable at once and is never replaced', async () => {
  const { api, run, secrets, withSecret } = await start();
  const generate = { secret_name: 'AGENT_SHOP' };
  expect(await run.call('secret.generate', generate)).toEqual({ ready: true, created: true });
  const value = await secrets.get('AGENT_SHOP');
  expect(value).toMatch(/^[\w-]{43}$/);
  expect(await run.call('secret.generate', generate)).toEqual({ ready: true, created: false });
  await run.call('http.request', withSecret('AGENT_SHOP'));
  expect(api.requests[0]?.headers.authorization).toBe(`Key ${value}`);
  expect(await run.refusal('secret.generate', { secret_name: 'shop' })).toContain('AGENT_');
});

test('a long reply goes to a file, and an oversized or silent one is an error', async () => {
  const { api, run } = await start();
  api.routes['/long'] = serve('text/plain', 'x'.repeat(200_000));
  api.routes['/huge'] = serve('text/plain', 'x'.repeat(1_000_001));
  api.routes['/silent'] = () => undefined;
  const get = (path: string) => ({ method: 'GET', url: api.url + path });
  const long = await run.call<{ body: string; note: string }>('http.request', get('/long'));
  expect(long.body).toHaveLength(40_000);
  const [file = ''] = /received-\w+\.txt/.exec(long.note) ?? [];
  expect(readFileSync(join(run.folder, file))).toHaveLength(200_000);
  expect(await run.refusal('http.request', get('/huge'))).toContain('over the limit');
  const silent = { ...get('/silent'), timeout_seconds: 1 };
  expect(await run.refusal('http.request', silent)).toContain('longer than 1 s');
});

test('a write whose reply is lost is not reported as if it never happened', async () => {
  const { api, run } = await start();
  api.routes['/order'] = (response) => response.destroy();
  const url = `${api.url}/order`;
  expect(await run.refusal('http.request', { method: 'POST', url })).toContain('may have acted');
  expect(api.requests).toHaveLength(1);
  expect(await run.refusal('http.request', { method: 'GET', url })).not.toContain('may have acted');
});
