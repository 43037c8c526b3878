import { constants } from 'node:fs';
import { copyFile, mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { codeOf } from '../../src-shared/failure.ts';
import { rename } from '../system/rename.ts';

/** False when something else is in the file's place. */
async function place(source: string, target: string): Promise<boolean> {
  try {
    await mkdir(dirname(target), { recursive: true });
    await copyFile(source, target, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
    return true;
  } catch (error) {
    if (!['EEXIST', 'ENOTDIR', 'EISDIR'].includes(codeOf(error) ?? '')) throw error;
    const there = await readFile(target).catch(() => undefined);
    return there?.equals(await readFile(source)) ?? false;
  }
}

/**
 * Copies the files of `sources` into a new folder, which appears whole or not at all. Where two
 * differ under one name, the first keeps it and the other goes under `older/`. Links are left out.
 */
export async function mergeFolders(sources: readonly string[], target: string): Promise<void> {
  const draft = `${target}.partial`;
  await rm(draft, { recursive: true, force: true });
  await mkdir(draft, { mode: 0o700 });
  for (const [index, source] of sources.entries()) {
    for (const entry of await readdir(source, { recursive: true, withFileTypes: true })) {
      if (!entry.isFile()) continue;
      const file = join(entry.parentPath, entry.name);
      const path = relative(source, file);
      if (!(await place(file, join(draft, path))))
        await place(file, join(draft, 'older', String(index), path));
    }
  }
  await rename(draft, target);
}
