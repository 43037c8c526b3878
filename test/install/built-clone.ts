import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import type { TestProject } from 'vitest/node';

declare module 'vitest' {
  interface ProvidedContext {
    /** A clone of the last commit, with packages of its own, after `npm run build`. */
    builtClone: string;
  }
}

export default async function setup(project: TestProject) {
  const folder = mkdtempSync(join(tmpdir(), 'toll-install-'));
  const remove = () => rmSync(folder, { recursive: true, force: true });
  try {
    await execa('git', ['clone', '.', folder]);
    await execa('npm', ['run', 'build'], { cwd: folder });
  } catch (error) {
    remove();
    throw error;
  }
  project.provide('builtClone', folder);
  return remove;
}
