import { rmSync } from 'node:fs';
import { NODE_TOO_OLD, cachePath, findCachedNode, isNewEnough } from '../../bin/node-runtime.js';
import { PROGRESS_ONLY, isOnPath, run, say, stop } from './shell.js';

const CANNOT_RUN_SOURCES =
  `The tests run TypeScript directly, which needs Node 22.18 or newer, and this is ${process.versions.node}: ` +
  'install a current one from https://nodejs.org and run the command again.';

function installNode() {
  if (!isOnPath('micromamba')) return undefined;
  const folder = cachePath('node');
  say(`Node ${process.versions.node} is too old, so Node 24 is being installed in ${folder}.`);
  rmSync(folder, { recursive: true, force: true });
  run('micromamba', ['create', '-q', '-y', '-p', folder, '-c', 'conda-forge', 'nodejs=24'], {
    stdio: PROGRESS_ONLY,
  });
  return findCachedNode();
}

/** The path of a Node that is new enough for a task: this one, a cached one, or one from conda-forge. */
export function ensureNode(task = '') {
  const runsSources = /^(test|bench|screenshots)/.test(task);
  if (isNewEnough(process.versions.node) && (process.features.typescript || !runsSources))
    return process.execPath;
  return findCachedNode() || installNode() || stop(runsSources ? CANNOT_RUN_SOURCES : NODE_TOO_OLD);
}
