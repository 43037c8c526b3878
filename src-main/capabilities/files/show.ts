import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Picture } from '../../../src-shared/model.ts';
import type { ToolContext } from '../../runtime/capability.ts';
import { resolveInside } from '../../runtime/run-files.ts';
import type { EncodedPicture } from '../formats/picture.ts';

/** Holds what the model was shown, for a program that opens pictures itself. */
export const VIEWS_FOLDER = '.views';

/**
 * Keeps a picture by its hash, for a tool's `pictures`. `name` says what it shows. `file` is the
 * full path of a picture file that it was made from; without one, it is written to the folder.
 */
export async function keepPicture(
  { run, callId }: ToolContext,
  { bytes, format, width, height }: EncodedPicture,
  { name, file }: { name: string; file?: string },
): Promise<Picture> {
  const mediaType = `image/${format}` as const;
  const kept = { path: name, bytes, mediaType, inFolder: false, callId };
  const sha256 = await run.keepFile({ ...kept, role: 'view' });
  const picture = { sha256, media_type: mediaType, width, height };
  if (file) return { ...picture, file };
  const wanted = `${VIEWS_FOLDER}/${sha256.slice(0, 12)}.${format}`;
  const { absolute } = await resolveInside(run.filesFolder(), wanted);
  await mkdir(dirname(absolute), { recursive: true });
  await writeFile(absolute, bytes);
  return { ...picture, file: absolute };
}
