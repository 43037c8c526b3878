import { copyFile, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Review } from '../../../src-shared/review.ts';
import type { Agent } from '../../host/agent.ts';
import { safeFilename } from '../safe-filename.ts';

/** Each review gets a folder of its own, and the files are numbered, so that none replaces another. */
export async function saveReviewFiles(
  { store }: Agent,
  { id, files = [] }: Review,
  parent: string,
): Promise<string[]> {
  const folder = join(parent, `review-${id}`);
  await mkdir(folder, { recursive: true });
  return Promise.all(
    files.map(async ({ filename, sha256 }, index) => {
      const path = join(folder, `${index + 1}-${safeFilename(filename)}`);
      await copyFile(store.artifacts.pathOf(sha256), path);
      return path;
    }),
  );
}
