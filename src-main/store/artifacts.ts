import { subtle } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../system/atomic-write.ts';
import type { Artifacts } from '../runtime/storage.ts';
import { storageFailure } from './sqlite.ts';

/** `artifacts/<folder>/` is where runs work. `objects/` keeps each recorded version by its hash. */
export function createArtifacts(dataDirectory: string): Artifacts {
  const pathOf = (sha256: string): string => {
    if (!/^[0-9a-f]{64}$/.test(sha256))
      throw new Error(`${JSON.stringify(sha256)} is not a SHA-256.`);
    return join(dataDirectory, 'objects', sha256.slice(0, 2), sha256);
  };
  return {
    pathOf,
    folder(name) {
      if (!/^\w[\w.-]*$/.test(name))
        throw new Error(`${JSON.stringify(name)} cannot name a files folder.`);
      const path = join(dataDirectory, 'artifacts', name);
      mkdirSync(path, { recursive: true, mode: 0o700 });
      return path;
    },
    async keep(bytes) {
      const sha256 = Buffer.from(
        await subtle.digest('SHA-256', bytes as Uint8Array<ArrayBuffer>),
      ).toString('hex');
      const path = pathOf(sha256);
      try {
        if (!existsSync(path)) await writeAtomically(path, bytes);
      } catch (error) {
        throw storageFailure(error, dataDirectory);
      }
      return sha256;
    },
  };
}
