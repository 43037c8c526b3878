import { subtle } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../system/atomic-write.ts';
import type { Artifacts } from '../runtime/storage.ts';
import { mergeFolders } from './merge-folders.ts';
import { storageFailure } from './sqlite.ts';

/** `artifacts/<folder>/` is where runs work. `objects/` keeps each recorded version by its hash. */
export function createArtifacts(dataDirectory: string): Artifacts {
  const pathOf = (sha256: string): string => {
    if (!/^[0-9a-f]{64}$/.test(sha256))
      throw new Error(`${JSON.stringify(sha256)} is not a SHA-256.`);
    return join(dataDirectory, 'objects', sha256.slice(0, 2), sha256);
  };
  const folderPath = (name: string): string => {
    if (!/^\w[\w.-]*$/.test(name))
      throw new Error(`${JSON.stringify(name)} cannot name a files folder.`);
    return join(dataDirectory, 'artifacts', name);
  };
  const hasFolder = (name: string): boolean => existsSync(folderPath(name));
  return {
    pathOf,
    hasFolder,
    folder(name) {
      const path = folderPath(name);
      mkdirSync(path, { recursive: true, mode: 0o700 });
      return path;
    },
    async mergeFolders(names, into) {
      const sources = names.filter(hasFolder).map(folderPath);
      try {
        if (sources.length > 0) await mergeFolders(sources, folderPath(into));
      } catch (error) {
        throw storageFailure(error, dataDirectory);
      }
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
