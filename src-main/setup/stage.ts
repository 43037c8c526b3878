import { existsSync } from 'node:fs';
import { InputError } from '../../src-shared/failure.ts';
import { dataDirectoryOf, loadAgentConfig } from '../config/load.ts';
import { readSetupRecord } from './record.ts';

/**
 * - `empty`: no file yet.
 * - `draft`: a setup that has no identity yet, whose answers may still change.
 * - `committed`: a setup that has, or may have, its identity so that only its model may change.
 * - `agent`: anything else.
 */
export type FolderStage = 'empty' | 'draft' | 'committed' | 'agent';

export function stageOf(configPath: string): FolderStage {
  if (!existsSync(configPath)) return 'empty';
  try {
    const config = loadAgentConfig(configPath);
    const record = readSetupRecord(dataDirectoryOf(configPath, config));
    if (record?.finished !== false) return 'agent';
    return record.sent || config.toll_bench.connected ? 'committed' : 'draft';
  } catch {
    return 'agent';
  }
}

export function alreadyAnAgent(configPath: string): InputError {
  return new InputError(
    'agent_exists',
    `${configPath} already exists. Use --resume to check that agent again, or --force to replace it with a new one.`,
  );
}
