import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { cachePath } from '../../../bin/node-runtime.js';
import { scratchEnvironment } from '../../support/environment.ts';

// The system's temporary folder may be in memory, where a synced write costs nothing.
mkdirSync(cachePath('benchmarks'), { recursive: true });
const folderOfRun = mkdtempSync(join(cachePath('benchmarks'), 'run-'));
process.on('exit', () => removeFolder(folderOfRun));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

export function removeFolder(folder) {
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

export function scratchFolder() {
  return mkdtempSync(join(folderOfRun, 'scratch-'));
}

/** An empty home with none of this machine's variables, so no key and no tracing switch. */
export function scratchHome() {
  return scratchEnvironment(scratchFolder());
}
