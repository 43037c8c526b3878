// Which formats become which, and how.
import { posix } from 'node:path';
import { InputError, messageOf } from '../../../src-shared/failure.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import { readRunFile } from '../../runtime/run-files.ts';
import { documentText, joinPages, sourceText } from '../formats/document.ts';
import { type Format, formatOf } from '../formats/format.ts';
import type { MarkdownJob } from '../formats/markdown.ts';
import { pathMeantBy } from '../formats/page-address.ts';
import { parse } from '../formats/parser.ts';
import type { PictureFormat } from '../formats/picture.ts';
import type { PageSource, PictureOptions, Renderer } from '../render/renderer.ts';

export interface Source {
  folder: string;
  path: string;
  bytes: Uint8Array;
  format: Format;
  options: PictureOptions;
  renderer: Renderer;
  signal: AbortSignal;
}

/** The new file, and what the model is told of it. */
export type Converted = JsonObject & { bytes: Uint8Array; problems?: string[] };

type Conversion = (source: Source) => Promise<Converted>;

/** Wide enough to print sharply across a page. */
const DRAWING_WIDTH = 1600;

const textOf = ({ bytes, signal }: Source): Promise<string> => sourceText(bytes, signal);

async function htmlOf(source: Source): Promise<string> {
  const text = await textOf(source);
  return source.format === 'markdown' ? parse('markdownPage', { text }, source.signal) : text;
}

async function pageOf(source: Source): Promise<PageSource> {
  const { folder, path, format } = source;
  if (format !== 'markdown') return { folder, path };
  return { folder, path, content: { type: 'html', text: await htmlOf(source) } };
}

async function toPdf(source: Source): Promise<Converted> {
  const { bytes, problems } = await source.renderer.pdf(await pageOf(source), source.signal);
  const { pages, width, height } = await parse('pdfLayout', { bytes }, source.signal);
  return { bytes, pages, page_size: `${width}×${height} mm`, problems };
}

/** A picture, or one page of a document, as a picture. */
const toPicture =
  (format: PictureFormat): Conversion =>
  async (source) => {
    const { options, signal } = source;
    const { page = 1, width, height } = options;
    let drawn: Converted = { bytes: source.bytes };
    if (source.format === 'pdf')
      drawn = await parse('drawPdfPage', { bytes: source.bytes, page, width, height }, signal);
    else if (source.format !== 'picture')
      drawn = { ...(await source.renderer.png(await pageOf(source), options, signal)) };
    const size = source.format === 'picture' ? { width, height } : {};
    const made = await parse('convertPicture', { bytes: drawn.bytes, format, ...size }, signal);
    return { ...drawn, bytes: made.bytes, width: made.width, height: made.height };
  };

async function pictureAt(address: string, source: Source): Promise<Uint8Array> {
  const { folder, renderer, signal } = source;
  const wanted = pathMeantBy(address, source.path);
  if (!wanted) throw new InputError('not-a-file', 'Save it in the folder first.');
  const { path, bytes } = await readRunFile(folder, wanted);
  if ((await formatOf(bytes, path)) === 'svg')
    return (await renderer.png({ folder, path }, { width: DRAWING_WIDTH }, signal)).bytes;
  return (await parse('viewOfPicture', { bytes }, signal)).view.bytes;
}

const toOffice =
  (job: 'makeWord' | 'makeSlides'): Conversion =>
  async (source) => {
    const { signal } = source;
    const text = await textOf(source);
    const pictures: MarkdownJob['pictures'] = new Map();
    const missing: string[] = [];
    for (const address of await parse('markdownPictures', { text }, signal)) {
      try {
        pictures.set(address, await pictureAt(address, source));
      } catch (error) {
        signal.throwIfAborted();
        missing.push(`The picture ${address.slice(0, 200)} was left out. ${messageOf(error)}`);
      }
    }
    const made = await parse(job, { text, pictures }, signal);
    return { ...made, problems: [...missing, ...made.problems] };
  };

async function toStandalonePage(source: Source): Promise<Converted> {
  const { folder, path, signal } = source;
  const page = { html: await htmlOf(source), folder, path };
  const { html, problems } = await parse('standalonePage', page, signal);
  // A browser believes the mark over whatever encoding the page declares.
  return { bytes: Buffer.from(`\ufeff${html}`), problems };
}

async function toWorkbook(source: Source): Promise<Converted> {
  const type = source.format === 'json' ? 'json' : 'csv';
  const job = { text: await textOf(source), type, name: posix.parse(source.path).name } as const;
  const { computed, ...made } = await parse('makeWorkbook', job, source.signal);
  return { ...made, ...(Object.keys(computed).length > 0 && { computed }) };
}

async function toCsv({ bytes, options, signal }: Source): Promise<Converted> {
  const { csv, sheets } = await parse('sheetAsCsv', { bytes, sheet: options.page ?? 1 }, signal);
  return { bytes: Buffer.from(csv), sheets };
}

async function toText({ bytes, path, signal }: Source): Promise<Converted> {
  return { bytes: Buffer.from(joinPages(await documentText(bytes, path, signal))) };
}

const PAGES: Format[] = ['html', 'markdown', 'svg'];
const DRAWABLE: Format[] = [...PAGES, 'picture', 'pdf'];
const WORKBOOKS: Format[] = ['workbook', 'old-office'];

/** By the extension of the file to make. */
export const CONVERSIONS = new Map<string, { from: Format[]; convert: Conversion }>([
  ['pdf', { from: PAGES, convert: toPdf }],
  ['png', { from: DRAWABLE, convert: toPicture('png') }],
  ['jpg', { from: DRAWABLE, convert: toPicture('jpeg') }],
  ['jpeg', { from: DRAWABLE, convert: toPicture('jpeg') }],
  ['webp', { from: DRAWABLE, convert: toPicture('webp') }],
  ['docx', { from: ['markdown'], convert: toOffice('makeWord') }],
  ['pptx', { from: ['markdown'], convert: toOffice('makeSlides') }],
  ['html', { from: ['markdown', 'html'], convert: toStandalonePage }],
  ['xlsx', { from: ['csv', 'json'], convert: toWorkbook }],
  ['csv', { from: WORKBOOKS, convert: toCsv }],
  [
    'txt',
    { from: ['pdf', 'docx', 'pptx', 'odt', 'odp', 'csv', 'text', ...WORKBOOKS], convert: toText },
  ],
]);
