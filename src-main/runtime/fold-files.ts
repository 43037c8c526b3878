import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { sha256 } from './event-hash.ts';
import { resolveInside } from './run-files.ts';
import type { RunHandle } from './run-handle.ts';
import { logFault } from '../system/log.ts';

/** Holds what was folded out of the conversation, for the model to read again. */
export const FOLDED_FOLDER = '.folded';

/** Named by its content, so that the runs which share a folder never overwrite each other's. */
export function foldedPath(text: string): string {
  return `${FOLDED_FOLDER}/${sha256(text).slice(0, 12)}.txt`;
}

/** Undefined when it cannot be written, as when the model has put a file in the folder's place. */
export async function writeFolded(run: RunHandle, text: string): Promise<string | undefined> {
  try {
    const { absolute, path } = await resolveInside(run.filesFolder(), foldedPath(text));
    await mkdir(dirname(absolute), { recursive: true });
    await writeFile(absolute, text);
    return path;
  } catch (error) {
    logFault('Saving folded text', error);
    return undefined;
  }
}
