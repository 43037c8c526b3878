import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { PROGRESS_ONLY, readJson, root, run, say, stop } from './shell.js';

/** Whether a folder's node_modules holds every package that its lockfile requires. */
export function packagesAreCurrent(folder) {
  const record = join(folder, 'node_modules', '.package-lock.json');
  if (!existsSync(record)) return false;
  const installed = readJson(record).packages;
  const locked = Object.entries(readJson(join(folder, 'package-lock.json')).packages);
  return locked.every(([path, wanted]) => {
    if (path in installed) return installed[path].version === wanted.version;
    return path === '' || wanted.optional || wanted.devOptional;
  });
}

/** `npm ci` empties node_modules first, and behind a link that folder is another checkout's. */
function isLinked(folder) {
  return lstatSync(join(folder, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink();
}

function npm(args, options) {
  const script = process.env.npm_execpath;
  if (script?.endsWith('npm-cli.js')) return run(process.execPath, [script, ...args], options);
  return run('npm', args, { ...options, shell: process.platform === 'win32' });
}

export function ensurePackages() {
  if (packagesAreCurrent(root)) return;
  if (isLinked(root)) {
    say('node_modules is a link and differs from package-lock.json; using it as it is.');
    return;
  }

  say('Installing packages…');
  // With scripts on, npm would run node-gyp for better-sqlite3, which fails without Python.
  const install = ['ci', '--ignore-scripts', '--include=dev', '--no-audit', '--no-fund'];
  if (!npm(install, { stdio: PROGRESS_ONLY })) {
    stop('The packages could not be installed: check the network and run the command again.');
  }
  if (!npm(['rebuild', 'keytar'], { stdio: 'ignore' })) {
    say(
      'The keychain module could not be built, so secrets will go to an owner-only file. ' +
        '`npm rebuild keytar` shows why.',
    );
  }
}

/** The real `claude` and `codex`, for the tests of their rails. Their scripts put the binaries in place. */
export function ensureVendorClis() {
  const folder = join(root, 'test', 'vendor-clis');
  if (!existsSync(join(folder, 'package-lock.json')) || packagesAreCurrent(folder)) return;
  if (isLinked(folder)) return say('test/vendor-clis/node_modules is a link; using it as it is.');
  if (!npm(['ci', '--include=dev', '--no-audit', '--no-fund'], { cwd: folder })) {
    stop('`claude` and `codex` could not be installed in test/vendor-clis.');
  }
}

/** The runtimes that the `steps` benchmark compares with. */
export function ensureBenchmarkPeers() {
  const folder = join(root, 'test', 'benchmarks');
  if (packagesAreCurrent(folder)) return;
  say('Installing the peers…');
  const install = ['ci', '--ignore-scripts', '--no-audit', '--no-fund'];
  if (!npm(install, { cwd: folder, stdio: PROGRESS_ONLY })) {
    stop('The peers could not be installed: check the network and run the command again.');
  }
}
