/** Looks for a round logo on a drawn page, so that how the file holds it does not matter. */
import type { Pixels } from './pixels.ts';

const GRID = 8;
/** The share of the logo's width that is compared: a square that no background shows through. */
const MIDDLE = 0.66;
const SMALLEST_PIXELS = 24;
/** Differences of one colour channel, out of 255. */
const WORST_CELL = 70;
const WORST_MEAN = 16;

type Mean = (left: number, top: number, size: number, cell: number) => number;

/** The mean of one channel in one cell of a grid laid over a square, from a summed-area table. */
function meansOf({ width, height, data }: Pixels): Mean {
  const sums = new Uint32Array((width + 1) * (height + 1) * 3);
  const at = (x: number, y: number, channel: number): number =>
    sums[(y * (width + 1) + x) * 3 + channel] ?? 0;
  for (let y = 1; y <= height; y++)
    for (let x = 1; x <= width; x++)
      for (let channel = 0; channel < 3; channel++) {
        const own = data[((y - 1) * width + x - 1) * 4 + channel] ?? 0;
        sums[(y * (width + 1) + x) * 3 + channel] =
          own + at(x - 1, y, channel) + at(x, y - 1, channel) - at(x - 1, y - 1, channel);
      }
  return (left, top, size, cell) => {
    const [channel, step] = [cell % 3, size / GRID];
    const x = left + (Math.floor(cell / 3) % GRID) * step;
    const y = top + Math.floor(cell / 3 / GRID) * step;
    const [x0, y0, x1, y1] = [
      Math.round(x),
      Math.round(y),
      Math.round(x + step),
      Math.round(y + step),
    ];
    const total =
      at(x1, y1, channel) - at(x0, y1, channel) - at(x1, y0, channel) + at(x0, y0, channel);
    return total / ((x1 - x0) * (y1 - y0));
  };
}

export function showsLogo(page: Pixels, logo: Pixels): boolean {
  const [ofPage, ofLogo] = [meansOf(page), meansOf(logo)];
  const margin = (logo.width * (1 - MIDDLE)) / 2;
  const wanted = Array.from({ length: GRID * GRID * 3 }, (_, cell) =>
    ofLogo(margin, margin, logo.width * MIDDLE, cell),
  );

  function isAt(left: number, top: number, size: number): boolean {
    let total = 0;
    for (let cell = 0; cell < wanted.length; cell++) {
      const difference = Math.abs(ofPage(left, top, size, cell) - (wanted[cell] ?? 0));
      if (difference > WORST_CELL) return false;
      total += difference;
    }
    return total / wanted.length <= WORST_MEAN;
  }

  for (let size = Math.min(page.width, page.height); size >= SMALLEST_PIXELS; size /= 1.04) {
    const stride = Math.max(1, size / 28);
    for (let top = 0; top + size <= page.height; top += stride)
      for (let left = 0; left + size <= page.width; left += stride)
        if (isAt(left, top, size)) return true;
  }
  return false;
}
