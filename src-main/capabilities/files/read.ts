import { isUtf8 } from 'node:buffer';
import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { InputError } from '../../../src-shared/failure.ts';
import {
  type Capability,
  defineCapability,
  type ToolContext,
  type ToolOutcome,
} from '../../runtime/capability.ts';
import { findRunFile, MAX_FILE_BYTES, readBytes } from '../../runtime/run-files.ts';
import { documentText, joinPages } from '../formats/document.ts';
import { type Format, formatOf, isPlainText } from '../formats/format.ts';
import { parse } from '../formats/parser.ts';
import type { Renderer } from '../render/renderer.ts';
import { pageOf } from '../text/page-of.ts';
import { aboutFile } from './about-file.ts';
import { keepPicture } from './show.ts';

type FoundFile = Awaited<ReturnType<typeof findRunFile>>;

/** Bytes of a UTF-8 file, and characters of any other. */
const PAGE_SIZE = 40_000;

const PARTS: Partial<Record<Format, string>> = {
  pdf: 'pages',
  workbook: 'sheets',
  pptx: 'slides',
  odp: 'slides',
};

const input = z.strictObject({
  path: z.string().min(1),
  offset: z.int().min(0).optional(),
  view: z.boolean().optional(),
  page: z.int().min(1).optional(),
});

/** Undefined if the page is not UTF-8. One that is not the last leaves a split character to the next. */
async function utf8Page(
  { absolute, path, size }: FoundFile,
  offset: number,
): Promise<ToolOutcome | undefined> {
  if (offset > size) throw new InputError('bad-offset', `It has only ${size} bytes.`);
  const page = await readBytes(absolute, offset, PAGE_SIZE);
  const isLast = offset + page.length >= size;
  const midCharacter = offset === 0 ? 0 : page.findIndex((byte) => (byte & 0xc0) !== 0x80);
  const skipped = midCharacter < 0 ? page.length : midCharacter;
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  const content = decoder.decode(page.subarray(skipped), { stream: !isLast });
  const end = skipped + Buffer.byteLength(content);
  if (page.includes(0) || !page.subarray(skipped, end).equals(Buffer.from(content)))
    return undefined;
  return { output: { path, content, ...(!isLast && { size, next_offset: offset + end }) } };
}

async function extractedPage(
  path: string,
  bytes: Buffer,
  offset: number,
  signal: AbortSignal,
): Promise<ToolOutcome> {
  const document = await documentText(bytes, path, signal);
  const { format, pages } = document;
  const { text, more } = pageOf(joinPages(document), offset, PAGE_SIZE);
  const parts = PARTS[format];
  const isScan = format === 'pdf' && pages.some((page) => page.trim() === '');
  const note = 'A page with no text may be a scan. Look at it with view and page.';
  return {
    output: {
      path,
      ...(parts && { [parts]: pages.length }),
      content: text,
      ...more,
      ...(isScan && { note }),
    },
  };
}

async function showPicture(
  { absolute, path }: FoundFile,
  bytes: Buffer,
  context: ToolContext,
): Promise<ToolOutcome> {
  const { view, width, height } = await parse('viewOfPicture', { bytes }, context.signal);
  const picture = await keepPicture(context, view, { name: path, file: absolute });
  return { output: { path, width, height }, pictures: [picture] };
}

async function showPage(
  { path, bytes, format, page }: { path: string; bytes: Buffer; format: Format; page: number },
  renderer: Renderer,
  context: ToolContext,
): Promise<ToolOutcome> {
  const { run, signal } = context;
  const name = `${path}, page ${page}`;
  if (format === 'pdf') {
    const { picture, pages } = await parse('pdfPage', { bytes, page }, signal);
    const pictures = [await keepPicture(context, picture, { name })];
    return { output: { path, page, pages }, pictures };
  }
  const drawn = await renderer.png({ folder: run.filesFolder(), path }, { page }, signal);
  const { pages, problems } = drawn;
  const { view } = await parse('viewOfPicture', { bytes: drawn.bytes }, signal);
  return {
    output: { path, page, pages, ...(problems.length > 0 && { problems }) },
    pictures: [await keepPicture(context, view, { name })],
  };
}

async function read(
  file: FoundFile,
  { offset = 0, page, view = page !== undefined }: z.output<typeof input>,
  renderer: Renderer,
  context: ToolContext,
): Promise<ToolOutcome> {
  const { path } = file;
  if (file.size > MAX_FILE_BYTES) {
    const text = await utf8Page(file, offset);
    if (text && !String(text.output.content).startsWith('%PDF-')) return text;
    throw new InputError('file-too-large', 'It is over the limit of 50 MiB a file.');
  }
  const bytes = await readFile(file.absolute);
  const format = await formatOf(bytes, path);
  if (format === 'picture') return showPicture(file, bytes, context);
  if (view && ['pdf', 'html', 'svg'].includes(format))
    return showPage({ path, bytes, format, page: page ?? 1 }, renderer, context);

  const source = isPlainText(format) && isUtf8(bytes) ? await utf8Page(file, offset) : undefined;
  const { output } = source ?? (await extractedPage(path, bytes, offset, context.signal));
  const note = 'Only a picture, PDF, HTML or SVG file can be viewed, so this is its text.';
  return { output: view ? { ...output, note } : output };
}

export function readTool(renderer: Renderer): Capability {
  return defineCapability({
    name: 'files.read',
    version: '1.2',
    description:
      'Read a file in your folder: text as it is; PDF, Word, Excel, PowerPoint and ' +
      'OpenDocument as extracted text. For more pass next_offset as offset. A picture is shown ' +
      'to you, and with view so is one page of a PDF, HTML or SVG file.',
    reach: 'read-only',
    input,
    async execute(args, context) {
      const file = await findRunFile(context.run.filesFolder(), args.path);
      return aboutFile(`${file.path} was not read.`, read(file, args, renderer, context));
    },
  });
}
