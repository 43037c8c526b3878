import { readFile, stat } from 'node:fs/promises';
import { InputError } from '../../../src-shared/failure.ts';
import { MAX_FILE_BYTES } from '../../runtime/run-files.ts';
import { type DocumentText, documentText, formatOf } from '../formats/document.ts';
import { parse } from '../formats/parser.ts';

export interface Passage {
  /** Counts from 1 in a PDF; null elsewhere. */
  page: number | null;
  text: string;
}

const PASSAGE_CHARACTERS = 1000;
const OVERLAP_CHARACTERS = 200;
const BREAKS = ['\n\n', '\n', '. ', ' '];

/** Overlapping pieces that end at the strongest break in their second half. */
function* split(text: string): Generator<string> {
  let start = 0;
  while (start + PASSAGE_CHARACTERS < text.length) {
    const window = text.slice(start, start + PASSAGE_CHARACTERS);
    const cut = BREAKS.map((mark) => window.lastIndexOf(mark) + 1).find(
      (index) => index > PASSAGE_CHARACTERS / 2,
    );
    const piece = window.slice(0, cut);
    yield piece;
    const overlap = piece.slice(-OVERLAP_CHARACTERS);
    start += piece.length - overlap.length + overlap.search(/\s/) + 1;
  }
  yield text.slice(start);
}

function* passagesOf(pages: string[], numbered: boolean): Generator<Passage> {
  for (const [index, page] of pages.entries()) {
    for (const piece of split(page)) {
      const text = piece.replace(/\r\n?/g, '\n').trim().toWellFormed();
      if (text) yield { page: numbered ? index + 1 : null, text };
    }
  }
}

async function textOf(bytes: Buffer, file: string, signal: AbortSignal): Promise<DocumentText> {
  const format = await formatOf(bytes, file);
  const page = format === 'html' && (await parse('readableText', { bytes, isHtml: true }, signal));
  if (!page) return documentText(bytes, file, signal);
  return { format, pages: [`${page.title ?? ''}\n\n${page.text}`] };
}

/** Splits lazily, so that the caller can pause between passages. Throws what is wrong with it. */
export async function readPassages(file: string, signal: AbortSignal): Promise<Iterable<Passage>> {
  if ((await stat(file)).size > MAX_FILE_BYTES)
    throw new InputError('unreadable', 'It is over the limit of 50 MiB a document.');
  const bytes = await readFile(file, { signal });
  const { format, pages } = await textOf(bytes, file, signal);
  if (pages.every((page) => page.trim() === '')) {
    const advice = format === 'pdf' ? ' A scan needs text recognition first.' : '';
    throw new InputError('unreadable', `It holds no text.${advice}`);
  }
  return passagesOf(pages, format === 'pdf');
}
