import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { scratchEnvironment } from '../support/environment.ts';
import { scratchFolder } from '../support/scratch.ts';
import { requireSystemPart } from '../support/system-part.ts';
import { expectFinishedDeal } from './owner.ts';

const BUILD_TOOLS = /python|^(.*-)?(g?make|gcc|g\+\+|cc|c\+\+|clang(\+\+)?|c89|c99)(-[\d.]+)?$/;
const NETWORK_SETTINGS = /proxy|cert|^TOLL_HARNESS_SKIP_ELECTRON_DOWNLOAD$/i;

/** One folder that stands for the system's programs, without Python, make or a compiler. */
function pathWithoutBuildTools() {
  const path = scratchFolder();
  const programs = new Map<string, string>();
  for (const folder of ['/usr/sbin', '/usr/bin', '/usr/local/bin'].filter(existsSync)) {
    for (const name of readdirSync(folder)) programs.set(name, join(folder, name));
  }
  for (const [name, program] of programs) {
    if (!BUILD_TOOLS.test(name)) symlinkSync(program, join(path, name));
  }
  return path;
}

/** Runs commands in a new clone, with an empty home, so with no cache of any kind. */
async function freshMachine(context: Parameters<typeof requireSystemPart>[0]) {
  requireSystemPart(context, process.platform === 'linux', 'this test knows only Linux');
  const PATH = pathWithoutBuildTools();
  requireSystemPart(context, existsSync(join(PATH, 'npm')), 'the system has no npm of its own');
  const clone = scratchFolder();
  await execa('git', ['clone', '.', clone]);
  const { CI, DISPLAY, ELECTRON_OVERRIDE_DIST_PATH, ...env } = scratchEnvironment(scratchFolder());
  const network = Object.entries(process.env).filter(([name]) => NETWORK_SETTINGS.test(name));
  return execa({
    cwd: clone,
    extendEnv: false,
    env: {
      ...Object.fromEntries(network),
      ...env,
      PATH,
      npm_config_userconfig: join(homedir(), '.npmrc'),
    },
  });
}

test('npm start alone finishes a practice deal where there is no display', async (context) => {
  const run = await freshMachine(context);
  const start = await run('npm', ['start', '--silent', '--', '--json']);
  expect(start.stderr).toContain('There is no display');
  expectFinishedDeal(start.stdout);
});

test('npm test alone passes, with the tests in Electron', async (context) => {
  const run = await freshMachine(context);
  const { exitCode, all } = await run('npm', ['test'], { all: true, reject: false });
  expect(exitCode, all).toBe(0);
  expect(all).not.toContain('Electron is not installed');
});
