import { randomUUID } from 'node:crypto';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import {
  type McpOptions,
  McpServers,
  secretAccess,
  testMcp,
} from '../../../src-main/capabilities/index.ts';
import { systemClock } from '../../../src-main/system/clock.ts';
import { BENCH_TOKEN_SECRET } from '../../../src-shared/config.ts';
import { parseJson } from '../../../src-shared/json.ts';
import { localSite, redirectTo } from '../../support/local-site.ts';
import { everythingServer, faultyServer, filesystemServer } from '../../support/mcp-servers.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { scratchStorage, startToolRun } from '../../support/tool-run.ts';

async function start(options: McpOptions = {}) {
  const { store, secrets } = await scratchStorage();
  const problems = new Map<string, string | undefined>();
  let skipped = 0;
  const mcp = new McpServers({
    secrets: secretAccess({ secrets }),
    clock: { ...systemClock, now: () => Date.now() + skipped },
    onStatus: (name, problem) => problems.set(name, problem),
    ...options,
  });
  onTestFinished(() => mcp.close());
  return { store, secrets, mcp, problems, skipMinute: () => (skipped += 60_000) };
}

/** A process that has ended but that nobody has collected yet does not count. */
function isRunning(pid: number) {
  const state = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout;
  return /^\s*[^Z\s]/.test(state);
}

test('the real servers work side by side over stdio', async () => {
  const env = { ...process.env, SOME_KEY: 'dummy-inherited' };
  const { store, secrets, mcp } = await start({ env });
  await secrets.set('shop', 'dummy-shop-key');
  const folder = scratchFolder();
  const tools = await mcp.tools({
    all: { ...everythingServer, env: { SHOP: 'Key {{secret:shop}}' } },
    disk: { ...filesystemServer(folder), trust_read_only: true },
    off: { ...everythingServer, enabled: false },
  });
  const reach = Object.fromEntries(tools.map((tool) => [tool.name, tool.reach]));
  expect(reach).toMatchObject({
    'mcp.all.echo': 'outside',
    'mcp.disk.read_text_file': 'read-only',
    'mcp.disk.write_file': 'outside',
  });
  expect(reach).not.toHaveProperty(['mcp.off.echo']);

  const run = await startToolRun(store, tools);
  expect(await run.call('mcp.all.echo', { message: 'hi' })).toEqual({ content: 'Echo: hi' });
  expect(await run.refusal('mcp.all.get-sum', { a: 'one' })).toContain('Invalid arguments');
  const seen = JSON.parse(String((await run.call('mcp.all.get-env')).content));
  expect(seen.SHOP).toBe('Key [secret:shop]');
  expect(seen).not.toHaveProperty('SOME_KEY');
  expect((await run.call('mcp.all.get-tiny-image')).content).toContain('image/png');
  expect(readdirSync(run.folder)).toEqual([expect.stringMatching(/\.png$/)]);

  await run.call('mcp.disk.write_file', { path: join(folder, 'a.txt'), content: 'Kites' });
  expect(readFileSync(join(folder, 'a.txt'), 'utf8')).toBe('Kites');
  const missing = { path: join(folder, 'b.txt') };
  expect(await run.refusal('mcp.disk.read_text_file', missing)).toContain('ENOENT');
});

