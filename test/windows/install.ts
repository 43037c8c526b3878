// Makes a Windows under Wine, and lays the command out in it as the installer does.
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { execa } from 'execa';
import type { TestProject } from 'vitest/node';
import which from 'which';

declare module 'vitest' {
  interface ProvidedContext {
    wine: Record<string, string>;
  }
}

const CACHE = resolve('node_modules/.cache/windows');
const CANVAS = '@napi-rs/canvas-win32-x64-msvc';

async function windowsNode() {
  const folder = join(CACHE, 'node');
  const create = 'create -q -y --override-channels -c conda-forge --platform win-64 --no-deps';
  if (!existsSync(join(folder, 'node.exe')))
    await execa('micromamba', [...create.split(' '), '-p', folder, 'nodejs=22']);
  return folder;
}

/** npm installs the canvas only for the system that it runs on. */
async function windowsPackages() {
  const { packages } = JSON.parse(readFileSync('package-lock.json', 'utf8'));
  const { version } = packages[`node_modules/${CANVAS}`];
  const folder = join(CACHE, `canvas-${version}`);
  const flags = ['--force', '--ignore-scripts', '--no-audit', '--prefix', folder];
  if (!existsSync(join(folder, 'node_modules', CANVAS)))
    await execa('npm', ['install', ...flags, `${CANVAS}@${version}`]);
  return join(folder, 'node_modules', CANVAS);
}

/** The canvas asks for random bytes from a library that Wine 8 lacks. This one passes the call on. */
async function addRandomLibrary(system: string) {
  const definition = join(system, 'bcryptprimitives.def');
  writeFileSync(definition, 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n');
  await execa({ cwd: system })`ld -m i386pep --shared -e 0 -o bcryptprimitives.dll ${definition}`;
}

export default async function install(project: TestProject) {
  for (const program of ['wine', 'micromamba', 'ld'])
    if (!which.sync(program, { nothrow: true }))
      throw new Error(`These tests need ${program}. docs/contributing.md says how to get it.`);
  const prefix = mkdtempSync(join(tmpdir(), 'toll-wine-'));
  const env = {
    PATH: '/usr/bin:/bin',
    HOME: prefix,
    LANG: 'C.UTF-8',
    WINEPREFIX: prefix,
    WINEDEBUG: '-all',
    WINEDLLOVERRIDES: 'mscoree,mshtml=',
  };
  const wine = execa({ env, extendEnv: false, stdio: 'ignore' });
  const boot = async () => {
    await wine`wineboot -i`;
    await wine`winecfg -v win10`;
    // Its task scheduler works from the second boot on.
    await wine`wineserver -w`;
  };
  const [node, canvas] = await Promise.all([windowsNode(), windowsPackages(), boot()]);

  await addRandomLibrary(join(prefix, 'drive_c/windows/system32'));

  const resources = join(prefix, 'drive_c/Program Files/Toll Harness/resources');
  const app = join(resources, 'app.asar.unpacked');
  cpSync('scripts/packaging/toll-harness.cmd', join(resources, 'bin/toll-harness.cmd'));
  cpSync(join(node, 'node.exe'), join(resources, 'node/node.exe'));
  for (const name of ['package.json', 'bin', 'dist', 'assets'])
    cpSync(name, join(app, name), { recursive: true });
  symlinkSync(resolve('node_modules'), join(app, 'node_modules'));
  mkdirSync(join(resources, 'node_modules/@napi-rs'), { recursive: true });
  symlinkSync(canvas, join(resources, 'node_modules', CANVAS));
  cpSync(join(import.meta.dirname, 'wine-gaps.cjs'), join(prefix, 'drive_c/wine-gaps.cjs'));
  // Wine's desktop holds the pipes of the first program that needs it, so one is kept running.
  const keepDesktop = `require('child_process').spawnSync('wmic', ['os'], { stdio: 'ignore' });
    require('fs').writeFileSync('C:/ready', ''); setInterval(Date, 1000)`;
  void wine({ reject: false })`wine ${join(node, 'node.exe')} -e ${keepDesktop}`;
  while (!existsSync(join(prefix, 'drive_c/ready'))) await delay(50);
  project.provide('wine', env);

  return async () => {
    const { failed } = await wine({ reject: false })`wineserver -k`;
    rmSync(prefix, { recursive: true, force: true, maxRetries: 5 });
    if (failed) throw new Error("Wine's server died during the tests, so their programs hung.");
  };
}
