import { mkdir, mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { Failure } from '../../../src-shared/failure.ts';
import {
  type Program,
  type ProgramResult,
  type RunOptions,
  runProgram,
} from '../../system/child-process.ts';
import type { RailContext } from '../rail-context.ts';
import { discard } from '../../system/discard.ts';

const MAX_OUTPUT_MEGABYTES = 8;
const QUOTED_ERROR_CHARACTERS = 2000;

/** Runs a rail's program in its working folder. Returns only if it exited by itself. */
export async function runCommand(
  context: RailContext,
  label: string,
  program: Program,
  options: Partial<RunOptions>,
): Promise<ProgramResult> {
  const { timeoutMs = context.settings.timeout_seconds * 1000 } = options;
  await mkdir(context.workDirectory, { recursive: true, mode: 0o700 });
  const result = await runProgram(program, {
    ...options,
    cwd: context.workDirectory,
    timeoutMs,
    maxOutputBytes: MAX_OUTPUT_MEGABYTES * 1024 * 1024,
  });
  switch (result.ended) {
    case 'exit':
      return result;
    case 'timeout': {
      const advice = options.timeoutMs ? '' : ' If it needs longer, raise model.timeout_seconds.';
      const message = `${label} did not finish within ${timeoutMs / 1000} seconds and was stopped.`;
      throw new Failure('attempt', 'timeout', message + advice);
    }
    case 'flood': {
      const message = `${label} flooded its output with more than ${MAX_OUTPUT_MEGABYTES} MB and was stopped.`;
      throw new Failure('attempt', 'output_flood', message);
    }
    case 'not-started': {
      const message = `${label} could not be started (${result.stderr}). Check that it runs on this computer.`;
      throw new Failure('needs-owner', 'command_missing', message);
    }
  }
}

export function exitFailure(label: string, result: ProgramResult, reason?: string): Failure {
  const said = stripVTControlCharacters(reason || result.stderr.trim() || result.stdout.trim());
  const how = result.exitCode === null ? 'was killed' : `failed with exit code ${result.exitCode}`;
  const detail = said ? `: ${said.slice(-QUOTED_ERROR_CHARACTERS)}` : ' and printed nothing.';
  return new Failure('attempt', `exit_${result.exitCode ?? 'signal'}`, `${label} ${how}${detail}`);
}

/** A private folder for the files of one call, since several calls run at once. */
export async function withCallFolder<Result>(
  { workDirectory }: RailContext,
  use: (folder: string) => Promise<Result>,
): Promise<Result> {
  await mkdir(workDirectory, { recursive: true, mode: 0o700 });
  const folder = await mkdtemp(join(workDirectory, 'call-'));
  try {
    return await use(folder);
  } finally {
    await discard(folder);
  }
}
