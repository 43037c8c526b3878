// What each npm script does. Packages may be missing when this starts, so it imports none.
import { existsSync } from 'node:fs';
import { handOver } from '../bin/node-runtime.js';
import { hasDisplay } from './toolchain/display.js';
import { ensureElectron } from './toolchain/electron.js';
import { ensurePackages, ensureVendorClis } from './toolchain/packages.js';
import { PROGRESS_ONLY, isOnPath, packageProgram, run, say, stop } from './toolchain/shell.js';

const node = process.execPath;

/** Runs each command line, also after one has failed, and ends the task if any did. */
function runAll(...commandLines) {
  const results = commandLines.map(([command, ...args]) => run(command, args));
  if (results.includes(false)) process.exit(1);
}

function build(...flags) {
  if (!run(node, ['scripts/build.js', ...flags], { stdio: PROGRESS_ONLY })) process.exit(1);
}

/** For tasks that can do part of their work without Electron. Their children inherit the find. */
function offerElectron() {
  const electron = ensureElectron();
  if (electron.problem) say(electron.problem);
  else process.env.ELECTRON_OVERRIDE_DIST_PATH = electron.folder;
}

function requireElectron() {
  const electron = ensureElectron();
  return electron.problem ? stop(electron.problem) : electron;
}

/** A virtual display is used even beside a real one, so that windows don't take the keyboard. */
function onVirtualDisplay(commandLine) {
  if (process.platform !== 'linux' || !isOnPath('xvfb-run') || !isOnPath('xauth')) {
    return commandLine;
  }
  return ['xvfb-run', '-a', '-s', '-screen 0 1920x1200x24', ...commandLine];
}

const vitest = (...args) => [...packageProgram('vitest'), 'run', ...args];
const playwright = (...args) =>
  onVirtualDisplay([...packageProgram('@playwright/test', 'playwright'), 'test', ...args]);

const tasks = {
  start(args) {
    build('--no-types');
    if (!hasDisplay()) {
      say('There is no display here, so the practice deal runs in this terminal.');
      // It draws the deal's PDF, unless there is a browser.
      offerElectron();
      return handOver(node, ['bin/toll-harness.js', 'demo', ...args]);
    }
    // Chromium refuses to start its sandbox as root.
    const flags = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
    // Editors built on Electron leave this set in their terminals.
    const { ELECTRON_RUN_AS_NODE, ...env } = process.env;
    handOver(requireElectron().executable, ['.', ...flags, ...args], env);
  },

  build() {
    offerElectron();
    build();
  },

  prepack() {},

  prepare() {
    if (!existsSync('node_modules/rolldown')) stop('Packages are missing: run `npm run build`.');
    build();
  },

  test() {
    offerElectron();
    build();
    runAll(vitest(), playwright());
  },

  'test:e2e'(args) {
    offerElectron();
    build('--no-types');
    runAll(playwright(...args));
  },

  'test:install'(args) {
    offerElectron();
    runAll(onVirtualDisplay(vitest('--config', 'test/install/vitest.config.ts', ...args)));
  },

  'test:windows'(args) {
    build('--no-types');
    runAll(vitest('--config', 'test/windows/vitest.config.ts', ...args));
  },

  lint() {
    const tsc = packageProgram('typescript', 'tsc');
    runAll(
      [...packageProgram('eslint'), '--max-warnings=0', '.'],
      [...packageProgram('prettier'), '--check', '.'],
      [...tsc, '-p', '.'],
      [...tsc, '-p', 'src-renderer'],
      [...packageProgram('dependency-cruiser'), 'src-main', 'src-shared', 'src-renderer'],
    );
  },

  dist(args) {
    requireElectron();
    build('--no-types');
    runAll([node, 'scripts/dist.js', ...args]);
  },

  bench(args) {
    offerElectron();
    build('--no-types');
    runAll(onVirtualDisplay([node, 'test/benchmarks/run.js', ...args]));
  },

  screenshots(args) {
    requireElectron();
    build('--no-types');
    runAll(playwright('--config', 'test/e2e/screenshots', ...args));
  },

  'vendor-clis': ensureVendorClis,

  icons() {
    runAll([node, 'scripts/render-icons.js']);
  },
};

const [name, ...args] = process.argv.slice(2);
if (!Object.hasOwn(tasks, name)) stop(`Name one of these tasks: ${Object.keys(tasks).join(', ')}.`);
// npm runs `prepare` inside an install, so installing from it would never end. Before a pack,
// `prepack` gets the packages in its place.
if (name !== 'prepare') ensurePackages();
tasks[name](args);
