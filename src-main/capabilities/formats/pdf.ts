import { extractText, getDocumentProxy, renderPageAsImage } from 'unpdf';
import { InputError, messageOf } from '../../../src-shared/failure.ts';
import type { EncodedPicture } from './picture.ts';

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

const MILLIMETRES_PER_POINT = 25.4 / 72;

export async function withPdf<Result>(
  bytes: Uint8Array,
  use: (pdf: Pdf) => Promise<Result>,
): Promise<Result> {
  let pdf: Pdf | undefined;
  try {
    pdf = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 });
    return await use(pdf);
  } catch (error) {
    if (error instanceof InputError) throw error;
    if (error instanceof Error && error.name === 'PasswordException')
      throw new InputError('unreadable', 'The PDF is locked with a password.');
    throw new InputError('unreadable', `The PDF could not be read: ${messageOf(error)}`);
  } finally {
    await pdf?.loadingTask.destroy();
  }
}

/** The text of each page. */
export function pdfText({ bytes }: { bytes: Uint8Array }): Promise<string[]> {
  return withPdf(bytes, async (pdf) => (await extractText(pdf)).text);
}

/** How many pages there are, and the size of the first in millimetres. */
export function pdfLayout({
  bytes,
}: {
  bytes: Uint8Array;
}): Promise<{ pages: number; width: number; height: number }> {
  return withPdf(bytes, async (pdf) => {
    const { width, height } = (await pdf.getPage(1)).getViewport({ scale: MILLIMETRES_PER_POINT });
    return { pages: pdf.numPages, width: Math.round(width), height: Math.round(height) };
  });
}

/** One page as a picture that a model can take. Pages count from 1. */
export function pdfPage({
  bytes,
  page,
}: {
  bytes: Uint8Array;
  page: number;
}): Promise<{ picture: EncodedPicture; pages: number }> {
  return withPdf(bytes, async (pdf) => {
    if (page > pdf.numPages)
      throw new InputError('no-such-page', `The PDF ends at page ${pdf.numPages}.`);
    const { LONGEST_VIEW_EDGE, viewOfPicture } = await import('./picture.ts');
    const { width, height } = (await pdf.getPage(page)).getViewport({ scale: 1 });
    const drawn = await renderPageAsImage(pdf, page, {
      scale: LONGEST_VIEW_EDGE / Math.max(width, height),
      canvasImport: () => import('@napi-rs/canvas'),
    });
    return { picture: (await viewOfPicture({ bytes: drawn })).view, pages: pdf.numPages };
  });
}
