import { readdir, stat } from 'node:fs/promises';
import { posix } from 'node:path';
import { z } from 'zod';
import type { JsonObject } from '../../../src-shared/json.ts';
import { defineCapability } from '../../runtime/capability.ts';
import { FOLDED_FOLDER } from '../../runtime/fold-files.ts';
import { findRunFile, resolveInside, sniffFile } from '../../runtime/run-files.ts';
import { VIEWS_FOLDER } from './show.ts';

const MOST_LISTED = 500;

/** The paths of all entries under `path`. A link to a folder is not entered, so none can loop. */
async function walk(folder: string, path: string): Promise<string[]> {
  const { absolute } = await resolveInside(folder, path);
  if (!(await stat(absolute).catch(() => undefined))?.isDirectory()) return [path];
  const paths: string[][] = [];
  for (const entry of await readdir(absolute, { withFileTypes: true })) {
    if (path === '' && [VIEWS_FOLDER, FOLDED_FOLDER].includes(entry.name)) continue;
    const inner = posix.join(path, entry.name);
    paths.push(entry.isDirectory() ? await walk(folder, inner) : [inner]);
  }
  return paths.flat();
}

export const listTool = defineCapability({
  name: 'files.list',
  description: 'List the files in your folder, or under one folder of it.',
  reach: 'read-only',
  input: z.strictObject({ prefix: z.string().optional() }),
  async execute({ prefix = '' }, { run }) {
    const folder = run.filesFolder();
    const paths = await walk(folder, (await resolveInside(folder, prefix)).path);
    const files: JsonObject[] = [];
    for (const path of paths.sort()) {
      if (files.length === MOST_LISTED)
        return { output: { files, note: 'There are more files. Narrow the list with prefix.' } };
      const file = await findRunFile(folder, path).catch(() => undefined);
      if (file) files.push({ path, size: file.size, ...(await sniffFile(file.absolute)) });
    }
    return { output: { files } };
  },
});
