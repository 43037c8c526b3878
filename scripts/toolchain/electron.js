import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { cachePath } from '../../bin/node-runtime.js';
import { installFallbackElectron } from './electron-fallback.js';
import { root, run, say } from './shell.js';

const EXECUTABLES = { darwin: 'Electron.app/Contents/MacOS/Electron', win32: 'electron.exe' };
const executableIn = (folder) => join(folder, EXECUTABLES[process.platform] ?? 'electron');

const electronPackage = join(root, 'node_modules', 'electron');
const officialFolder = join(electronPackage, 'dist');

function locate() {
  const override = process.env.ELECTRON_OVERRIDE_DIST_PATH;
  const folders = override ? [override] : [officialFolder, cachePath('electron')];
  return folders.find((folder) => existsSync(executableIn(folder)));
}

/** Gives `{ folder, executable, version, official }` for an Electron that runs, or `{ problem }`. */
export function findElectron() {
  const folder = locate();
  if (!folder) {
    return {
      problem: process.env.ELECTRON_OVERRIDE_DIST_PATH
        ? 'ELECTRON_OVERRIDE_DIST_PATH names a folder with no Electron in it: correct or unset it.'
        : 'Electron is not installed: run `npm run build` with a network, or set ' +
          'ELECTRON_OVERRIDE_DIST_PATH to a folder that holds it.',
    };
  }
  const executable = executableIn(folder);
  const answer = spawnSync(executable, ['-p', 'process.versions.electron'], {
    encoding: 'utf8',
    env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
  });
  if (answer.status !== 0) {
    const cause = answer.error?.message ?? answer.stderr.trim().split('\n')[0];
    return {
      problem: `Electron does not run here (${cause}): docs/install.md lists what it needs.`,
    };
  }
  return { folder, executable, version: answer.stdout.trim(), official: folder === officialFolder };
}

/** As `findElectron`, after trying Electron's own download and then conda-forge. */
export function ensureElectron() {
  if (locate() || process.env.ELECTRON_OVERRIDE_DIST_PATH) return findElectron();
  if (!process.env.TOLL_HARNESS_SKIP_ELECTRON_DOWNLOAD) {
    say('Downloading Electron…');
    const installer = join(electronPackage, 'install.js');
    if (!run(process.execPath, [installer], { stdio: 'ignore' })) say('That download failed.');
  }
  if (!locate()) installFallbackElectron(cachePath('electron'));
  return findElectron();
}
