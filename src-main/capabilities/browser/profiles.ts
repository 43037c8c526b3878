import { existsSync } from 'node:fs';
import { cp, mkdir, rm } from 'node:fs/promises';
import { basename } from 'node:path';
import { codeOf } from '../../../src-shared/failure.ts';
import { rename } from '../../system/rename.ts';

/** Locks, caches and the record of past visits, none of which a login needs. */
const LEFT_BEHIND = /^(Singleton.*|LOCK|lockfile|.*Cache.*|Crashpad|History.*|Sessions)$/;
const COOKIE_FILES = /^Cookies(-journal)?$/;

export function removeProfile(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true, maxRetries: 5 });
}

/**
 * `to` appears whole or not at all. The cookie files of a profile that is in use lag behind its
 * browser, and Windows locks them, so they are then left to the caller.
 */
export async function copyProfile(from: string, to: string, isInUse: boolean): Promise<void> {
  const draft = `${to}.copying`;
  await removeProfile(draft);
  await mkdir(draft, { recursive: true, mode: 0o700 });
  const filter = (path: string): boolean =>
    path === from ||
    !(LEFT_BEHIND.test(basename(path)) || (isInUse && COOKIE_FILES.test(basename(path))));
  const copy = (): Promise<void> => cp(from, draft, { recursive: true, filter });
  // A running browser may delete a file between its being listed and copied.
  if (existsSync(from))
    await copy().catch((error: unknown) => {
      if (codeOf(error) !== 'ENOENT') throw error;
      return copy();
    });
  await rename(draft, to);
}
