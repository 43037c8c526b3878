import { extractText, getDocumentProxy, renderPageAsImage } from 'unpdf';
import { InputError, messageOf } from '../../../src-shared/failure.ts';
import { fontFiles } from '../render/fonts.ts';
import type { EncodedPicture, Size } from './picture.ts';

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

const MILLIMETRES_PER_POINT = 25.4 / 72;
/** 200 dots to the inch. */
const PRINT_SCALE = 200 / 72;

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

interface Annotation {
  subtype?: string;
  fieldName?: string;
  fieldValue?: string | string[] | null;
  contentsObj?: { str: string };
}

/** What a person typed into a form or wrote on the page, which is no part of the page's own text. */
async function entriesOn(pdf: Pdf, page: number): Promise<string[]> {
  const annotations = (await (await pdf.getPage(page)).getAnnotations()) as Annotation[];
  const entries = annotations.flatMap(({ subtype, fieldName, fieldValue, contentsObj }) => {
    if (fieldValue?.length) return `[field ${fieldName}: ${String(fieldValue)}]`;
    const isComment = contentsObj?.str && !['Link', 'Popup', 'Widget'].includes(subtype ?? '');
    return isComment ? `[comment: ${contentsObj.str}]` : [];
  });
  return [...new Set(entries)];
}

/** The text of each page. */
export function pdfText({ bytes }: { bytes: Uint8Array }): Promise<string[]> {
  return withPdf(bytes, async (pdf) => {
    const { text: pages } = await extractText(pdf);
    return Promise.all(
      pages.map(async (text, index) => [text, ...(await entriesOn(pdf, index + 1))].join('\n')),
    );
  });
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

/** A PDF need not hold the fonts that it names, and a bare server has none to put in their place. */
async function canvasWithFonts(): Promise<typeof import('@napi-rs/canvas')> {
  const canvas = await import('@napi-rs/canvas');
  if (canvas.GlobalFonts.families.length === 0) {
    for (const family of ['sans-serif', 'serif', 'monospace'])
      for (const { file } of fontFiles()) canvas.GlobalFonts.registerFromPath(file, family);
  }
  return canvas;
}

export interface PageJob {
  bytes: Uint8Array;
  /** Counts from 1. */
  page: number;
}

/** One page as a PNG, fitted to `width`, `height` or both. */
export function drawPdfPage({
  bytes,
  page,
  width = Infinity,
  height = Infinity,
}: PageJob & Partial<Size>): Promise<{ bytes: Uint8Array; pages: number }> {
  return withPdf(bytes, async (pdf) => {
    if (page > pdf.numPages)
      throw new InputError('no-such-page', `The PDF ends at page ${pdf.numPages}.`);
    const own = (await pdf.getPage(page)).getViewport({ scale: 1 });
    const scale = Math.min(width / own.width, height / own.height);
    const drawn = await renderPageAsImage(pdf, page, {
      scale: Number.isFinite(scale) ? scale : PRINT_SCALE,
      canvasImport: canvasWithFonts,
    });
    return { bytes: drawn, pages: pdf.numPages };
  });
}

/** One page as a picture that a model can take. */
export async function pdfPage(job: PageJob): Promise<{ picture: EncodedPicture; pages: number }> {
  const { LONGEST_VIEW_EDGE: edge, viewOfPicture } = await import('./picture.ts');
  const { bytes, pages } = await drawPdfPage({ ...job, width: edge, height: edge });
  return { picture: (await viewOfPicture({ bytes })).view, pages };
}
