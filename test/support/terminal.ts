import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { serviceManager } from '../../src-main/service/managers.ts';
import { scratchEnvironment } from './environment.ts';
import { scratchFolder } from './scratch.ts';

/** On Windows SIGTERM ends a process outright, and no stand-in for a service can start. */
export const IS_POSIX = process.platform !== 'win32';

/** The last build, which is what users run and starts far sooner than the source. */
export const CLI = join(import.meta.dirname, '../../dist/cli.js');

/** Keeps each unit's state as files, and starts nothing. */
const SYSTEMCTL = `#!/bin/sh
state="$(dirname "$0")"
echo "$*" >> "$state/calls"
[ -e "$state/no-manager" ] && { echo "Failed to connect to bus" >&2; exit 1; }
for unit; do :; done
case "$2" in
  enable) rm -f "$state/$unit.disabled" ;;
  restart) [ -e "$state/units-fail" ] || touch "$state/$unit.active" ;;
  disable) rm -f "$state/$unit.active"; touch "$state/$unit.disabled" ;;
  is-enabled) [ -e "$state/$unit.disabled" ] && { echo disabled; exit 1; }; echo enabled ;;
  is-active) [ -e "$state/$unit.active" ] || { echo inactive; exit 3; }; echo active ;;
esac
exit 0
`;

const LOGINCTL = `#!/bin/sh
[ -e "$(dirname "$0")/linger" ] && echo Linger=yes || echo Linger=no
`;

/** Unloads a job as launchd does: only after `bootout` has returned, and it cannot be loaded till then. */
const LAUNCHCTL = `#!/bin/sh
state="$(dirname "$0")"
echo "$*" >> "$state/calls"
case "$1 $2" in
  bootout*) [ -e "$state/loaded" ] && { (sleep 0.5; rm "$state/loaded") > /dev/null 2>&1 & } ;;
  bootstrap*) [ -e "$state/loaded" ] && { echo "Bootstrap failed: 5" >&2; exit 5; }; touch "$state/loaded" ;;
  "print gui/"*/*) [ -e "$state/loaded" ] || exit 113; echo "state = running" ;;
esac
exit 0
`;

/** A scratch home in which to run the CLI, with stand-ins for the system's service manager. */
export function testTerminal(variables: Record<string, string> = {}) {
  const home = scratchFolder();
  const tools = scratchFolder();
  writeFileSync(join(tools, 'systemctl'), SYSTEMCTL, { mode: 0o755 });
  writeFileSync(join(tools, 'loginctl'), LOGINCTL, { mode: 0o755 });
  writeFileSync(join(tools, 'launchctl'), LAUNCHCTL, { mode: 0o755 });
  // Any harmless program serves to keep the real one from being found.
  if (process.platform === 'win32')
    copyFileSync(`${process.env.SystemRoot}/System32/where.exe`, join(tools, 'schtasks.exe'));
  const base = scratchEnvironment(home);
  const env: Record<string, string> = {
    ...base,
    PATH: `${tools}${delimiter}${base.PATH}`,
    // The test file's own scratch home, so that its commands share their compiled code.
    NODE_COMPILE_CACHE: join(process.env.HOME!, 'compiled'),
    ...variables,
  };

  function start(args: string[], options: { env?: object; program?: string[] } = {}) {
    const [program, ...before] = options.program ?? [process.execPath, CLI];
    const child = spawn(program!, [...before, ...args], {
      cwd: home,
      env: { ...env, ...options.env },
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    const seen = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (seen.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (seen.stderr += text));
    child.stdin.on('error', () => {});
    const ended = once(child, 'close').then(([code]) => ({
      code: code as number | null,
      ...seen,
      json: () => JSON.parse(seen.stdout),
    }));
    return { child, seen, ended };
  }

  return {
    home,
    env,
    units: serviceManager(env)!.folder,
    start,
    run(args: string[], options: { env?: object; stdin?: string } = {}) {
      const { child, ended } = start(args, options);
      child.stdin.end(options.stdin);
      return ended;
    },
    folder(name: string) {
      mkdirSync(join(home, name), { recursive: true });
      return join(home, name);
    },
    /** `no-manager`, `units-fail`, `linger`, or `<unit>.active` and `<unit>.disabled`. */
    stage: (fact: string) => writeFileSync(join(tools, fact), ''),
    systemctlCalls: () =>
      existsSync(join(tools, 'calls'))
        ? readFileSync(join(tools, 'calls'), 'utf8').trim().split('\n')
        : [],
  };
}
