import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import { InputError } from '../../../src-shared/failure.ts';
import { defineCapability } from '../../runtime/capability.ts';
import { readRunFile } from '../../runtime/run-files.ts';
import { sourceText } from '../formats/document.ts';
import { formatOf, isPlainText } from '../formats/format.ts';
import { aboutFile } from './about-file.ts';
import { saveFile } from './save.ts';

const BYTE_ORDER_MARK = '\ufeff';

async function editableText(path: string, bytes: Buffer, signal: AbortSignal): Promise<string> {
  if (!isPlainText(await formatOf(bytes, path)))
    throw new InputError(
      'not-text',
      'It is not a text file. Edit its source and convert it again.',
    );
  if (isUtf8(bytes) && !bytes.includes(0)) return bytes.toString();
  // It is saved as UTF-8, and the mark says so to a spreadsheet and over a page's own declaration.
  return BYTE_ORDER_MARK + (await sourceText(bytes, signal));
}

function replaceOnce(text: string, old: string, replacement: string): string {
  const usesWindowsLines = text.includes('\r\n') && !/(?<!\r)\n/.test(text);
  const asSaved = (passage: string): string =>
    usesWindowsLines ? passage.replace(/\r?\n/g, '\r\n') : passage;
  const wanted = asSaved(old);
  const start = text.indexOf(wanted);
  if (start < 0)
    throw new InputError(
      'no-match',
      'It does not hold "old". Copy the passage exactly, spaces too.',
    );
  if (text.includes(wanted, start + 1))
    throw new InputError('many-matches', 'It holds "old" more than once. Give a longer passage.');
  return text.slice(0, start) + asSaved(replacement) + text.slice(start + wanted.length);
}

export const editTool = defineCapability({
  name: 'files.edit',
  description: 'Replace one passage of a text file. "old" must occur in it exactly once.',
  reach: 'own-files',
  repeatable: false,
  input: z.strictObject({ path: z.string().min(1), old: z.string().min(1), new: z.string() }),
  async execute(args, context) {
    const { path, bytes } = await readRunFile(context.run.filesFolder(), args.path);
    const edited = await aboutFile(
      `${path} was not changed.`,
      editableText(path, bytes, context.signal).then((text) =>
        replaceOnce(text, args.old, args.new),
      ),
    );
    return { output: { ...(await saveFile(context, path, Buffer.from(edited))) } };
  },
});
