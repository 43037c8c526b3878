import { realpathSync } from 'node:fs';
import type { JsonObject } from '../../../src-shared/json.ts';
import type { ToolContext, ToolOutcome } from '../../runtime/capability.ts';
import { MAX_FILE_BYTES, readRunFile } from '../../runtime/run-files.ts';
import { withOverflowSaved } from '../text/overflow.ts';
import { type FolderScan, scanFolder } from './folder-scan.ts';
import { describeLimit, ROOM_PER_COMMAND, ROOM_PER_FOLDER } from './limits.ts';
import { runInSandbox, sandboxPool } from './process-sandbox.ts';
import type { CommandResult, Room } from './sandbox.ts';

const MOST_LISTED = 50;
const NOT_FOUND =
  'Nothing can be installed. `ls /bin` lists the programs; python3 does sums and zip files.';

interface Changes {
  files: { path: string; size: number }[];
  removed: string[];
}

function roomLeft(used: Room): Room {
  const left = (what: keyof Room): number =>
    Math.max(0, Math.min(ROOM_PER_COMMAND[what], ROOM_PER_FOLDER[what] - used[what]));
  return { bytes: left('bytes'), entries: left('entries') };
}

/** Keeps in the journal every file that differs from `before`. */
async function keepChanges(
  folder: string,
  before: FolderScan,
  { run, callId }: ToolContext,
): Promise<Changes> {
  const after = scanFolder(folder).files;
  const files = [...after]
    .filter(([path, { stamp }]) => before.files.get(path)?.stamp !== stamp)
    .map(([path, { size }]) => ({ path, size }));
  for (const { path } of files.filter(({ size }) => size <= MAX_FILE_BYTES)) {
    const { bytes, kind } = await readRunFile(folder, path);
    await run.keepFile({ path, bytes, mediaType: kind.media_type, callId });
  }
  return { files, removed: [...before.files.keys()].filter((path) => !after.has(path)) };
}

async function describe(
  result: CommandResult,
  { files, removed }: Changes,
  context: ToolContext,
): Promise<JsonObject> {
  const stdout = await withOverflowSaved(result.stdout, context);
  const stderr = await withOverflowSaved(result.stderr, context);
  const notes = [
    stdout.note && `stdout: ${stdout.note}`,
    stderr.note && `stderr: ${stderr.note}`,
    result.stderr.includes(': command not found') && NOT_FOUND,
    files.length > MOST_LISTED && `${files.length} files changed; ${MOST_LISTED} are listed.`,
    removed.length > MOST_LISTED && `${removed.length} were removed; ${MOST_LISTED} are listed.`,
  ].filter(Boolean);
  return {
    exit_code: result.exitCode,
    stdout: stdout.text,
    stderr: stderr.text,
    files: files.slice(0, MOST_LISTED),
    ...(removed.length > 0 && { removed: removed.slice(0, MOST_LISTED) }),
    ...(notes.length > 0 && { note: notes.join(' ') }),
  };
}

/** Runs a script over the run's folder. The files that it wrote are kept however it ends. */
export async function runInFolder(
  { script, seconds }: { script: string; seconds: number },
  context: ToolContext,
): Promise<ToolOutcome> {
  const { run, signal } = context;
  const folder = realpathSync.native(run.filesFolder());
  run.onWakeEnd('sandbox', () => sandboxPool.release(folder));
  const before = scanFolder(folder);
  let result: CommandResult;
  try {
    result = await runInSandbox({ folder, script, seconds, room: roomLeft(before) }, signal);
  } catch (error) {
    await keepChanges(folder, before, context);
    throw error;
  }
  const changes = result.mayHaveWritten
    ? await keepChanges(folder, before, context)
    : { files: [], removed: [] };
  const output = await describe(result, changes, context);
  if (!result.limit) return { output };
  const message = describeLimit(result.limit, seconds);
  return { output: { error: message, limit: result.limit, ...output }, isError: true };
}
