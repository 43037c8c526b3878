import { randomUUID } from 'node:crypto';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { McpServers } from '../../../src-main/capabilities/index.ts';
import { testMcpServer } from '../../../src-main/host/tools.ts';
import { callTool, complete } from '../../../src-main/rails/scripted.ts';
import { parseJson } from '../../../src-shared/json.ts';
import { testAgent } from '../../support/agent.ts';
import { localSite } from '../../support/local-site.ts';
import { standInModel } from '../../support/rail-scene.ts';
import { scratchStorage, startToolRun } from '../../support/tool-run.ts';

const text = (words: string) => ({ content: [{ type: 'text' as const, text: words }] });

/** A server over HTTP that keeps sessions, and answers 404 for one that it has ended. */
async function serverWith(register: (server: McpServer) => unknown) {
  const sessions = new Map<unknown, StreamableHTTPServerTransport>();
  const servers: McpServer[] = [];
  const site = await localSite('127.0.0.1', {
    async '/mcp'(response, { headers, body }) {
      const id = headers['mcp-session-id'];
      if (id && !sessions.has(id)) return response.writeHead(404).end();
      const transport: StreamableHTTPServerTransport =
        sessions.get(id) ??
        new StreamableHTTPServerTransport({
          sessionIdGenerator: randomUUID,
          onsessioninitialized: (made) => void sessions.set(made, transport),
        });
      if (!id) {
        servers.push(new McpServer({ name: 'notes', version: '1' }));
        register(servers.at(-1)!);
        await servers.at(-1)!.connect(transport);
      }
      return transport.handleRequest(response.req, response, parseJson(body));
    },
  });
  return { url: `${site.url}/mcp`, site, sessions, servers };
}

async function runWith(url: string) {
  const problems: unknown[] = [];
  const mcp = new McpServers({ onStatus: (_name, problem) => problem && problems.push(problem) });
  onTestFinished(() => mcp.close());
  const tools = () => mcp.tools({ notes: { url } });
  const run = await startToolRun((await scratchStorage()).store, await tools());
  return { run, problems, names: async () => (await tools()).map(({ name }) => name) };
}

test('a call in a session that has ended is made once, in a new one', async () => {
  let added = 0;
  const { url, sessions } = await serverWith((server) =>
    server.registerTool('add', {}, () => text(`Added ${(added += 1)}`)),
  );
  const { run, problems } = await runWith(url);
  await run.call('mcp.notes.add');
  sessions.clear();
  expect(await run.call('mcp.notes.add')).toEqual({ content: 'Added 2' });
  expect([sessions.size, problems]).toEqual([1, []]);
});

test("the list of tools follows the server's changes", async () => {
  const { url, site, servers } = await serverWith((server) =>
    server.registerTool('first', {}, () => text('')),
  );
  const { names } = await runWith(url);
  await expect.poll(() => site.requests.some(({ method }) => method === 'GET')).toBe(true);
  servers[0]!.registerTool('second', {}, () => text(''));
  await expect.poll(names).toEqual(['mcp.notes.first', 'mcp.notes.second']);
});

test('a structured result reaches the model unless the text holds it already', async () => {
  const structuredContent = { rows: [{ name: 'Kite', price: 12 }] };
  const json = JSON.stringify(structuredContent);
  const { url } = await serverWith((server) => {
    server.registerTool('summary', {}, () => ({ ...text('Found 1.'), structuredContent }));
    server.registerTool('copy', {}, () => ({ ...text(json), structuredContent }));
  });
  const { run } = await runWith(url);
  expect(await run.call('mcp.notes.summary')).toEqual({ content: `Found 1.\n${json}` });
  expect(await run.call('mcp.notes.copy')).toEqual({ content: json });
});

test('an argument whose name a vendor refuses travels under another', async () => {
  const { url } = await serverWith((server) =>
    server.registerTool('list', { inputSchema: { $top: z.number() } }, ({ $top }) =>
      text(`Top ${$top}`),
    ),
  );
  const model = await standInModel(({ body }, index) => {
    const { input_schema } = body.tools.find(({ name }) => name === 'mcp__notes__list');
    expect(Object.keys(input_schema.properties)).toEqual([expect.stringMatching(/^[\w.-]+$/)]);
    return index > 0
      ? complete('Done.')
      : callTool('mcp.notes.list', { [input_schema.required[0]]: 3 });
  });
  const config = { model: model.settings.anthropic, mcp: { servers: { notes: { url } } } };
  const { agent } = await testAgent({ config, env: model.env });
  expect(await agent.goals.run('List them')).toMatchObject({ status: 'completed' });
  expect(JSON.stringify(model.requests[1]!.body.messages)).toContain('Top 3');
});

test('tools beyond what the model takes are left out, and the owner is told whose', async () => {
  const { url } = await serverWith((server) => {
    for (let count = 0; count < 125; count += 1)
      server.registerTool(`t${count}`, {}, () => text(''));
  });
  const model = await standInModel([complete('Done.')]);
  const config = { model: model.settings.openai, mcp: { servers: { notes: { url } } } };
  const { agent } = await testAgent({ config });
  expect(await agent.goals.run('Finish')).toMatchObject({ status: 'completed' });
  expect(model.requests[0]!.body.tools).toHaveLength(128);
  expect(agent.store.inbox.list().map(({ title }) => title)).toContain(
    'Some tools of the MCP server notes are left out',
  );
  expect(await testMcpServer(agent, 'notes', { url })).toMatchObject({
    warning: expect.stringContaining('128 tools in all'),
  });
});
