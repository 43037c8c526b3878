import { InputError } from '../../../src-shared/failure.ts';
import type { Size } from '../formats/picture.ts';
import type { PictureOptions } from './renderer.ts';

export const MOST_PIXELS = 40e6;
const LONGEST_EDGE = 16_000;

/** The scale that fits `size` to what was asked. Refuses one that would make too large a picture. */
export function scaleFor(size: Size, { width, height }: PictureOptions): number {
  const fit = Math.min((width ?? Infinity) / size.width, (height ?? Infinity) / size.height);
  const scale = Number.isFinite(fit) ? fit : 1;
  const [wide, high] = [Math.round(size.width * scale), Math.round(size.height * scale)];
  if (wide * high > MOST_PIXELS || Math.max(wide, high) > LONGEST_EDGE) {
    throw new InputError(
      'picture-too-large',
      `The picture would have ${wide}×${high} pixels, and the limit is ${MOST_PIXELS / 1e6} million ` +
        `and ${LONGEST_EDGE} a side. Ask for one page, or a smaller width or height.`,
    );
  }
  return Math.max(scale, 1 / Math.min(size.width, size.height));
}

export function checkPage(page: number | undefined, pages: number): void {
  if (page === undefined || (Number.isInteger(page) && page >= 1 && page <= pages)) return;
  throw new InputError('no-such-page', `There is no page ${page}: it ends at page ${pages}.`);
}
