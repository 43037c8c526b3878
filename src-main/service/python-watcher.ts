import { existsSync, readFileSync, readdirSync, readlinkSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { InputError } from '../../src-shared/failure.ts';
import type { PythonWatcher } from '../../src-shared/onboarding.ts';
import type { ServiceManager } from './service-manager.ts';
import { runProgram } from './run-program.ts';
import { realPathOf, unitsFor } from './units.ts';
import { renameSync } from '../system/rename.ts';

const PYTHON_HARNESS =
  /(^|\s)toll_harness(\.\w+)?\s|python[^\s/\\]*"?\s.*toll-harness(\.exe)?"?\s/i;

/** Whatever of the Python harness works for this agent now, or will at the next login. */
export async function findPythonWatcher(
  configPath: string,
  manager: ServiceManager | undefined,
  env: NodeJS.ProcessEnv,
): Promise<PythonWatcher | undefined> {
  const units: string[] = [];
  for (const unit of manager ? unitsFor(manager, configPath) : []) {
    if (unit.by === 'python' && !(await manager?.isSwitchedOff(unit.path))) units.push(unit.path);
  }
  const pids = existsSync('/proc/self/cmdline')
    ? watchersInProc(configPath)
    : await watchersInProcessList(configPath, env);
  return units.length + pids.length > 0 ? { units, pids } : undefined;
}

export function describePythonWatcher({ units, pids }: PythonWatcher, configPath: string): string {
  if (units.length === 0) {
    return `The Python harness is already watching this agent (process ${pids.join(', ')}), and two watchers would act twice. Stop it first.`;
  }
  const names = units.map((path) => basename(path)).join(', ');
  return `The Python harness's service ${names} is installed for this agent, and two watchers would act twice. To stop and disable it, run: toll-harness import "${configPath}" --stop-python`;
}

/** Stops and disables each Python service, and sets its unit aside. Returns the backups' paths. */
export async function retirePythonService(
  configPath: string,
  manager: ServiceManager,
): Promise<string[]> {
  const backups: string[] = [];
  for (const { path, by } of unitsFor(manager, configPath)) {
    if (by !== 'python') continue;
    const stopped = await manager.stop(path);
    if (!stopped.ok && (await manager.isRunning(path))) {
      throw new InputError(
        'service_not_stopped',
        `${basename(path)} could not be stopped (${stopped.complaint}). Stop it yourself, then try again.`,
      );
    }
    let backup = `${path}.python-backup`;
    for (let count = 2; existsSync(backup); count++) backup = `${path}.python-backup-${count}`;
    renameSync(path, backup);
    backups.push(backup);
  }
  if (backups.length > 0) await manager.forget();
  return backups;
}

function isWatcher(commandLine: string): boolean {
  return PYTHON_HARNESS.test(commandLine) && /\swatch(\s|$)/.test(commandLine);
}

function watchersInProc(configPath: string): number[] {
  const ours = [realPathOf(configPath), realPathOf(dirname(configPath))];
  const watchesOurs = (pid: string): boolean => {
    try {
      const words = readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0').filter(Boolean);
      if (!words.includes('watch') || !isWatcher(words.join(' '))) return false;
      const folder = readlinkSync(`/proc/${pid}/cwd`);
      const paths = words
        .slice(words.indexOf('watch') + 1)
        .map((word) => word.replace(/^--config=/, ''))
        .filter((word) => !/^(-.*|[\d.]*\d)$/.test(word));
      return (paths.length > 0 ? paths : ['.']).some((path) =>
        ours.includes(realPathOf(resolve(folder, path))),
      );
    } catch {
      // It ended meanwhile, or is another user's.
      return false;
    }
  };
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name) && watchesOurs(name))
    .map(Number);
}

/** Without /proc a process's folder is unknown, so only a watcher given the full path is found. */
async function watchersInProcessList(
  configPath: string,
  env: NodeJS.ProcessEnv,
): Promise<number[]> {
  const query = `Get-CimInstance Win32_Process -Filter "Name like 'python%'" | ForEach-Object { '{0} {1}' -f $_.ProcessId, $_.CommandLine }`;
  const { output } = await (process.platform === 'win32'
    ? runProgram('powershell', ['-NoProfile', '-Command', query], env)
    : runProgram('ps', ['-xww', '-o', 'pid=,args='], env));
  return output
    .split('\n')
    .filter((line) => isWatcher(line) && line.includes(configPath))
    .map((line) => Number.parseInt(line, 10));
}
