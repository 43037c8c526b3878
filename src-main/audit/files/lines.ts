import { createReadStream } from 'node:fs';
import { codeOf, InputError, messageOf } from '../../../src-shared/failure.ts';
import { decodeUtf8OrAnsi, utf16Of } from '../../system/saved-text.ts';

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

/** PowerShell's `>` and a spreadsheet's "Unicode text" write UTF-16, which is narrowed here. */
async function* narrowed({ bytes }: Input): AsyncGenerator<Buffer> {
  let opening: Buffer | undefined = Buffer.alloc(0);
  let wide: InstanceType<typeof TextDecoder> | undefined;
  for await (const given of bytes) {
    let chunk = Buffer.from(given.buffer, given.byteOffset, given.byteLength);
    if (opening) {
      chunk = opening = Buffer.concat([opening, chunk]);
      if (opening.length < 2) continue;
      const encoding = utf16Of(opening);
      wide = encoding ? new TextDecoder(encoding) : undefined;
      opening = undefined;
    }
    yield wide ? Buffer.from(wide.decode(chunk, { stream: true })) : chunk;
  }
  if (opening) yield opening;
}

function decoded(pieces: Buffer[]): string {
  return decodeUtf8OrAnsi(pieces.length === 1 && pieces[0] ? pieces[0] : Buffer.concat(pieces));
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
