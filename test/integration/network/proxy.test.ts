import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { expect, test } from 'vitest';
import { findBrowser } from '../../../src-main/capabilities/index.ts';
import { callTool, complete } from '../../../src-main/rails/scripted.ts';
import { parseJson } from '../../../src-shared/json.ts';
import { writeAgentFile } from '../../support/agent.ts';
import { agentBehindProxy, companyNetwork } from '../../support/behind-proxy.ts';
import { PROXY_PASSWORD } from '../../support/company-network.ts';
import { localSite } from '../../support/local-site.ts';
import { standInModel } from '../../support/rail-scene.ts';
import { requireSystemPart } from '../../support/system-part.ts';
import { testTerminal } from '../../support/terminal.ts';

const WATCH = ['market', 'watch', '--interval', '0.05'];

test.for(['attention', 'items'] as const)(
  "on the %s line, a deal is delivered through tinyproxy and the company's authority",
  async (line, context) => {
    const terminal = testTerminal();
    const { bench, network, configPath } = await agentBehindProxy(context, terminal.env, line);
    const want = await bench.postWant({ script: {} });
    const { child, ended } = terminal.start([...WATCH, configPath], { env: network.env });
    await Promise.race([
      bench.untilDelivered(want.id),
      ended.then(({ stderr }) => expect.fail(stderr)),
    ]);
    child.kill();
    await ended;
    expect(new Set(network.tunnels)).toEqual(new Set(['bench.test:443', 'model.test:443']));
  },
);

test('doctor names a fault of the proxy or the certificate for what it is', async (context) => {
  const terminal = testTerminal();
  const { network, configPath } = await agentBehindProxy(context, terminal.env, 'items');
  const examine = async (change: object) => {
    const env = { ...network.env, ...change };
    const report = await terminal.run(['doctor', configPath, '--json'], { env });
    expect(report.stdout).not.toContain(PROXY_PASSWORD);
    return report.json().checks.find(({ name }) => name === 'network');
  };
  const failed = (detail: string, fix: string) => ({
    status: 'failed',
    detail: expect.stringContaining(detail),
    fix: expect.stringContaining(fix),
  });
  expect(await examine({})).toMatchObject({
    status: 'ok',
    detail: expect.stringContaining(network.host),
  });
  expect(await examine({ SSL_CERT_FILE: '' })).toMatchObject(
    failed('not trusted', "system's store"),
  );
  expect(await examine({ HTTPS_PROXY: network.host })).toMatchObject(
    failed('asks for a password', 'login'),
  );
  expect(await examine({ HTTPS_PROXY: `owner:wrong@${network.host}` })).toMatchObject(
    failed('refused the user name and password', 'login'),
  );
  expect(await examine({ HTTPS_PROXY: '127.0.0.1:1' })).toMatchObject(
    failed('could not be used', 'Correct HTTPS_PROXY'),
  );
});

test('a service carries the proxy and the certificates, and its unit holds no password', async (context) => {
  requireSystemPart(context, process.platform === 'linux', 'needs systemd');
  const terminal = testTerminal();
  const { bench, network, configPath } = await agentBehindProxy(context, terminal.env, 'items');
  expect((await terminal.run(['install-service', configPath], { env: network.env })).code).toBe(0);
  const unit = readFileSync(join(terminal.units, readdirSync(terminal.units)[0]!), 'utf8');
  expect(unit).not.toContain(PROXY_PASSWORD);

  const carried = [...unit.matchAll(/^Environment="?(\w+)=([^"\n]*)/gm)];
  const env = Object.fromEntries(carried.map(([, name, value]) => [name, value]));
  expect(env).toMatchObject({ HTTPS_PROXY: `http://${network.host}` });
  const want = await bench.postWant();
  await terminal.run(['market', 'watch', configPath, '--once'], { env });
  expect(bench.effectsOf('proposal.filed')).toMatchObject([{ wantId: want.id }]);
});

test('the web tools, the browser, MCP and the update check use the proxy, and loopback goes direct', async (context) => {
  requireSystemPart(context, await findBrowser(process.env), 'no Chrome or Chromium');
  const site = await localSite('127.0.0.1', {
    '/': '<h1>Kites</h1>',
    '/latest': '{"tag_name": "v99.0.0"}',
    async '/mcp'(response, { body }) {
      const server = new McpServer({ name: 'notes', version: '1' });
      server.registerTool('greet', {}, () => ({ content: [{ type: 'text', text: 'Hello' }] }));
      const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
      await server.connect(transport);
      await transport.handleRequest(response.req, response, parseJson(body));
    },
  });
  const hosts = ['fetched.test', 'browsed.test', 'mcp.test', 'feed.test', 'other.test'];
  const network = await companyNetwork(
    context,
    Object.fromEntries(hosts.map((host) => [host, site.url])),
  );
  const model = await standInModel([
    callTool('web.fetch', { url: 'https://fetched.test/' }),
    callTool('browser.open', { url: 'https://browsed.test/' }),
    callTool('browser.observe'),
    callTool('mcp.notes.greet'),
    callTool('web.fetch', { url: site.url }),
    complete('Done.'),
  ]);
  const configPath = writeAgentFile({
    model: model.settings.openai,
    runtime: { tools: ['web.fetch', 'browser.open', 'browser.observe', 'result.complete'] },
    providers: { web: 'basic', browser: 'playwright' },
    network: { allow: ['fetched.test', 'browsed.test'] },
    mcp: { servers: { notes: { url: 'https://mcp.test/mcp' } } },
  });
  const terminal = testTerminal(network.env);
  await terminal.run(['run', configPath, '--goal', 'Look around']);
  const results = model.requests.at(-1)!.body.messages.filter(({ role }) => role === 'tool');
  expect(results.map(({ content }) => content)).toEqual(
    ['Kites', 'browsed.test', 'Kites', 'Hello', 'not on the public internet'].map((words) =>
      expect.stringContaining(words),
    ),
  );

  const env = {
    TOLL_HARNESS_UPDATE_CHECK: 'on',
    TOLL_HARNESS_UPDATE_URL: 'https://feed.test/latest',
  };
  expect((await terminal.run(['update-check', '--config', configPath], { env })).stdout).toContain(
    '99.0.0',
  );
  expect(new Set(network.tunnels)).toEqual(new Set(hosts.slice(0, 4).map((host) => `${host}:443`)));
}, 180_000);
