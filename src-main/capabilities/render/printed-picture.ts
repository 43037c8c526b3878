// Runs in the parser process. A page with a CSS page size is drawn from its own print, so that the
// picture has the margins and page breaks of the PDF.
import { createCanvas, loadImage } from '@napi-rs/canvas';
import { renderPageAsImage } from 'unpdf';
import { withPdf } from '../formats/pdf.ts';
import type { PictureOptions } from './renderer.ts';
import { checkPage, MOST_PIXELS, scaleFor } from './size.ts';

const PIXELS_PER_POINT = 96 / 72;

/** One page, or all of them one below the other. */
export function printedPicture({
  bytes,
  ...options
}: PictureOptions & { bytes: Uint8Array }): Promise<{ bytes: Uint8Array; pages: number }> {
  return withPdf(bytes, async (pdf) => {
    checkPage(options.page, pdf.numPages);
    const all = Array.from({ length: pdf.numPages }, (_, index) => index + 1);
    const pages = await Promise.all(
      (options.page ? [options.page] : all).map((n) => pdf.getPage(n)),
    );
    const sizes = pages.map((page) => page.getViewport({ scale: PIXELS_PER_POINT }));
    const width = Math.max(...sizes.map((size) => Math.round(size.width)));
    const height = sizes.reduce((sum, size) => sum + Math.round(size.height), 0);
    const scale = scaleFor({ width, height }, options);
    const whole = createCanvas(Math.round(width * scale), Math.round(height * scale));
    const pen = whole.getContext('2d');
    let top = 0;
    for (const page of pages) {
      const size = page.getViewport({ scale: PIXELS_PER_POINT * scale });
      const drawn = await renderPageAsImage(pdf, page.pageNumber, {
        scale: size.scale,
        maxCanvasPixels: MOST_PIXELS,
        canvasImport: () => import('@napi-rs/canvas'),
      });
      // A page is seldom a whole number of pixels, and must not leave a gap.
      const [from, to] = [Math.round(top), Math.round((top += size.height))];
      pen.drawImage(await loadImage(drawn), 0, from, Math.round(size.width), to - from);
    }
    return { bytes: await whole.encode('png'), pages: pdf.numPages };
  });
}