test('the real server works over streamable HTTP, with a secret in a header', async () => {
  const source = '@modelcontextprotocol/server-everything/dist/server/index.js';
  const { server, cleanup } = (await import(source)).createServer();
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
  await server.connect(transport);
  onTestFinished(() => cleanup(transport.sessionId));
  const elsewhere = await localSite('127.0.0.1');
  const site = await localSite('127.0.0.1', {
    '/mcp': (response, { body }) =>
      transport.handleRequest(response.req, response, parseJson(body)),
    '/moved': redirectTo(elsewhere.url, 307),
  });
  const { store, secrets, mcp, problems } = await start();
  await secrets.set('shop', 'dummy-shop-key');
  const headers = { 'X-Key': '{{secret:shop}}' };
  const tools = await mcp.tools({
    web: { url: `${site.url}/mcp`, headers },
    moved: { url: `${site.url}/moved`, headers },
  });
  const run = await startToolRun(store, tools);
  expect(await run.call('mcp.web.echo', { message: 'hi' })).toEqual({ content: 'Echo: hi' });
  expect(site.requests[0]?.headers['x-key']).toBe('dummy-shop-key');
  expect(problems.get('moved')).toBeDefined();
  expect(elsewhere.connections).toEqual([]);

  site.routes['/mcp'] = (response) => response.writeHead(401).end();
  expect(await run.refusal('mcp.web.echo', { message: 'hi' })).toContain('refused the credentials');
  expect(problems.get('web')).toContain('401');
});

test('a server that will not start costs only its own tools, and says why', async () => {
  const { secrets, mcp, problems } = await start();
  await secrets.set(BENCH_TOKEN_SECRET, 'dummy-bench-token');
  const tools = await mcp.tools({
    good: faultyServer,
    absent: { command: './no-such-program' },
    broken: { command: process.execPath, args: ['-e', 'throw new Error("no config")'] },
    greedy: { ...faultyServer, env: { TOKEN: `{{secret:${BENCH_TOKEN_SECRET}}}` } },
  });
  expect(tools.map(({ name }) => name)).toEqual(['mcp.good.pids', 'mcp.good.hang', 'mcp.good.die']);
  expect(Object.fromEntries(problems)).toEqual({
    good: undefined,
    absent: './no-such-program was not found.',
    broken: 'It stopped. Its last words: Error: no config',
    greedy: expect.stringContaining('no tool gets it'),
  });
});

test('a server that dies is reported, cleaned up after, and started again later', async () => {
  const { store, mcp, problems, skipMinute } = await start();
  const servers = { one: faultyServer, two: faultyServer };
  const run = await startToolRun(store, await mcp.tools(servers));
  const pidsOf = async (name: string): Promise<number[]> =>
    JSON.parse(String((await run.call(`mcp.${name}.pids`)).content));
  const first = await pidsOf('one');
  expect(first.filter(isRunning)).toEqual(first);

  expect(await run.refusal('mcp.one.die')).toContain('out of kites');
  expect(problems.get('one')).toContain('out of kites');
  expect(await mcp.tools(servers)).toHaveLength(3);
  skipMinute();
  await vi.waitFor(async () => expect(await mcp.tools(servers)).toHaveLength(6), 40_000);
  expect(problems.get('one')).toBeUndefined();

  const all = [...first, ...(await pidsOf('one')), ...(await pidsOf('two'))];
  await mcp.close();
  await vi.waitFor(() => expect(all.filter(isRunning)).toEqual([]), 20_000);
  expect(await run.refusal('mcp.two.pids')).toContain('not running');
});

test('a call that hangs is given up on, and the run goes on', async () => {
  const { store, mcp, problems } = await start({ callTimeoutMs: 200 });
  const run = await startToolRun(store, await mcp.tools({ slow: faultyServer }));
  expect(await run.refusal('mcp.slow.hang')).toContain('took effect is unknown');
  expect(problems.get('slow')).toBe('It did not answer hang within 0.2 s.');
  expect((await run.finish()).status).toBe('completed');
});

test('Settings can test a server and see its tools, or that it never answers', async () => {
  expect(await testMcp('disk', filesystemServer(scratchFolder()))).toMatchObject({
    ok: true,
    tools: expect.arrayContaining([
      { name: 'mcp.disk.write_file', description: expect.any(String) },
    ]),
  });
  const silent = { command: process.execPath, args: ['-e', 'setTimeout(() => {}, 60_000)'] };
  expect(await testMcp('silent', silent, { startTimeoutMs: 300 })).toEqual({
    ok: false,
    problem: 'It did not answer within 0.3 s of starting.',
  });
});
