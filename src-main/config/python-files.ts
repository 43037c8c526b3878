import { existsSync, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { AgentConfig } from '../../src-shared/config.ts';
import { dataDirectoryOf, loadAgentConfig } from './load.ts';

export interface PythonFile {
  kind: 'history' | 'fleet' | 'cursor' | 'answer';
  path: string;
  /** The id under which Python 0.x knew the agent. */
  agentId?: string;
  /** Changes whenever the file does. */
  stamp: string;
}

const ITEM_FILE = /^[\w.:-]{1,128}\.json$/;

/** The files in which the Python harness, of either version, kept this agent's state. */
export function findPythonFiles(configPath: string, config: AgentConfig): PythonFile[] {
  if (config.version === 1) return filesOfVersion1(configPath, config);
  const dataDirectory = dataDirectoryOf(configPath, config);
  const outbox = join(dataDirectory, 'outbox');
  const answers = existsSync(outbox)
    ? readdirSync(outbox).filter((name) => ITEM_FILE.test(name))
    : [];
  return [
    ...filesBeforeUpgrade(configPath),
    ...present('cursor', join(dataDirectory, 'cursor.json')),
    ...answers.flatMap((name) => present('answer', join(outbox, name))),
  ];
}

/** False for an agent that was set up here, which no Python watcher can be running. */
export function mayBePythonAgent({ agent }: AgentConfig): boolean {
  return !agent?.harness.startsWith('Toll Harness Desktop');
}

function filesOfVersion1(configPath: string, config: AgentConfig): PythonFile[] {
  const agentId = config.agent?.id;
  const history = present(
    'history',
    join(dataDirectoryOf(configPath, config), 'harness.sqlite3'),
    agentId,
  );
  if (!agentId || !mayBePythonAgent(config)) return history;
  const ledger =
    config.fleet.database ?? join(homedir(), '.local/share/toll-harness/fleet.sqlite3');
  return [...history, ...present('fleet', resolve(dirname(configPath), ledger), agentId)];
}

/** Python 1.x sets the old file aside and leaves its history unused. We bring that in as well. */
function filesBeforeUpgrade(configPath: string): PythonFile[] {
  const oldPath = join(dirname(configPath), 'agent.0x.yaml');
  try {
    return filesOfVersion1(oldPath, loadAgentConfig(oldPath));
  } catch {
    return [];
  }
}

function present(kind: PythonFile['kind'], path: string, agentId?: string): PythonFile[] {
  const stats = [path, `${path}-wal`].map((file) => statSync(file, { throwIfNoEntry: false }));
  if (!stats[0]?.isFile()) return [];
  const stamp = stats.map((file) => (file ? `${file.size}@${file.mtimeMs}` : '')).join();
  return [{ kind, path, agentId, stamp }];
}
