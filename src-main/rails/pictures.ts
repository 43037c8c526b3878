import { readFile } from 'node:fs/promises';
import { CallFailure } from '../../src-shared/call-endings.ts';
import type { Message, ModelRequest, Picture } from '../../src-shared/model.ts';
import { picturesOf } from '../runtime/folded-blocks.ts';

export type PictureBytes = (picture: Picture) => Buffer;

export function picturesIn(messages: readonly Message[]): Picture[] {
  return messages.flatMap(({ content }) => content.flatMap(picturesOf));
}

export async function readPictures(request: ModelRequest): Promise<PictureBytes> {
  const read = new Map<string, Buffer>();
  for (const { sha256, file } of picturesIn(request.messages)) {
    const bytes = await readFile(request.pictureFiles?.[sha256] ?? file).catch((cause: unknown) => {
      throw new CallFailure('malformed', 'picture_lost', `The picture ${file} is gone.`, { cause });
    });
    read.set(sha256, bytes);
  }
  return ({ sha256 }) => read.get(sha256) as Buffer;
}

export function dataUrl(picture: Picture, bytesOf: PictureBytes): string {
  return `data:${picture.media_type};base64,${bytesOf(picture).toString('base64')}`;
}
