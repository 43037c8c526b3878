import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { askKeeper, keeperLogOf } from './keeper.ts';
import type { ServiceManager } from './service-manager.ts';
import { type ProgramResult, runProgram } from './run-program.ts';
import { keeperUnit, type ServiceSpec, taskXml } from './unit-text.ts';

const START_WITHIN_MS = 10_000;
const LOOK_MS = 250;

/** Windows has no user services, so a unit is a file for the keeper and a task that starts it at login. */
export function taskScheduler(env: NodeJS.ProcessEnv): ServiceManager {
  const appData = env.LOCALAPPDATA ?? join(env.USERPROFILE ?? homedir(), 'AppData', 'Local');
  const folder = join(appData, 'toll-harness-tasks');
  const nameOf = (path: string): string => basename(path, '.json');
  const schtasks = (verb: string, path: string, ...rest: string[]): Promise<ProgramResult> =>
    runProgram('schtasks', [verb, '/TN', nameOf(path), ...rest], env);
  const isRunning = (path: string): Promise<boolean> => askKeeper(path, 'status');

  async function register(path: string): Promise<ProgramResult> {
    const { command } = JSON.parse(readFileSync(path, 'utf8')) as ServiceSpec;
    const user = [env.USERDOMAIN, env.USERNAME ?? userInfo().username].filter(Boolean).join('\\');
    const xml = taskXml(user, [...command.slice(0, 2), 'keep-running', path]);
    // schtasks takes no UTF-8.
    writeFileSync(`${path}.xml`, `\ufeff${xml}`, 'utf16le');
    const created = await schtasks('/Create', path, '/XML', `${path}.xml`, '/F');
    rmSync(`${path}.xml`, { force: true });
    return created;
  }

  return {
    name: 'task-scheduler',
    folder,
    extension: '.json',
    unitPath: (slug) => join(folder, `toll-harness-${slug}.json`),
    unitText: (_path, spec) => keeperUnit(spec),
    isAvailable: () => Promise.resolve(true),
    async start(path) {
      await askKeeper(path, 'stop');
      const created = await register(path);
      const started = created.ok ? await schtasks('/Run', path) : created;
      for (let waited = 0; started.ok && waited < START_WITHIN_MS; waited += LOOK_MS) {
        if (await isRunning(path)) break;
        await delay(LOOK_MS);
      }
      return started;
    },
    async stop(path) {
      const deleted = await schtasks('/Delete', path, '/F');
      await askKeeper(path, 'stop');
      return deleted;
    },
    forget: () => Promise.resolve(),
    isRunning,
    isSwitchedOff: () => Promise.resolve(false),
    lingerFix: () => Promise.resolve(undefined),
    logHint: (path) => `type "${keeperLogOf(path)}"`,
  };
}
