// just-bash in a helper process with an empty environment, under Node's permission model.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, extname, join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { codeOf } from '../../../src-shared/failure.ts';
import { forkHelper, HelperPool } from '../../system/helper-pool.ts';
import type { Command, CommandResult } from './sandbox.ts';
import type { SandboxJobs } from './sandbox-process.ts';

const MOST_PROCESSES = 4;
/** Time to start, and for a command to stop by itself and hand over what it printed. */
const GRACE_SECONDS = 3;
const KILLED = 137;

// Before Node 25 permissions do not cover the network, and Python's sockets are built on Node's.
// As a flag, this also runs in each thread that the process starts.
const NO_SOCKETS = `
  import net from 'node:net';
  net.Socket.prototype.connect = net.Server.prototype.listen = () => {
    throw new Error('The sandbox has no network.');
  };
`;

/** Our own code and the installed packages. Never the project around them, which may hold data. */
function codePaths(): string[] {
  const file = fileURLToPath(import.meta.url);
  const isSource = extname(file) === '.ts';
  const root = join(dirname(file), isSource ? '../../..' : '..');
  const own = isSource ? [join(root, 'src-main'), join(root, 'src-shared')] : [dirname(file)];

  const require = createRequire(import.meta.url);
  const found = (require.resolve.paths('just-bash') ?? []).find((folder) =>
    existsSync(join(folder, 'just-bash')),
  );
  // A package manager may link a package into place, and keeps its dependencies by the real one.
  const [outermost] = require.resolve('just-bash').split(`${sep}node_modules${sep}`);
  const packages = [found, `${outermost}${sep}node_modules`].filter((path) => path !== undefined);
  // Node adds the star only for a folder on the disk, and one inside app.asar is not.
  const folders = [...new Set([...own, ...packages])].map((folder) => join(folder, '*'));
  return [...folders, join(root, 'package.json')];
}

/** Options for a Node process that can read our code and the folder, and write only the folder. */
export function confinedTo(folder: string): { execArgv: string[]; cwd: string } {
  const execArgv = [
    '--permission',
    '--allow-worker',
    `--import=data:text/javascript,${encodeURIComponent(NO_SOCKETS)}`,
    ...[...codePaths(), folder].map((path) => `--allow-fs-read=${path}`),
    `--allow-fs-write=${folder}`,
  ];
  // Node lets a thread read the working directory, whatever the flags say.
  return { execArgv, cwd: folder };
}

// All agents share it. Permissions are fixed at the start, so a process serves one folder.
export const sandboxPool = new HelperPool<SandboxJobs>({
  start: (folder) => forkHelper('sandbox-process', import.meta.url, confinedTo(folder)),
  size: MOST_PROCESSES,
});

/** However this settles, the command has stopped writing by then. */
export async function runInSandbox(command: Command, signal: AbortSignal): Promise<CommandResult> {
  const limits = { signal, seconds: command.seconds + GRACE_SECONDS, scope: command.folder };
  try {
    const result = await sandboxPool.run('run', command, limits);
    if (!result.limit) return result;
    // A command that was cut off may have left work running.
    await sandboxPool.release(command.folder);
    return { ...result, mayHaveWritten: true };
  } catch (error) {
    const limit = codeOf(error);
    if (limit !== 'time-limit' && limit !== 'memory-limit') throw error;
    return { exitCode: KILLED, stdout: '', stderr: '', mayHaveWritten: true, limit };
  }
}
