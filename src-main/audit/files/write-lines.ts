import { mkdir, open, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { InputError, messageOf } from '../../../src-shared/failure.ts';
import { rename } from '../../system/rename.ts';
import { discard } from '../../system/discard.ts';

const BATCH_CHARACTERS = 256 * 1024;
const BATCHES_PER_SYNC = 8;

type Lines = AsyncIterable<string> | Iterable<string>;

/** Where a file grows until it is whole. Whoever ends a writer from outside removes it. */
export function partialPathOf(path: string): string {
  return `${path}.partial`;
}

async function* batched(lines: Lines, ending: string): AsyncGenerator<string> {
  let batch = '';
  for await (const line of lines) {
    batch += line + ending;
    if (batch.length < BATCH_CHARACTERS) continue;
    yield batch;
    batch = '';
  }
  yield batch;
}

/**
 * Left in the system's cache, a long export reaches the disk in one burst, and a working agent's
 * journal has to wait behind it.
 */
async function writeSteadily(path: string, batches: AsyncIterable<string>): Promise<void> {
  const file = await open(path, 'w', 0o600);
  try {
    let written = 0;
    for await (const batch of batches) {
      await file.appendFile(batch);
      if (++written % BATCHES_PER_SYNC === 0) await file.datasync();
    }
  } finally {
    await file.close();
  }
}

export function unwritable(path: string, error: unknown): InputError {
  return new InputError(
    'unwritable_file',
    `Cannot write ${path} (${messageOf(error)}). Choose another place.`,
  );
}

/** Streams lines to a file, which appears whole or not at all. */
export async function writeLines(path: string, lines: Lines, ending = '\n'): Promise<void> {
  const partial = partialPathOf(path);
  // The rename would put a file in place of a device or a pipe.
  if ((await stat(path).catch(() => undefined))?.isFile() === false)
    throw unwritable(path, 'it is not an ordinary file');
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeSteadily(partial, batched(lines, ending));
    await rename(partial, path);
  } catch (error) {
    await discard(partial);
    throw error instanceof Error && 'syscall' in error ? unwritable(path, error) : error;
  }
}
