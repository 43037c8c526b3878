import { rmSync } from 'node:fs';
import { NODE_TOO_OLD, cachePath, findCachedNode, isNewEnough } from '../../bin/node-runtime.js';
import { PROGRESS_ONLY, isOnPath, run, say, stop } from './shell.js';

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

/** The path of a Node that is new enough: this one, a cached one, or one from conda-forge. */
export function ensureNode() {
  if (isNewEnough(process.versions.node)) return process.execPath;
  return findCachedNode() || installNode() || stop(NODE_TOO_OLD);
}
