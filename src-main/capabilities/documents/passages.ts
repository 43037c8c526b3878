import { readFile, stat } from 'node:fs/promises';
import { decodeText } from '../../../src-shared/decode-text.ts';
import { InputError } from '../../../src-shared/failure.ts';
import { MAX_FILE_BYTES } from '../../runtime/run-files.ts';
import { parse } from '../formats/parser.ts';
import { isPdf } from '../formats/signature.ts';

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

async function pagesOf(bytes: Buffer, file: string, signal: AbortSignal): Promise<string[]> {
  if (isPdf(bytes)) return parse('pdfText', { bytes }, signal);
  const namedHtml = /\.x?html?$/i.test(file);
  const text = decodeText(bytes, namedHtml ? 'text/html' : '');
  if (text === undefined)
    throw new InputError(
      'unreadable',
      'It holds binary data. Only text, Markdown, HTML and PDF files can be searched.',
    );
  if (!namedHtml && !/^\s*<(!doctype )?html/i.test(text)) return [text];
  const { title = '', text: body } = await parse('htmlText', { html: text }, signal);
  return [`${title}\n\n${body}`];
}

/** Splits lazily, so that the caller can pause between passages. Throws what is wrong with it. */
export async function readPassages(file: string, signal: AbortSignal): Promise<Iterable<Passage>> {
  if ((await stat(file)).size > MAX_FILE_BYTES)
    throw new InputError('unreadable', 'It is over the limit of 50 MiB a document.');
  const bytes = await readFile(file, { signal });
  const pages = await pagesOf(bytes, file, signal);
  if (pages.every((page) => page.trim() === '')) {
    const advice = isPdf(bytes) ? ' A scan needs text recognition first.' : '';
    throw new InputError('unreadable', `It holds no text.${advice}`);
  }
  return passagesOf(pages, isPdf(bytes));
}
