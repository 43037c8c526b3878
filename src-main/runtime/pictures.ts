// Which pictures of a conversation reach the model, and how.
import { statSync } from 'node:fs';
import type { JsonObject } from '../../src-shared/json.ts';
import type { ModelRequest, Picture, ToolResultBlock } from '../../src-shared/model.ts';
import { picturesOf } from './folded-blocks.ts';
import { NO_PICTURES, OPEN_PICTURES } from './prompts/fold.ts';
import type { Rail } from './rail.ts';
import type { Artifacts } from './storage.ts';
import type { Foldable, Transcript } from './transcript.ts';

/** Bedrock's limit for one request, which is the lowest of the three vendors'. */
const MOST_PICTURES = 20;
/** As base64 and with the text, that stays under a request of 20 MB. */
const MOST_PICTURE_BYTES = 12_000_000;

/** A tool's output and pictures, as this rail can take them. */
export function resultFor(
  { takesPictures }: Rail,
  output: JsonObject,
  pictures: Picture[] = [],
): Pick<ToolResultBlock, 'output' | 'pictures'> {
  if (pictures.length === 0) return { output };
  if (takesPictures) return { output, pictures };
  const withPaths = { ...output, picture_files: pictures.map(({ file }) => file) };
  return takesPictures === false
    ? { output: { ...withPaths, picture_not_shown: NO_PICTURES } }
    : { output: { ...withPaths, picture_note: OPEN_PICTURES }, pictures };
}

export function pictureFilesOf(
  artifacts: Artifacts,
  { withPictures }: Transcript,
): Pick<ModelRequest, 'pictureFiles'> {
  if (withPictures.length === 0) return {};
  const hashes = withPictures.flatMap(({ content }) => picturesOf(content).map((it) => it.sha256));
  return { pictureFiles: Object.fromEntries(hashes.map((hash) => [hash, artifacts.pathOf(hash)])) };
}

/** Results that were made for a model that takes pictures, when this one does not. */
export function picturesUnfitFor({ takesPictures }: Rail, transcript: Transcript): Foldable[] {
  if (takesPictures) return [];
  return transcript.withPictures.filter(
    ({ content }) =>
      takesPictures === false || !('output' in content && 'picture_files' in content.output),
  );
}

/** Past a limit, the older pictures go until half of it is left. So does one whose bytes are lost. */
export function picturesOverLimit(artifacts: Artifacts, transcript: Transcript): Foldable[] {
  const lost: Foldable[] = [];
  const overHalf: Foldable[] = [];
  let count = 0;
  let bytes = 0;
  const share = (): number => Math.max(count / MOST_PICTURES, bytes / MOST_PICTURE_BYTES);
  for (const result of transcript.withPictures.toReversed()) {
    const pictures = picturesOf(result.content);
    const size = pictures
      .map(({ sha256 }) => statSync(artifacts.pathOf(sha256), { throwIfNoEntry: false }))
      .reduce((sum, stats) => sum + (stats?.size ?? NaN), 0);
    if (Number.isNaN(size)) {
      lost.push(result);
      continue;
    }
    count += pictures.length;
    bytes += size;
    const isFresh = result.message === transcript.messages.length - 1;
    if (share() > (isFresh ? 1 : 0.5)) overHalf.push(result);
  }
  return share() > 1 ? [...lost, ...overHalf] : lost;
}
