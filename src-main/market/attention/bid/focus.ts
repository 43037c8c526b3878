import { readFile } from 'node:fs/promises';
import { isUtf8 } from 'node:buffer';
import { join } from 'node:path';
import { codeOf, messageOf } from '../../../../src-shared/failure.ts';
import type { SourceContext } from '../../work.ts';

const LONGEST_FOCUS = 4000;

/** As editors save it: UTF-8, Notepad's UTF-16, or the Windows code page. */
function decode(bytes: Buffer): string {
  const marked = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  return new TextDecoder(marked ?? (isUtf8(bytes) ? 'utf-8' : 'windows-1252')).decode(bytes);
}

/** The owner's direction for bidding, which they may change at any time. */
export async function readFocus({
  dataDirectory,
  log,
}: Pick<SourceContext, 'dataDirectory' | 'log'>): Promise<string | undefined> {
  try {
    const saved = decode(await readFile(join(dataDirectory, 'focus.md')));
    const focus = saved.replace(/\r\n?/g, '\n').trim();
    return [...focus.slice(0, LONGEST_FOCUS * 2)].slice(0, LONGEST_FOCUS).join('');
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') log(`focus.md could not be read: ${messageOf(error)}`);
    return undefined;
  }
}
