import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { plainProblem } from '../../../src-main/api/plain-problem.ts';
import { InputError } from '../../../src-shared/failure.ts';

test('a file that cannot be saved is explained in words, with its path', async () => {
  const path = join(import.meta.dirname, 'no-such-folder', 'copy.txt');
  expect(await writeFile(path, '').catch(plainProblem)).toEqual({
    code: 'ENOENT',
    message: `Cannot use ${path}: it or its folder is not there. Check that its drive is connected.`,
  });
});

test('a full disk says so, though its error names no path', () => {
  const error = Object.assign(new Error('ENOSPC: no space left on device, write'), {
    code: 'ENOSPC',
  });
  expect(plainProblem(error).message).toBe(
    'Cannot use the file: its disk is full. Free some space and try again.',
  );
});

test('a message that was written for the owner is kept', () => {
  expect(plainProblem(new InputError('ENOENT', 'Install it first.')).message).toBe(
    'Install it first.',
  );
});
