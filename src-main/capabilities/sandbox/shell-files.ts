import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { MountableFs, ReadWriteFs } from 'just-bash';
import { MAX_FILE_BYTES } from '../../runtime/run-files.ts';

export const WORK = '/work';

export function shellFiles(folder: string): MountableFs {
  mkdirSync(join(folder, '.tmp'), { recursive: true });
  const at = (root: string) => new ReadWriteFs({ root, maxFileReadSize: MAX_FILE_BYTES });
  return new MountableFs({
    mounts: [
      { mountPoint: WORK, filesystem: at(folder) },
      { mountPoint: '/tmp', filesystem: at(join(folder, '.tmp')) },
    ],
  });
}
