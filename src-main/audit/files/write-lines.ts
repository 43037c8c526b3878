import { createWriteStream } from 'node:fs';
import { mkdir, rename, rm, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { InputError, messageOf } from '../../../src-shared/failure.ts';

const BATCH_CHARACTERS = 256 * 1024;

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
    await pipeline(batched(lines, ending), createWriteStream(partial, { mode: 0o600 }));
    await rename(partial, path);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => undefined);
    throw error instanceof Error && 'syscall' in error ? unwritable(path, error) : error;
  }
}
