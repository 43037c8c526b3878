import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { codeOf, InputError } from '../../../src-shared/failure.ts';
import type { ToolContext } from '../../runtime/capability.ts';
import { type FileKind, MAX_FILE_BYTES, resolveInside, sniff } from '../../runtime/run-files.ts';

export interface SavedFile extends FileKind {
  path: string;
  size: number;
  sha256: string;
}

/** Writes a file into the run's folder, replacing any of that name, and keeps it in the journal. */
export async function saveFile(
  { run, callId }: ToolContext,
  wanted: string,
  bytes: Uint8Array,
): Promise<SavedFile> {
  const { absolute, path } = await resolveInside(run.filesFolder(), wanted);
  if (bytes.length > MAX_FILE_BYTES)
    throw new InputError('file-too-large', 'A file may hold at most 50 MiB.');
  try {
    await mkdir(dirname(absolute), { recursive: true });
    await writeFile(absolute, bytes);
  } catch (error) {
    if (!['EISDIR', 'ENOTDIR', 'EEXIST'].includes(codeOf(error) ?? '')) throw error;
    throw new InputError('bad-path', `"${wanted}" is a folder, or lies under a file.`);
  }
  const kind = await sniff(bytes, path);
  const sha256 = await run.keepFile({ path, bytes, mediaType: kind.media_type, callId });
  return { path, size: bytes.length, sha256, ...kind };
}
