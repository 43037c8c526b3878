import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { emailTools } from '../../../src-main/capabilities/index.ts';
import type { Agent } from '../../../src-main/host/agent.ts';
import { addDocument, listDocuments, testMcpServer } from '../../../src-main/host/tools.ts';
import { callTool, complete, scriptedRail } from '../../../src-main/rails/scripted.ts';
import { DEFAULT_TOOLS } from '../../../src-shared/config.ts';
import {
  BRAVE_KEY_SECRET,
  NEW_AGENT_PROVIDERS,
  NEW_AGENT_TOOLS,
  TOOL_CATALOGUE,
} from '../../../src-shared/tools.ts';
import { testAgent, writeAgentFile } from '../../support/agent.ts';
import { faultyServer } from '../../support/mcp-servers.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { scratchStorage, startToolRun } from '../../support/tool-run.ts';

const MAILBOX = `export default () => ({
  list: async ({ limit }) => [{ id: 't1', limit }],
  read: async (id) => ({ id }),
  reply: async (id, text) => ({ id, text }),
  send: async (email) => ({ sent: email.to }),
});`;

const runtime = { tools: NEW_AGENT_TOOLS };
const searchingRail = {
  ...scriptedRail([]),
  search: () => Promise.reject(new Error('Not called')),
  generateImage: () => Promise.reject(new Error('Not called')),
};

const namesOf = async (agent: Agent) => (await agent.tools()).map(({ name }) => name).sort();
const noticesOf = (agent: Agent) =>
  Object.fromEntries(agent.store.inbox.list().map(({ key, body }) => [key, body]));

function withMailbox(source: string, providers: object = {}, sections: object = {}) {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'mail.mjs'), source);
  const email = { email: 'module', email_module: './mail.mjs' };
  return writeAgentFile({ runtime, providers: { ...providers, ...email }, ...sections }, folder);
}

test('an agent that asks for nothing gets only the default tools', async () => {
  const { agent } = await testAgent({ rail: searchingRail });
  expect(await namesOf(agent)).toEqual([...DEFAULT_TOOLS].sort());
});

test('with everything on, the tools and their reach are those of the catalogue', async () => {
  const on = { enabled: true };
  const providers = { ...NEW_AGENT_PROVIDERS, browser_path: process.execPath };
  const configPath = withMailbox(MAILBOX, providers, { todos: on, memory: on, documents: on });
  const { agent } = await testAgent({ configPath, rail: searchingRail });
  const reachOf = (tools: readonly { name: string; reach: string }[]) =>
    Object.fromEntries(tools.map(({ name, reach }) => [name, reach]));
  expect(reachOf(await agent.tools())).toEqual(reachOf(TOOL_CATALOGUE));
  expect(noticesOf(agent)).toEqual({});
});

test('a listed tool with nothing behind it is not offered, and bench tools are left to the market', async () => {
  const tools = ['files.read', 'web.search', 'browser.open', 'email.list', 'toll_bench.call'];
  const config = { runtime: { tools }, providers: { web: 'basic' } };
  const { agent } = await testAgent({ config, rail: scriptedRail([]) });
  expect(await namesOf(agent)).toEqual(['files.read']);
});

test('the owner is told what is missing, until it is there', async () => {
  const providers = { search: 'brave', browser: 'playwright', browser_path: '/no/such/browser' };
  const { agent } = await testAgent({ config: { runtime, providers } });
  expect(await namesOf(agent)).not.toContain('web.search');
  expect(await namesOf(agent)).not.toContain('browser.open');
  expect(noticesOf(agent)).toEqual({
    'tool:search': expect.stringContaining(BRAVE_KEY_SECRET),
    'tool:browser': expect.stringContaining('/no/such/browser'),
  });
  await agent.secrets.set(BRAVE_KEY_SECRET, 'dummy-brave-key');
  expect(await namesOf(agent)).toContain('web.search');
  expect(noticesOf(agent)).not.toHaveProperty('tool:search');
});

