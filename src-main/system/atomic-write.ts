import { randomBytes } from 'node:crypto';
import { mkdir, open, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';

/** Replaces an owner-only file whole or not at all, and has it on disk before it returns. */
export async function writeAtomically(path: string, contents: string | Uint8Array): Promise<void> {
  const folder = dirname(path);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const temporary = join(folder, `.${basename(path)}.${randomBytes(6).toString('hex')}.tmp`);
  try {
    await sync(temporary, 'wx', contents);
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true });
    throw error;
  }
  // Windows cannot open a folder, and journals the rename by itself.
  if (process.platform !== 'win32') await sync(folder, 'r');
}

async function sync(path: string, flags: string, contents?: string | Uint8Array): Promise<void> {
  const file = await open(path, flags, 0o600);
  try {
    if (contents !== undefined) await file.writeFile(contents);
    await file.sync();
  } finally {
    await file.close();
  }
}
