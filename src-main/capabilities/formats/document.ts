import { InputError } from '../../../src-shared/failure.ts';
import { type Format, formatOf } from './format.ts';
import { parse } from './parser.ts';

export { formatOf } from './format.ts';

export interface DocumentText {
  format: Format;
  /** A PDF's pages, a workbook's sheets or a deck's slides. Other formats have one. */
  pages: string[];
}

const READABLE =
  'Only text, Markdown, HTML, CSV, PDF, Word, Excel, PowerPoint and OpenDocument files hold text that can be read.';

/** The source of a text file, in whatever encoding it was saved. */
export async function sourceText(bytes: Uint8Array, signal: AbortSignal): Promise<string> {
  const text = await parse('plainText', { bytes }, signal);
  if (text !== undefined) return text;
  throw new InputError(
    'not-text',
    `It is not UTF-8 text, nor text in another encoding. ${READABLE}`,
  );
}

async function pagesOf(bytes: Uint8Array, format: Format, signal: AbortSignal): Promise<string[]> {
  switch (format) {
    case 'pdf':
      return parse('pdfText', { bytes }, signal);
    case 'docx':
    case 'pptx':
    case 'odt':
    case 'odp':
      return parse('officeText', { bytes, format }, signal);
    case 'workbook':
    case 'old-office':
      return parse('workbookText', { bytes }, signal);
    case 'picture':
      throw new InputError('not-text', `It is a picture. ${READABLE}`);
    default:
      return [await sourceText(bytes, signal)];
  }
}

/** The text of any file that has some. HTML and SVG come as their source. */
export async function documentText(
  bytes: Uint8Array,
  name: string,
  signal: AbortSignal,
): Promise<DocumentText> {
  const format = await formatOf(bytes, name);
  return { format, pages: await pagesOf(bytes, format, signal) };
}

/** The pages as one text, with a line that numbers each page of a PDF. */
export function joinPages({ format, pages }: DocumentText): string {
  const numbered = format === 'pdf' && pages.length > 1;
  return pages
    .map((text, index) => (numbered ? `--- Page ${index + 1} ---\n${text}` : text))
    .join('\n\n');
}
