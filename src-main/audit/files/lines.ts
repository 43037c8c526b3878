import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { decodeWindows1252 } from '../../../src-shared/decode-text.ts';
import { codeOf, InputError, messageOf } from '../../../src-shared/failure.ts';

const MIB = 1024 * 1024;
const LF = 0x0a;
const CR = 0x0d;

export const LONGEST_LINE = 16 * MIB;

/** Bytes to read once, and what to call them in a message. */
export interface Input {
  name: string;
  bytes: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

export interface Line {
  number: number;
  text: string;
}

export function damaged({ name }: Input, line: number, what: string): InputError {
  return new InputError('damaged_file', `${name}, line ${line}: ${what}`);
}

const UNREADABLE: Record<string, string> = {
  ENOENT: 'There is no such file. Check the path.',
  EISDIR: 'It is a folder. Name a file.',
  EACCES: 'You are not allowed to read it.',
};

export function fileInput(path: string, onRead?: (bytes: number) => void): Input {
  async function* bytes(): AsyncGenerator<Uint8Array> {
    const stream = createReadStream(path);
    try {
      for await (const chunk of stream) {
        onRead?.(stream.bytesRead);
        yield chunk as Buffer;
      }
    } catch (error) {
      const cause = UNREADABLE[codeOf(error) ?? ''] ?? messageOf(error);
      throw new InputError('unreadable_file', `Cannot read ${path}. ${cause}`);
    }
  }
  return { name: path, bytes: bytes() };
}

function wideEncodingOf([first, second]: Uint8Array): string | undefined {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return undefined;
}

/** PowerShell's `>` and a spreadsheet's "Unicode text" write UTF-16, which is narrowed here. */
async function* narrowed({ bytes }: Input): AsyncGenerator<Buffer> {
  let opening: Buffer | undefined = Buffer.alloc(0);
  let wide: InstanceType<typeof TextDecoder> | undefined;
  for await (const given of bytes) {
    let chunk = Buffer.from(given.buffer, given.byteOffset, given.byteLength);
    if (opening) {
      chunk = opening = Buffer.concat([opening, chunk]);
      if (opening.length < 2) continue;
      const encoding = wideEncodingOf(opening);
      wide = encoding ? new TextDecoder(encoding) : undefined;
      opening = undefined;
    }
    yield wide ? Buffer.from(wide.decode(chunk, { stream: true })) : chunk;
  }
  if (opening) yield opening;
}

function decoded(pieces: Buffer[]): string {
  const bytes = pieces.length === 1 && pieces[0] ? pieces[0] : Buffer.concat(pieces);
  // What is not UTF-8 was most likely saved by a Windows program in its own code page.
  const text = isUtf8(bytes) ? bytes.toString() : decodeWindows1252(bytes);
  return text.startsWith('\ufeff') ? text.slice(1) : text;
}

/** The lines of a text, however they end, holding no more than one in memory. */
export async function* readLines(input: Input, longest = LONGEST_LINE): AsyncGenerator<Line> {
  let pieces: Buffer[] = [];
  let length = 0;
  let number = 1;
  let afterCr = false;
  const keep = (piece: Buffer): void => {
    length += piece.length;
    if (length > longest)
      throw damaged(input, number, `it is over ${longest / MIB} MiB long, which is refused.`);
    pieces.push(piece);
  };
  for await (const chunk of narrowed(input)) {
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at];
      if (byte === CR || (byte === LF && !afterCr)) {
        keep(chunk.subarray(start, at));
        yield { number: number++, text: decoded(pieces) };
        pieces = [];
        length = 0;
      }
      if (byte === CR || byte === LF) start = at + 1;
      afterCr = byte === CR;
    }
    keep(chunk.subarray(start));
  }
  if (length > 0) yield { number, text: decoded(pieces) };
}
