import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Room } from './sandbox.ts';

export interface FolderScan extends Room {
  /** Each regular file by its relative path, with a stamp that differs once it has been written. */
  files: Map<string, { size: number; stamp: string }>;
}

/** An entry may be gone already, or lie deeper than the system can name. */
function ifPossible<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/**
 * Follows no link. It is synchronous because it runs around every command, and waiting on the
 * thread pool for each file takes several times as long as the calls do.
 */
export function scanFolder(folder: string): FolderScan {
  const scan: FolderScan = { bytes: 0, entries: 0, files: new Map() };
  const prefixes = [''];
  for (const prefix of prefixes) {
    for (const name of ifPossible(() => readdirSync(join(folder, prefix))) ?? []) {
      const path = prefix + name;
      const stats = ifPossible(() => lstatSync(join(folder, path)));
      scan.entries += 1;
      if (stats?.isDirectory()) prefixes.push(`${path}/`);
      if (!stats?.isFile()) continue;
      const { size, ino, mtimeMs, ctimeMs } = stats;
      scan.bytes += size;
      scan.files.set(path, { size, stamp: `${size} ${ino} ${mtimeMs} ${ctimeMs}` });
    }
  }
  return scan;
}
