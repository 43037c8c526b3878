import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { modelSettings } from '../../src-shared/config.ts';
import { messageOf } from '../../src-shared/failure.ts';
import {
  probeBedrock,
  type ProbeOptions,
  type ProbeReport,
  type ProbeRow,
} from '../rails/bedrock/probe.ts';
import { CHECKPOINT_GOAL } from '../rails/prompts/checks.ts';
import type { Harness } from '../host/harness.ts';
import { railContext } from '../core/rail.ts';

export interface AwsAccount {
  region: string;
  profile?: string;
}

export interface CanaryRow extends Pick<ProbeRow, 'intelligence' | 'provider' | 'identifier'> {
  completed: boolean;
  run_id: string | null;
  error: string | null;
}

const CANARY_TOOLS = ['state.load', 'state.save', 'result.complete', 'result.fail'];
const CANARY_TURNS = 6;

export function probeAccount(
  { machine }: Harness,
  { region, profile }: AwsAccount,
  options: ProbeOptions,
): Promise<ProbeReport> {
  const settings = modelSettings.parse({ adapter: 'bedrock', region, profile });
  return probeBedrock(railContext(settings, machine), options);
}

/** An agent needs tools, so a model that only talks is left out. */
export function usableRows({ results }: ProbeReport): ProbeRow[] {
  return results.filter((row) => row.tool_use_supported);
}

function configPathFor(folder: string, { intelligence }: ProbeRow): string {
  return resolve(folder, intelligence.toLowerCase().replace(/[^a-z0-9]+/g, '-'), 'agent.yaml');
}

async function writeConfig(
  path: string,
  { region, profile }: AwsAccount,
  row: ProbeRow,
  runtime?: object,
): Promise<void> {
  const model = { adapter: 'bedrock', model_id: row.identifier, region, profile };
  await mkdir(join(path, '..'), { recursive: true });
  await writeFile(path, stringify({ version: 1, model, runtime }), { mode: 0o600 });
}

/** Writes an agent folder for each row, and leaves alone any that exists. Returns the new files. */
export async function writeAgentFolders(
  folder: string,
  account: AwsAccount,
  rows: ProbeRow[],
): Promise<string[]> {
  const fresh = rows.filter((row) => !existsSync(configPathFor(folder, row)));
  for (const row of fresh) await writeConfig(configPathFor(folder, row), account, row);
  return fresh.map((row) => configPathFor(folder, row));
}

/** One real run, in a folder of its own under `folder`, that must save a checkpoint and complete. */
export async function runCanary(
  harness: Harness,
  account: AwsAccount,
  row: ProbeRow,
  { folder, signal }: { folder: string; signal: AbortSignal },
): Promise<CanaryRow> {
  const { intelligence, provider, identifier } = row;
  const model = { intelligence, provider, identifier };
  const path = configPathFor(join(folder, 'bedrock-canary'), row);
  await writeConfig(path, account, row, { max_iterations: CANARY_TURNS, tools: CANARY_TOOLS });
  try {
    const run = await (await harness.open(path)).goals.run(CHECKPOINT_GOAL, signal);
    signal.throwIfAborted();
    const completed = run.status === 'completed' && run.checkpoint.revision > 0;
    const error =
      run.status === 'completed'
        ? 'It completed without saving a checkpoint.'
        : (run.suspension?.message ??
          `The run ended as ${run.status}: ${JSON.stringify(run.result)}`);
    return { ...model, completed, run_id: run.run_id, error: completed ? null : error };
  } catch (error) {
    signal.throwIfAborted();
    return { ...model, completed: false, run_id: null, error: messageOf(error) };
  }
}
