// Office files are zip archives of XML parts.
import { strFromU8, unzipSync } from 'fflate';
import { InputError } from '../../../src-shared/failure.ts';

const MOST_UNPACKED_MB = 200;

export const LOCKED = 'The file is locked with a password. Ask for a copy without one.';

export function damaged(): InputError {
  return new InputError('unreadable', 'The file is damaged or incomplete. Ask for it again.');
}

export interface Archive {
  names: string[];
  /** A part's XML, or nothing if there is no such part. */
  read(name: string): string;
}

/** Refuses an archive that is damaged or locked, or that says it unpacks past the limit. */
export function openArchive(bytes: Uint8Array): Archive {
  const names: string[] = [];
  let unpacked = 0;
  const unzip = (filter: (name: string, size: number) => boolean): Record<string, Uint8Array> => {
    try {
      return unzipSync(bytes, { filter: ({ name, originalSize }) => filter(name, originalSize) });
    } catch {
      throw damaged();
    }
  };
  unzip((name, size) => {
    names.push(name);
    unpacked += size;
    return false;
  });
  if (unpacked > MOST_UNPACKED_MB * 1024 * 1024) {
    const problem = `It unpacks to more than the limit of ${MOST_UNPACKED_MB} MiB.`;
    throw new InputError('file-too-large', problem);
  }
  const read = (wanted: string): string =>
    strFromU8(unzip((name) => name === wanted)[wanted] ?? new Uint8Array());
  if (read('META-INF/manifest.xml').includes('encryption-data'))
    throw new InputError('unreadable', LOCKED);
  return { names, read };
}
