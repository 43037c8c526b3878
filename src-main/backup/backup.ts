import { randomUUID } from 'node:crypto';
import { lstat, mkdir, mkdtemp, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { benchKindOf } from '../../src-shared/config.ts';
import { InputError } from '../../src-shared/failure.ts';
import type { BackupPreview } from '../../src-shared/settings.ts';
import {
  type ArchivedFile,
  type ArchiveOptions,
  type OpenArchive,
  readArchive,
  writeArchive,
} from './archive.ts';
import { CONFIG_FILE, settingsOf } from '../config/load.ts';
import { saveAgentConfig, YAML_STYLE } from '../config/save.ts';
import { ConfigSource, readConfigSource } from '../config/source.ts';
import { programsNamedBy } from '../python-import/index.ts';
import { updateSetupRecord } from '../setup/index.ts';
import { isoTime } from '../system/clock.ts';
import { JOURNAL_FILE } from '../store/agent-store.ts';
import { identityOf, refuseListedIdentity } from '../core/identity.ts';
import { nameOf } from '../core/name.ts';
import type { Agent } from '../host/agent.ts';
import type { Harness } from '../host/harness.ts';
import { recordOwnerAction } from '../core/owner-action.ts';
import { fitsKeychain, hasKeychain, secretsOf } from '../core/secrets.ts';
import { discard } from '../system/discard.ts';

const SHORTEST_PASSPHRASE = 10;
const RESTORED_DATA = '.toll-harness';

/** Named one by one, since the lease and the open databases must never be read as files. */
const KEPT_BESIDE_JOURNAL = ['focus.md', 'objects', 'artifacts', 'documents'];

async function* filesAt(
  path: string,
  name: string,
): AsyncGenerator<ArchivedFile & { size: number }> {
  const stats = await lstat(path).catch(() => undefined);
  if (stats?.isFile()) yield { name, path, size: stats.size };
  if (!stats?.isDirectory()) return;
  for (const child of await readdir(path)) yield* filesAt(join(path, child), `${name}/${child}`);
}

/** A version 2 file may take its id from where it lies, and the id must survive the move. */
function portableSettings(agent: Agent): string {
  const { document } = readConfigSource(agent.configPath);
  if (agent.config().version === 2) document.setIn(['agent', 'id'], agent.id);
  return document.toString(YAML_STYLE);
}

export function checkPassphrase(passphrase: string): void {
  if (passphrase.trim().length >= SHORTEST_PASSPHRASE) return;
  const message = `Use at least ${SHORTEST_PASSPHRASE} characters. A few unrelated words work well.`;
  throw new InputError('short_passphrase', message);
}

/** Writes an agent's settings, secrets, record and files into one file. The agent may go on working. */
export async function backUpAgent(
  agent: Agent,
  path: string,
  passphrase: string,
  options?: ArchiveOptions,
): Promise<void> {
  checkPassphrase(passphrase);
  const secrets: Record<string, string> = {};
  for (const name of await agent.secrets.names()) {
    const value = await agent.secrets.get(name);
    if (value) secrets[name] = value;
  }
  const scratch = await mkdtemp(join(agent.dataDirectory, 'backup-'));
  try {
    // The record is copied first, so that every file that it names is there to be found.
    const snapshot = join(scratch, JOURNAL_FILE);
    await agent.store.database.backUpTo(snapshot);
    const files = [];
    for await (const file of filesAt(snapshot, JOURNAL_FILE)) files.push(file);
    for (const name of KEPT_BESIDE_JOURNAL) {
      for await (const file of filesAt(join(agent.dataDirectory, name), name)) files.push(file);
    }
    const manifest = {
      agentId: agent.id,
      name: nameOf(agent),
      madeAt: isoTime(agent.clock.now()),
      settings: portableSettings(agent),
      secrets,
      bytes: files.reduce((sum, { size }) => sum + size, 0),
    };
    await writeArchive(path, passphrase, { manifest, files }, options);
  } finally {
    await discard(scratch);
  }
  recordOwnerAction(agent, 'backed_up', 'Made a backup');
}

/** Reads only the head of a backup, and writes nothing. */
export function previewBackup(path: string, passphrase: string): Promise<BackupPreview> {
  return readArchive(path, passphrase, ({ manifest: { name, madeAt, bytes, settings } }) => {
    const config = settingsOf(new ConfigSource(CONFIG_FILE, settings));
    const company = config.agent?.company ?? null;
    const programs = programsNamedBy(config);
    return { name, company, madeAt, bytes, bench: benchKindOf(config), programs };
  });
}

/**
 * Makes a new folder in this home and lists the agent, paused, since the computer that it came from
 * may still be running it. It takes the place of a listed copy only if that one cannot be opened.
 */
export function restoreAgent(
  harness: Harness,
  path: string,
  passphrase: string,
  options?: ArchiveOptions,
): Promise<Agent> {
  return readArchive(path, passphrase, async (archive) => {
    const { agentId, name } = archive.manifest;
    const twin = (await harness.entries()).find(({ id }) => id === agentId);
    if (twin?.ok) {
      const message = `${name} is already here, and two copies would act twice. Remove that one first, in its Settings.`;
      throw new InputError('agent_exists', message);
    }
    const { settings, secrets } = archive.manifest;
    const config = settingsOf(new ConfigSource(CONFIG_FILE, settings));
    const identity = identityOf(CONFIG_FILE, config);
    const token = (): Promise<string | undefined> =>
      Promise.resolve(secrets[config.toll_bench.token_secret]);
    await refuseListedIdentity(harness.machine, identity && { ...identity, token }, {
      except: twin?.configPath,
    });
    const agent = await unpackAgent(harness, archive, options);
    updateSetupRecord(agent.dataDirectory, { restoredFrom: archive.manifest.madeAt });
    agent.bringBack();
    agent.pause();
    recordOwnerAction(agent, 'restored', 'Restored the agent from a backup');
    if (twin) await harness.remove(twin.id);
    return harness.add(agent.configPath);
  });
}

function belongsInBackup(name: string): boolean {
  return name === JOURNAL_FILE || KEPT_BESIDE_JOURNAL.includes(name.split('/', 1)[0] ?? '');
}

async function unpackAgent(
  harness: Harness,
  archive: OpenArchive,
  options?: ArchiveOptions,
): Promise<Agent> {
  const folder = join(harness.machine.home, 'agents', randomUUID());
  const configPath = join(folder, CONFIG_FILE);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  try {
    await archive.unpack(join(folder, RESTORED_DATA), belongsInBackup, options);
    await writeFile(configPath, archive.manifest.settings, { mode: 0o600 });
    const useKeychain =
      Object.values(archive.manifest.secrets).every(fitsKeychain) && (await hasKeychain());
    const config = saveAgentConfig(configPath, {
      storage: { directory: RESTORED_DATA },
      secrets: { provider: useKeychain ? 'keychain' : 'file', directory: null },
    });
    const secrets = secretsOf(configPath, () => config);
    for (const [name, value] of Object.entries(archive.manifest.secrets)) {
      await secrets.set(name, value);
    }
    return await harness.open(configPath);
  } catch (error) {
    await discard(folder);
    throw error;
  }
}
