// Shared by the launcher and the toolchain script, so it has no dependencies and keeps to syntax
// that old versions of Node can parse.
import { spawn, spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';

export const NODE_TOO_OLD =
  `Toll Harness needs Node 22.14 or newer (of Node 23, 23.6) and this is ${process.versions.node}: ` +
  'install a current one from https://nodejs.org and run the command again.';

/** These have Node-API 10. Without it, loading SQLite crashes the process with no message. */
export function isNewEnough(version) {
  const [major, minor] = version.replace(/^v/, '').split('.').map(Number);
  return major > 23 || (major === 23 && minor >= 6) || (major === 22 && minor >= 14);
}

function systemCacheFolder() {
  if (process.env.XDG_CACHE_HOME) return process.env.XDG_CACHE_HOME;
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Caches');
  if (process.platform === 'win32') {
    return process.env.LOCALAPPDATA || join(homedir(), 'AppData', 'Local');
  }
  return join(homedir(), '.cache');
}

export function cachePath(name) {
  return join(systemCacheFolder(), 'toll-harness-desktop', name);
}

/** The Node in the cache, if there is one that runs and is new enough. */
export function findCachedNode() {
  const node = join(cachePath('node'), process.platform === 'win32' ? 'node.exe' : 'bin/node');
  const answer = spawnSync(node, ['--version'], { encoding: 'utf8' });
  return answer.status === 0 && isNewEnough(answer.stdout) ? node : undefined;
}

/** Runs a command in this process's place: it gets our signals, and we end the way it ends. */
export function handOver(command, args, env = process.env) {
  const child = spawn(command, args, { stdio: 'inherit', env });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      // A terminal sends Ctrl-C to the child too, and a second one would mean "stop at once".
      if (signal !== 'SIGINT' || !process.stdin.isTTY) child.kill(signal);
    });
  }
  child.on('error', (error) => {
    console.error(`Could not start ${command}: ${error.message}`);
    process.exit(1);
  });
  child.on('exit', (code, signal) => {
    if (!signal) process.exit(code);
    process.exitCode = 1;
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  });
}