test('agentcore means the local browser, with a notice', async () => {
  const providers = { browser: 'agentcore', browser_path: process.execPath };
  const { agent } = await testAgent({ config: { runtime, providers } });
  expect(await namesOf(agent)).toContain('browser.open');
  expect(noticesOf(agent)['tool:agentcore']).toContain('AgentCore');
});

test('a broken MCP server raises a notice while the run uses the others', async () => {
  const servers = { good: faultyServer, bad: { command: './missing' } };
  const rail = scriptedRail([callTool('mcp.good.pids'), complete('Done')]);
  const { agent } = await testAgent({ config: { mcp: { servers } }, rail });
  expect((await agent.goals.run('Use a server')).status).toBe('completed');
  expect(noticesOf(agent)).toEqual({ 'tool:mcp:bad': expect.stringContaining('was not found') });
  expect(await testMcpServer(agent, 'bad', servers.bad)).toMatchObject({ ok: false });

  const [result] = agent.store.journal.read({ kinds: ['tool.result'] });
  const [pid] = JSON.parse(String(result?.payload.output.content));
  await agent.stop();
  expect(() => process.kill(pid, 0)).toThrow('ESRCH');
});

test('a document added in Settings is found by the next run', async () => {
  const rail = scriptedRail([callTool('documents.search', { query: 'hours' }), complete('Nine')]);
  const { agent } = await testAgent({ config: { documents: { enabled: true } }, rail });
  const file = join(scratchFolder(), 'hours.txt');
  writeFileSync(file, 'We open at nine.');
  await addDocument(agent, file);
  expect(await listDocuments(agent)).toMatchObject([{ name: 'hours.txt' }]);
  await agent.goals.run('When do we open?');
  expect(JSON.stringify(rail.requests[1]?.messages)).toContain('We open at nine.');
});

test("the owner's own mailbox module backs the email tools", async () => {
  const { agent } = await testAgent({ configPath: withMailbox(MAILBOX) });
  const run = await startToolRun(agent.store, await agent.tools());
  expect(await run.call('email.list')).toEqual({ messages: [{ id: 't1', limit: 20 }] });
  expect(await run.call('email.read', { message_id: 't1' })).toEqual({ id: 't1' });
  const reply = { message_id: 't1', text: 'Yes', idempotency_key: 'k' };
  expect(await run.call('email.reply', reply)).toEqual({ id: 't1', text: 'Yes' });
  const email = { to: ['a@example.com'], subject: 'Hi', text: 'Hello' };
  expect(await run.call('email.send', email)).toEqual({ sent: email.to });
});

test('a mailbox module that does not fit is a one-line error', async () => {
  const { agent } = await testAgent({ configPath: withMailbox('export default { list() {} };') });
  await expect(agent.tools()).rejects.toThrow(
    /^providers\.email_module: .* no read\(\) function.*$/,
  );
});

test('an agent with such a mailbox makes no bid that it could not work on', async () => {
  const configPath = withMailbox('export default { list() {} };');
  const { agent } = await testAgent({ configPath, rail: searchingRail });
  const ask = { goal: 'Bid.', tools: [], finish: { by: 'answer' as const } };
  const { suspension } = await agent.runner.run({ purpose: 'bid', ...ask });
  expect(suspension).toMatchObject({ kind: 'needs-owner', code: 'bad_email_module' });
  expect(noticesOf(agent)['run:setup']).toContain('no read() function');
});

test("on the bench's mailbox, email.send points to an email act", async () => {
  const tools = emailTools({
    list: async () => [],
    read: async () => ({}),
    reply: async () => ({}),
  });
  const run = await startToolRun((await scratchStorage()).store, tools);
  const email = { to: ['a@example.com'], subject: 'Hi', text: 'Hello' };
  expect(await run.refusal('email.send', email)).toContain('toll_bench.propose_act');
});
