import { homedir, userInfo } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { runProgram, type ProgramResult } from './run-program.ts';
import type { ServiceManager } from './service-manager.ts';
import { taskScheduler } from './task-scheduler.ts';
import { launchdPlist, systemdUnit } from './unit-text.ts';

/** launchd gives a job 20 s to end. */
const UNLOAD_WITHIN_MS = 30_000;
const LOOK_MS = 200;
const BOOTSTRAP_TRIES = 5;

export function serviceManager(
  env: NodeJS.ProcessEnv,
  platform = process.platform,
): ServiceManager | undefined {
  if (platform === 'linux') return systemd(env);
  if (platform === 'win32') return taskScheduler(env);
  return platform === 'darwin' ? launchd(env) : undefined;
}

function systemd(env: NodeJS.ProcessEnv): ServiceManager {
  const configHome = env.XDG_CONFIG_HOME || join(env.HOME ?? homedir(), '.config');
  const folder = join(configHome, 'systemd', 'user');
  const systemctl = (...args: string[]): Promise<ProgramResult> =>
    runProgram('systemctl', ['--user', ...args], env);
  return {
    name: 'systemd',
    folder,
    extension: '.service',
    unitPath: (slug) => join(folder, `toll-harness-${slug}.service`),
    unitText: (_path, spec) => systemdUnit(spec),
    isAvailable: async () => (await systemctl('show-environment')).ok,
    async start(path) {
      await systemctl('daemon-reload');
      const enabled = await systemctl('enable', basename(path));
      return enabled.ok ? systemctl('restart', basename(path)) : enabled;
    },
    stop: (path) => systemctl('disable', '--now', basename(path)),
    forget: () => systemctl('daemon-reload'),
    isRunning: async (path) => (await systemctl('is-active', basename(path))).ok,
    async isSwitchedOff(path) {
      const enabled = await systemctl('is-enabled', basename(path));
      const active = await systemctl('is-active', basename(path));
      return (
        /^(disabled|masked)$/.test(enabled.output) && /^(inactive|failed)$/.test(active.output)
      );
    },
    async lingerFix() {
      const user = env.USER || userInfo().username;
      const shown = await runProgram('loginctl', ['show-user', user, '--property=Linger'], env);
      return /yes$/.test(shown.output) ? undefined : `loginctl enable-linger ${user}`;
    },
    logHint: (path) => `journalctl --user -u ${basename(path)}`,
  };
}

function launchd(env: NodeJS.ProcessEnv): ServiceManager {
  const folder = join(env.HOME ?? homedir(), 'Library', 'LaunchAgents');
  const domain = `gui/${process.getuid?.()}`;
  const labelOf = (path: string): string => basename(path, '.plist');
  const target = (path: string): string => `${domain}/${labelOf(path)}`;
  const launchctl = (...args: string[]): Promise<ProgramResult> =>
    runProgram('launchctl', args, env);

  /** `bootout` returns before the job is gone, and until then `bootstrap` fails with error 5. */
  async function unload(path: string): Promise<void> {
    await launchctl('bootout', target(path));
    for (let waited = 0; waited < UNLOAD_WITHIN_MS; waited += LOOK_MS) {
      if (!(await launchctl('print', target(path))).ok) return;
      await delay(LOOK_MS);
    }
  }

  return {
    name: 'launchd',
    folder,
    extension: '.plist',
    unitPath: (slug) => join(folder, `com.toll-harness.${slug}.plist`),
    unitText: (path, spec) => launchdPlist(labelOf(path), spec),
    isAvailable: async () => (await launchctl('print', domain)).ok,
    async start(path) {
      await unload(path);
      await launchctl('enable', target(path));
      for (let tries = 1; ; tries++) {
        const loaded = await launchctl('bootstrap', domain, path);
        if (loaded.ok || tries === BOOTSTRAP_TRIES) return loaded;
        await delay(LOOK_MS * tries);
      }
    },
    async stop(path) {
      await unload(path);
      return launchctl('disable', target(path));
    },
    forget: () => Promise.resolve(),
    isRunning: async (path) =>
      /state = running/.test((await launchctl('print', target(path))).output),
    async isSwitchedOff(path) {
      const { output } = await launchctl('print-disabled', domain);
      const line = output.split('\n').find((row) => row.includes(`"${labelOf(path)}"`));
      return /=> (disabled|true)/.test(line ?? '') && !(await launchctl('print', target(path))).ok;
    },
    lingerFix: () => Promise.resolve(undefined),
    logHint: (path) => `launchctl print ${target(path)}`,
  };
}
