import { rm } from 'node:fs/promises';
import { logged } from './log.ts';

/**
 * Removes a temporary file or folder. It never throws: on Windows a virus scanner may still hold
 * one, and that must neither fail finished work nor hide the error of work that failed.
 */
export function discard(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 3 }).catch(
    logged('Removing temporary files'),
  );
}
