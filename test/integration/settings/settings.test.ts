import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  removeGrant,
  removeServer,
  saveGrant,
  saveServer,
} from '../../../src-main/settings/connections.ts';
import { saveRail } from '../../../src-main/settings/change-rail.ts';
import { changeSettings, readSettings, savedKeys } from '../../../src-main/settings/settings.ts';
import { BENCH_TOKEN_SECRET } from '../../../src-shared/config.ts';
import { testAgent } from '../../support/agent.ts';
import { pythonFolder0x, pythonFolder1x } from '../../support/python-folder.ts';
import { scratchFolder } from '../../support/scratch.ts';

test.each([
  ['0.x', pythonFolder0x],
  ['1.x', pythonFolder1x],
])('a %s file takes every change and keeps its comments', async (_version, folderOf) => {
  const { configPath } = folderOf(scratchFolder());
  appendFileSync(configPath, '# mine\n');
  const { agent } = await testAgent({ configPath });
  const same = {
    instructions: 'Be brief.',
    focus: 'Music.',
    spend: { day_usd: 3 },
    memory: true,
    line: 'auto',
    maxOpenDeals: 2,
    policies: { outside: 'ask' },
  } as const;
  await changeSettings(agent, { ...same, mode: 'Supported' });
  await saveRail(agent, { rail: 'external', command: 'brain "two words"' });
  expect(await readSettings(agent)).toMatchObject({ ...same, mode: 'supported' });
  expect(agent.config().model).toMatchObject({
    adapter: 'external',
    command: ['brain', 'two words'],
  });
  expect(readFileSync(configPath, 'utf8')).toContain('# mine');

  await changeSettings(agent, { mode: 'Autonomous', spend: { day_usd: null }, instructions: ' ' });
  const { mode, policies, spend, instructions } = await readSettings(agent);
  expect({ mode, policies, spend, instructions }).toEqual({
    mode: 'autonomous',
    policies: { outside: 'deny' },
    spend: {},
    instructions: '',
  });
  await expect(changeSettings(agent, { policies: { outside: 'ask' } })).rejects.toThrow(
    /Autonomous/,
  );
});

test('a tool that is switched on is really offered, and one that is switched off is not', async () => {
  const { agent } = await testAgent();
  await changeSettings(agent, { tools: { 'web.fetch': true, 'files.write': false }, todos: true });
  const offered = (await agent.tools()).map(({ name }) => name);
  expect(offered).toEqual(expect.arrayContaining(['web.fetch', 'todo.update', 'files.read']));
  expect(offered).not.toContain('files.write');
});

test('a saved key never follows the agent to another server', async () => {
  const { agent } = await testAgent();
  await saveRail(agent, { rail: 'openai', model: 'a' }, ' "dummy-vendor-key"\n');
  expect(await agent.secrets.get('openai_api_key')).toBe('dummy-vendor-key');
  await saveRail(agent, { rail: 'openai', model: 'b' });
  expect(await savedKeys(agent)).toMatchObject({ model: true });
  await saveRail(agent, { rail: 'openai', model: 'b', modelUrl: 'http://127.0.0.1:1/v1' });
  expect(await savedKeys(agent)).toMatchObject({ model: false });
  await expect(saveRail(agent, { rail: 'openai' })).rejects.toThrow("Give the model's id.");
});

test('an MCP server’s secrets are stored, kept through a change, and deleted with it', async () => {
  const { agent } = await testAgent();
  const form = {
    name: 'notes',
    transport: 'command',
    target: 'notes --all',
    trustReadOnly: false,
  } as const;
  await saveServer(agent, { ...form, values: [{ name: 'KEY', value: 'dummy-server-key' }] }, true);
  const [shown] = (await readSettings(agent)).servers;
  expect(shown.values).toEqual([{ name: 'KEY', value: '' }]);
  await expect(saveServer(agent, shown, true)).rejects.toThrow(/already/);

  await saveServer(agent, { ...shown, transport: 'url', target: 'http://127.0.0.1:1/mcp' }, false);
  const [secret] = await agent.secrets.names();
  expect(agent.config().mcp.servers.notes).toMatchObject({
    headers: { KEY: `{{secret:${secret}}}` },
    args: [],
  });
  expect(await agent.secrets.get(secret)).toBe('dummy-server-key');
  await removeServer(agent, 'notes');
  expect(await agent.secrets.names()).toEqual([]);
});

test('a grant cannot overwrite the token or a key, and needs a real site', async () => {
  const { agent } = await testAgent();
  const grant = { name: 'WEATHER', value: 'dummy-weather-key', hosts: 'api.example.com' };
  for (const name of [BENCH_TOKEN_SECRET, 'OPENAI_API_KEY', 'AGENT_MAIL', 'two words']) {
    await expect(saveGrant(agent, { ...grant, name })).rejects.toMatchObject({
      code: 'bad_connection',
    });
  }
  for (const hosts of ['', '*', 'ftp://example.com']) {
    await expect(saveGrant(agent, { ...grant, hosts })).rejects.toThrow(/site/);
  }
  expect(await agent.secrets.names()).toEqual([]);

  await saveGrant(agent, grant);
  await saveGrant(agent, { ...grant, value: '', hosts: 'a.example.com; b.example.com:8443' });
  expect((await readSettings(agent)).grants).toEqual([
    { name: 'WEATHER', hosts: ['a.example.com', 'b.example.com:8443'] },
  ]);
  await removeGrant(agent, 'WEATHER');
  expect(await agent.secrets.names()).toEqual([]);
});

test.each([
  ['UTF-8 with a mark', Buffer.from('\ufeffCafés, up to €5\n')],
  ['UTF-16', Buffer.from('\ufeffCafés, up to €5\r\n', 'utf16le')],
  ['the Windows code page', Buffer.from('Caf\xe9s, up to \x805\r\n', 'latin1')],
])('a focus that an editor saved as %s is shown as it was written', async (_encoding, bytes) => {
  const { agent } = await testAgent();
  writeFileSync(join(agent.dataDirectory, 'focus.md'), bytes);
  expect((await readSettings(agent)).focus).toBe('Cafés, up to €5');
});
