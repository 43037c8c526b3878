// Not `atomically` or `write-file-atomic`: both take a short write, as on a filling disk, for a
// whole one and put the truncated file in place.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { mkdir, open, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { rename, renameSync } from './rename.ts';
import { discard } from './discard.ts';

const DRAFT = { flag: 'wx', mode: 0o600, flush: true };

const draftOf = (path: string): string =>
  join(dirname(path), `.${basename(path)}.${randomBytes(6).toString('hex')}.tmp`);

/** Replaces an owner-only file whole or not at all, and has it on disk before it returns. */
export async function writeAtomically(path: string, contents: string | Uint8Array): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const draft = draftOf(path);
  try {
    await writeFile(draft, contents, DRAFT);
    await rename(draft, path);
  } catch (error) {
    await discard(draft);
    throw error;
  }
  // Windows cannot open a folder, and journals the rename by itself.
  if (process.platform === 'win32') return;
  const folder = await open(dirname(path));
  await folder.sync().finally(() => folder.close());
}

/** Replaces a small owner-only file, or the one that it links to. A crash leaves the old or the new. */
export function replaceFile(path: string, text: string): void {
  const target = existsSync(path) ? realpathSync(path) : path;
  const draft = draftOf(target);
  mkdirSync(dirname(target), { recursive: true });
  try {
    writeFileSync(draft, text, DRAFT);
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}
