import { stat } from 'node:fs/promises';
import { extname } from 'node:path';
import { z } from 'zod';
import { codeOf, InputError } from '../../src-shared/failure.ts';
import { type Capability, defineCapability } from '../runtime/capability.ts';
import { notOnFallback } from '../runtime/fallbacks.ts';
import type { Rail } from '../runtime/rail.ts';
import { resolveInside, sniff } from '../runtime/run-files.ts';
import { saveFile } from './files/save.ts';
import { keepPicture } from './files/show.ts';
import { parse } from './formats/parser.ts';
import type { PictureFormat } from './formats/picture.ts';

const FORMATS: Partial<Record<string, PictureFormat>> = {
  '.png': 'png',
  '.jpg': 'jpeg',
  '.jpeg': 'jpeg',
  '.webp': 'webp',
};

const QUOTED_CHARACTERS = 600;

/** Refuses a path that could not be written, while that still costs nothing. */
async function checkPath(
  folder: string,
  wanted: string,
): Promise<{ absolute: string; format: PictureFormat }> {
  const { absolute } = await resolveInside(folder, wanted);
  const format = FORMATS[extname(wanted).toLowerCase()];
  if (!format) throw new InputError('bad-path', 'End path with .png, .jpg or .webp.');
  const isUsable = await stat(absolute).then(
    (stats) => stats.isFile(),
    (error: unknown) => codeOf(error) === 'ENOENT',
  );
  if (!isUsable) throw new InputError('bad-path', `"${wanted}" is a folder, or lies under a file.`);
  return { absolute, format };
}

/** `image.generate`, if the rail can make pictures. */
export function imageTools(rail: Rail): Capability[] {
  if (!rail.generateImage) return [];
  return [
    defineCapability({
      name: 'image.generate',
      description:
        'Make a photo or an illustration from a description, save it as .png, .jpg or .webp, and see it. Each call costs money. For charts and exact text, write SVG or HTML instead.',
      reach: 'outside',
      input: z.strictObject({
        prompt: z.string().trim().min(1).max(4000),
        path: z.string().min(1),
      }),
      async execute({ prompt, path }, context) {
        const { run, signal } = context;
        const { absolute, format } = await checkPath(run.filesFolder(), path);
        const { image, text } = await run.sideCall(
          'image.generate',
          prompt,
          (callSignal, inUse = rail) =>
            inUse.generateImage?.(prompt, callSignal) ?? notOnFallback(inUse, 'make pictures'),
          signal,
        );
        if (!image) {
          const said = text.trim().slice(0, QUOTED_CHARACTERS);
          throw new InputError('no-picture', `No picture was made. ${said}`.trim());
        }
        const { view, width, height } = await parse('viewOfPicture', { bytes: image }, signal);
        const isAsWanted = (await sniff(image, path)).media_type === `image/${format}`;
        const { bytes } = isAsWanted
          ? { bytes: image }
          : await parse('convertPicture', { bytes: image, format }, signal);
        const saved = await saveFile(context, path, bytes);
        const picture = await keepPicture(context, view, { name: saved.path, file: absolute });
        return { output: { ...saved, width, height }, pictures: [picture] };
      },
    }),
  ];
}
