import { closeSync, constants, fstatSync, openSync, readFileSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, Failure } from '../../../src-shared/failure.ts';
import { writeAtomically } from '../../system/atomic-write.ts';
import { SECRET_NAME } from '../../runtime/secret-names.ts';
import type { SecretStore } from '../../runtime/storage.ts';

function unsafe(path: string, problem: string): Failure {
  return new Failure('needs-owner', 'secret_file_unsafe', `The secret ${path} ${problem}.`);
}

// Every request to the bench reads its token, and five trips to the thread pool cost far more than this.
function readOwnerOnly(path: string): string {
  const file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(file);
    if (!stats.isFile()) throw unsafe(path, 'is not a plain file. Replace it with one');
    // Windows keeps no such bits; there the user's profile folder is what keeps others out.
    if (process.platform !== 'win32' && stats.mode & 0o077) {
      throw unsafe(path, 'can be read by other users. Run chmod 600 on it');
    }
    return readFileSync(file, 'utf8');
  } finally {
    closeSync(file);
  }
}

/** One owner-only file per secret, as the Python harness keeps them. */
export function fileSecrets(directory: string): SecretStore {
  return {
    location: 'owner-only-file',
    async get(name) {
      const path = join(directory, name);
      try {
        return readOwnerOnly(path) || undefined;
      } catch (error) {
        if (codeOf(error) === 'ENOENT') return undefined;
        if (codeOf(error) === 'ELOOP')
          throw unsafe(path, 'is a link. Replace it with the file itself');
        throw codeOf(error) === 'EACCES'
          ? unsafe(path, 'belongs to another user. Make it yours')
          : error;
      }
    },
    set: (name, value) => writeAtomically(join(directory, name), value),
    delete: (name) => rm(join(directory, name), { force: true }),
    async names() {
      try {
        return (await readdir(directory)).filter((name) => SECRET_NAME.test(name)).sort();
      } catch (error) {
        if (codeOf(error) === 'ENOENT') return [];
        throw error;
      }
    },
  };
}
