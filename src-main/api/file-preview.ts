import { mkdtemp, readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf, messageOf } from '../../src-shared/failure.ts';
import { oneLine } from '../../src-shared/format.ts';
import type { FilePreview, PreviewText } from '../../src-shared/ipc/deals.ts';
import { documentText, formatOf, sourceText } from '../capabilities/formats/document.ts';
import { parse } from '../capabilities/formats/parser.ts';
import type { EncodedPicture } from '../capabilities/formats/picture.ts';
import { rendererFor } from '../capabilities/render/index.ts';
import type { PageSource } from '../capabilities/render/renderer.ts';
import type { Storage } from '../runtime/storage.ts';
import { discard } from '../system/discard.ts';

const LONGEST_TEXT = 200_000;
const MOST_SHEETS = 50;
const MOST_ROWS = 200;
const MOST_COLUMNS = 40;
const LONGEST_CELL = 300;
const TIME_LIMIT_MS = 90_000;

export interface PreviewRequest {
  name: string;
  /** From 1. */
  page?: number;
  /** Where a page's own pictures and styles are. Without it, it gets none. */
  place?: Pick<PageSource, 'folder' | 'path'>;
}

function startOf(text: string): PreviewText {
  return { text: text.slice(0, LONGEST_TEXT).toWellFormed(), cutOff: text.length > LONGEST_TEXT };
}

function imageOf(
  { bytes, format }: Pick<EncodedPicture, 'bytes' | 'format'>,
  page = 1,
  pages = 1,
): Extract<FilePreview, { kind: 'image' }> {
  return { kind: 'image', mediaType: `image/${format}`, bytes: new Uint8Array(bytes), page, pages };
}

async function tablesOf(
  bytes: Uint8Array,
  type: 'csv' | 'workbook',
  signal: AbortSignal,
): Promise<FilePreview> {
  const all = await parse('tables', { bytes, type, maxRows: MOST_ROWS }, signal);
  const sheets = all.slice(0, MOST_SHEETS).map(({ name, rows, totalRows }) => ({
    name,
    totalRows,
    totalColumns: Math.max(0, ...rows.map((row) => row.length)),
    rows: rows.map((row) => row.slice(0, MOST_COLUMNS).map((cell) => oneLine(cell, LONGEST_CELL))),
  }));
  return { kind: 'tables', sheets, totalSheets: all.length };
}

/** A page that cannot be drawn is still worth reading as text. */
async function drawn(
  content: NonNullable<PageSource['content']>,
  { page = 1, place }: PreviewRequest,
  signal: AbortSignal,
): Promise<FilePreview> {
  const source = startOf(content.text);
  const { folder, path } = place ?? {
    folder: await mkdtemp(join(tmpdir(), 'toll-preview-')),
    path: `page.${content.type}`,
  };
  try {
    const { bytes, pages } = await rendererFor().png({ folder, path, content }, { page }, signal);
    return { ...imageOf({ bytes, format: 'png' }, page, pages), source };
  } catch (error) {
    return { kind: 'text', ...source, problem: `It could not be drawn. ${messageOf(error)}` };
  } finally {
    if (!place) await discard(folder);
  }
}

async function previewOf(
  bytes: Uint8Array,
  request: PreviewRequest,
  signal: AbortSignal,
): Promise<FilePreview> {
  const { name, page = 1 } = request;
  const format = await formatOf(bytes, name);
  switch (format) {
    case 'picture':
      return imageOf((await parse('viewOfPicture', { bytes }, signal)).view);
    case 'pdf': {
      const { picture, pages } = await parse('pdfPage', { bytes, page }, signal);
      return imageOf(picture, page, pages);
    }
    case 'html':
    case 'svg':
      return drawn({ type: format, text: await sourceText(bytes, signal) }, request, signal);
    case 'csv':
      return tablesOf(bytes, 'csv', signal);
    case 'workbook':
    case 'old-office':
      return tablesOf(bytes, 'workbook', signal);
    default: {
      const { pages } = await documentText(bytes, name, signal);
      return { kind: 'text', ...startOf(pages.join('\n\n')) };
    }
  }
}

/** A stranger's bytes are parsed and drawn only in other processes. The window gets pixels and text. */
export async function previewBytes(
  bytes: Uint8Array,
  request: PreviewRequest,
): Promise<FilePreview> {
  try {
    return await previewOf(bytes, request, AbortSignal.timeout(TIME_LIMIT_MS));
  } catch (error) {
    const problem = codeOf(error) === 'not-text' ? undefined : oneLine(messageOf(error), 300);
    return { kind: 'none', kept: true, problem };
  }
}

/** The run's folder in which the file that an event names was made or received. */
function placeOf(
  { journal, artifacts }: Storage,
  sha256: string,
  seq: number,
): PreviewRequest['place'] {
  const event = journal.get(seq);
  const candidates =
    event?.kind === 'artifact.stored'
      ? [event]
      : event?.want
        ? journal.read({ want: event.want, kinds: ['artifact.stored'] })
        : [];
  const { folder, path } =
    candidates.findLast(({ payload }) => payload.sha256 === sha256 && payload.folder)?.payload ??
    {};
  return folder && path ? { folder: artifacts.folder(folder), path } : undefined;
}

/** A file that the agent keeps by its hash. `seq` is the event that names it. */
export async function previewKept(
  store: Storage,
  { sha256, seq, ...request }: Omit<PreviewRequest, 'place'> & { sha256: string; seq?: number },
): Promise<FilePreview> {
  try {
    const bytes = await readFile(store.artifacts.pathOf(sha256));
    const place = seq === undefined ? undefined : placeOf(store, sha256, seq);
    return await previewBytes(bytes, { ...request, place });
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return { kind: 'none', kept: false };
    throw error;
  }
}
