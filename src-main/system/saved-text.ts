// For files that the owner saved: UTF-8, UTF-16 or Windows-1252. `decodeText` reads far more, but
// its detector is too slow to load at start-up and takes some unmarked UTF-16 for Windows-1252.
import { isUtf8 } from 'node:buffer';

/** Which UTF-16 a file is in, if any, going by its byte-order mark or an opening ASCII character. */
export function utf16Of([first, second]: Uint8Array): string | undefined {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return 'utf-16be';
  return undefined;
}

/** What is not UTF-8 was most likely saved by a Windows program in its own code page. */
export function decodeUtf8OrAnsi(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString().replace(/^\ufeff/, '');
  // Node 22 reads windows-1252 as Latin-1 unless it is streaming.
  return new TextDecoder('windows-1252').decode(bytes, { stream: true });
}
