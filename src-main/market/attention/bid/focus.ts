import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { decodeText } from '../../../../src-shared/decode-text.ts';
import { codeOf, messageOf } from '../../../../src-shared/failure.ts';
import type { SourceContext } from '../../work.ts';

const LONGEST_FOCUS = 4000;

/** The owner's direction for bidding, which they may change at any time. */
export async function readFocus({
  dataDirectory,
  log,
}: Pick<SourceContext, 'dataDirectory' | 'log'>): Promise<string | undefined> {
  try {
    const saved = await decodeText(await readFile(join(dataDirectory, 'focus.md')));
    if (saved === undefined) throw new Error('It is not a text file. Save it as UTF-8.');
    const focus = saved.replace(/\r\n?/g, '\n').trim();
    return [...focus.slice(0, LONGEST_FOCUS * 2)].slice(0, LONGEST_FOCUS).join('');
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') log(`focus.md could not be read: ${messageOf(error)}`);
    return undefined;
  }
}
