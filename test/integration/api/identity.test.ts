import { cpSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { createDemoBrain } from '../../../src-main/rails/demo/index.ts';
import { Setup } from '../../../src-main/setup/index.ts';
import { BENCH_TOKEN_SECRET } from '../../../src-shared/config.ts';
import { writeAgentFile } from '../../support/agent.ts';
import { connect, openApi } from '../../support/api.ts';
import { startTestBench } from '../../support/practice.ts';
import { pythonFolder1x } from '../../support/python-folder.ts';
import { scratchFolder } from '../../support/scratch.ts';

const PASSPHRASE = 'correct horse battery staple';
const WITH_TOKEN = {
  registered: true,
  rail: 'claude_code',
  bench: 'live',
  secrets: 'file',
} as const;
const TWIN = { code: 'agent_exists', message: expect.stringContaining('would act twice') };

async function scene() {
  const bench = await startTestBench();
  const env = { ...process.env, TOLL_HARNESS_BASE_URL: bench.url };
  const api = openApi({ env, railFor: () => createDemoBrain() });
  const owner = connect(api);
  const { token } = await bench.registerAgent();
  async function connectToken(token: string) {
    await owner.call('wizard.save', { draft: { page: 'token', answers: WITH_TOKEN } });
    const state = await owner.call('wizard.submit', { secrets: { token } });
    await owner.call('wizard.close', {});
    return state;
  }
  async function importFolder(folder: string) {
    owner.choose(folder);
    const { id } = (await owner.call('import.choose', {}))!;
    const choices = { allowPrograms: true, stopPython: false, moveSecrets: false };
    return (await owner.call('import.run', { id, ...choices })).agentId;
  }
  const python = (token: string) =>
    pythonFolder1x(scratchFolder(), { url: bench.url, token }).folder;
  const listed = () => api.harness.registry.list();
  return { bench, api, ...owner, token, connectToken, importFolder, python, listed };
}

test('the token of a listed agent is refused on every way in', async () => {
  const { bench, api, call, choose, downloads, token, connectToken, importFolder, python, listed } =
    await scene();
  await connectToken(token);
  const [first] = listed();

  await call('wizard.save', { draft: { page: 'token', answers: WITH_TOKEN } });
  await expect(call('wizard.lookUpToken', { token })).rejects.toMatchObject(TWIN);
  const refused = { step: 'answers', problems: [{ field: 'token', message: TWIN.message }] };
  expect(await connectToken(token)).toMatchObject(refused);
  const init = new Setup(api.harness, scratchFolder());
  expect(await init.submit(WITH_TOKEN, { secrets: { token } })).toMatchObject(refused);
  await expect(importFolder(python(token))).rejects.toMatchObject(TWIN);

  await connectToken((await bench.registerAgent({ name: 'Moth' })).token);
  const agentId = listed()[1].id;
  await expect(call('settings.replaceToken', { agentId, token })).rejects.toMatchObject(TWIN);

  await call('settings.backUp', { agentId: first.id, jobId: 'j', passphrase: PASSPHRASE });
  await call('settings.remove', { agentId: first.id });
  expect(await connectToken(token)).toMatchObject({ step: 'ready' });
  await expect(call('import.bringBack', { id: first.id })).rejects.toMatchObject(TWIN);
  choose(join(downloads, readdirSync(downloads)[0]));
  const { id } = (await call('restore.choose', {}))!;
  await expect(
    call('restore.run', { id, passphrase: PASSPHRASE, jobId: 'j' }),
  ).rejects.toMatchObject(TWIN);
  expect(listed()).toHaveLength(2);
});

test("an imported agent with no maker id takes no other agent's token, and keeps its own", async () => {
  const { bench, api, call, token, connectToken, importFolder, python } = await scene();
  const agentId = await importFolder(python(token));
  const other = await bench.registerAgent({ name: 'Other' });
  await expect(
    call('settings.replaceToken', { agentId, token: other.token }),
  ).rejects.toMatchObject({
    code: 'token_of_another_agent',
  });
  expect(await (await api.harness.agent(agentId)).secrets.get(BENCH_TOKEN_SECRET)).toBe(token);
  expect(await connectToken(token)).toMatchObject({ problems: [{ message: TWIN.message }] });
});

test('a copy of its folder that was never listed cannot run beside an agent', async () => {
  const { api, token, connectToken, listed } = await scene();
  await connectToken(token);
  const agent = await api.harness.agent(listed()[0].id);
  await api.harness.release(agent.configPath);
  const folder = scratchFolder();
  cpSync(dirname(agent.configPath), folder, { recursive: true });
  const [first, copy] = [await api.harness.open(agent.configPath), await api.harness.open(folder)];
  const run = () => copy.asRunner(async () => 'ran');
  await expect(first.asRunner(run)).rejects.toMatchObject({ code: 'identity_in_use' });
  expect(await run()).toBe('ran');
});

test('every removed copy of an agent can be brought back, and says when it left', async () => {
  const api = openApi();
  const { call, choose, downloads } = connect(api);
  const path = writeAgentFile({
    agent: { id: 'a1', name: 'Wren', company: 'Acme' },
    secrets: { provider: 'file' },
  });
  const { id: agentId } = await api.harness.add(path);
  await call('settings.backUp', { agentId, jobId: 'j', passphrase: PASSPHRASE });
  await call('settings.remove', { agentId });
  choose(join(downloads, readdirSync(downloads)[0]));
  const { id } = (await call('restore.choose', {}))!;
  await call('restore.run', { id, passphrase: PASSPHRASE, jobId: 'j' });
  await call('settings.remove', { agentId });

  const date = expect.stringMatching(/^\d{4}-/);
  const removed = await call('import.removed', {});
  expect(removed).toMatchObject([
    { id: agentId, removedAt: date, restoredFrom: date },
    { id: agentId, removedAt: date, restoredFrom: null, configPath: path },
  ]);
  await call('import.bringBack', { id: agentId, copy: removed[1].copy });
  expect(await call('agents.list', {})).toMatchObject([{ configPath: path }]);
  await expect(call('import.bringBack', { id: agentId })).rejects.toMatchObject(TWIN);
});

test('the practice deal is always scripted, and follows its agent through a restore', async () => {
  const api = openApi();
  const { call, choose, downloads } = connect(api);
  const { agentId } = await call('practice.demo', {});
  await call('agent.pause', { agentId });
  await call('settings.backUp', { agentId, jobId: 'j', passphrase: PASSPHRASE });
  await call('settings.remove', { agentId });
  choose(join(downloads, readdirSync(downloads)[0]));
  const { id } = (await call('restore.choose', {}))!;
  await call('restore.run', { id, passphrase: PASSPHRASE, jobId: 'j' });
  expect(await call('practice.demo', {})).toMatchObject({ agentId });

  await call('agent.pause', { agentId });
  await call('rail.save', { agentId, choice: { rail: 'external', command: 'paid-model' } });
  const again = await call('practice.demo', {});
  expect(await call('agents.list', {})).toMatchObject([
    { id: agentId, rail: 'external', paused: true },
    { id: again.agentId, rail: 'demo', name: 'Wren 2', paused: false },
  ]);

  await vi.waitFor(
    async () =>
      expect((await call('agents.glance', {}))[1]).toMatchObject({
        agentId: again.agentId,
        openDeals: 1,
        nextDeadline: { want: again.wantId },
      }),
    { timeout: 50_000, interval: 100 },
  );
});
