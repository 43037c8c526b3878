import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeArchive } from '../../../src-main/backup/archive.ts';
import { backUpAgent, previewBackup, restoreAgent } from '../../../src-main/backup/backup.ts';
import { BENCH_TOKEN_SECRET } from '../../../src-shared/config.ts';
import { testAgent, testHarness } from '../../support/agent.ts';
import { pythonFolder1x } from '../../support/python-folder.ts';
import { scratchFolder } from '../../support/scratch.ts';

const PASSPHRASE = 'café lamp violin';
const TOKEN = 'dummy-token-to-keep';
const identity = {
  id: 'wren',
  name: 'Wren',
  company: 'Acme',
  mode: 'Autonomous',
  intelligence: 'Fable',
  harness: 'Toll Harness',
};

async function backedUp() {
  const scene = await testAgent({ config: { agent: identity } });
  const { agent } = scene;
  await agent.secrets.set(BENCH_TOKEN_SECRET, TOKEN);
  agent.store.state.set('kept', 42);
  const bytes = randomBytes(2_500_000);
  const sha256 = await agent.store.artifacts.keep(bytes);
  const folder = agent.store.artifacts.folder('run');
  writeFileSync(join(folder, 'empty.txt'), '');
  symlinkSync(agent.configPath, join(folder, 'link'));
  const path = join(scratchFolder(), 'wren.tollbackup');
  await agent.asRunner(() => backUpAgent(agent, path, PASSPHRASE));
  return { ...scene, path, bytes, sha256 };
}

const agentFolders = (home: string) =>
  existsSync(join(home, 'agents')) ? readdirSync(join(home, 'agents')) : [];

test('a running agent moves to another home whole, and arrives paused', async () => {
  const { path, bytes, sha256 } = await backedUp();
  expect(readFileSync(path).includes(TOKEN)).toBe(false);
  expect(await previewBackup(path, PASSPHRASE)).toMatchObject({
    name: 'Wren',
    company: 'Acme',
    bench: 'standalone',
  });

  const restored = await restoreAgent(testHarness(), path, PASSPHRASE.normalize('NFD'));
  expect(restored.summary()).toMatchObject({ id: 'wren', paused: true });
  expect(await restored.secrets.get(BENCH_TOKEN_SECRET)).toBe(TOKEN);
  expect(restored.store.state.get('kept')).toBe(42);
  expect(readFileSync(restored.store.artifacts.pathOf(sha256)).equals(bytes)).toBe(true);
  expect(readdirSync(restored.store.artifacts.folder('run'))).toEqual(['empty.txt']);
});

test('an agent that came from the Python harness keeps its id and its token', async () => {
  const { agent } = await testAgent({
    configPath: pythonFolder1x(scratchFolder(), { token: TOKEN }).configPath,
  });
  const path = join(scratchFolder(), 'moth.tollbackup');
  await backUpAgent(agent, path, PASSPHRASE);
  const restored = await restoreAgent(testHarness(), path, PASSPHRASE);
  expect(restored.id).toBe(agent.id);
  expect(await restored.secrets.get(BENCH_TOKEN_SECRET)).toBe(TOKEN);
});

test('a wrong passphrase and a changed, cut or foreign file each restore nothing', async () => {
  const { path } = await backedUp();
  const whole = readFileSync(path);
  const changed = Buffer.from(whole);
  changed[whole.length >> 1] ^= 1;
  const harness = testHarness();
  const cases = [
    [whole, 'another passphrase', 'wrong_passphrase'],
    [changed, PASSPHRASE, 'backup_damaged'],
    [whole.subarray(0, -22), PASSPHRASE, 'backup_damaged'],
    [
      Buffer.concat([whole.subarray(0, 10), Buffer.of(2), whole.subarray(11)]),
      PASSPHRASE,
      'backup_too_new',
    ],
    [Buffer.from('version: 1'), PASSPHRASE, 'not_a_backup'],
    [Buffer.alloc(0), PASSPHRASE, 'not_a_backup'],
  ] as const;
  for (const [contents, passphrase, code] of cases) {
    writeFileSync(path, contents);
    await expect(restoreAgent(harness, path, passphrase)).rejects.toMatchObject({ code });
    expect(agentFolders(harness.machine.home)).toEqual([]);
  }
});

test('a backup cannot write outside the new agent’s data', async () => {
  const folder = scratchFolder();
  const [path, source] = [join(folder, 'odd.tollbackup'), join(folder, 'source')];
  writeFileSync(source, 'x');
  const settings =
    'version: 1\nmodel: { adapter: anthropic }\nagent: { id: a, name: A, company: C }';
  const manifest = { agentId: 'a', name: 'A', madeAt: '', settings, secrets: {}, bytes: 1 };
  await writeArchive(path, PASSPHRASE, {
    manifest,
    files: [{ name: 'objects/../../../out', path: source }],
  });
  const harness = testHarness();
  await expect(restoreAgent(harness, path, PASSPHRASE)).rejects.toMatchObject({
    code: 'backup_damaged',
  });
  expect(agentFolders(harness.machine.home)).toEqual([]);
});

test('a backup never makes a second copy, but takes the place of one whose folder is gone', async () => {
  const { harness, agent, path } = await backedUp();
  await expect(restoreAgent(harness, path, PASSPHRASE)).rejects.toMatchObject({
    code: 'agent_exists',
  });
  await harness.release(agent.configPath);
  rmSync(agent.configPath);
  await restoreAgent(harness, path, PASSPHRASE);
  expect(await harness.entries()).toMatchObject([{ ok: true, id: 'wren' }]);
});

test('a short passphrase or a cancelled backup leaves the earlier file as it was', async () => {
  const { agent, path } = await backedUp();
  const before = readFileSync(path);
  await expect(backUpAgent(agent, path, 'short')).rejects.toMatchObject({
    code: 'short_passphrase',
  });
  const cancel = new AbortController();
  const options = { signal: cancel.signal, onProgress: () => cancel.abort() };
  await expect(backUpAgent(agent, path, PASSPHRASE, options)).rejects.toThrow(/abort/);
  expect(readFileSync(path).equals(before)).toBe(true);
  expect(readdirSync(join(path, '..'))).toEqual(['wren.tollbackup']);
});
