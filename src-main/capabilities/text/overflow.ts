import type { ToolContext } from '../../runtime/capability.ts';
import { sha256 } from '../../runtime/event-hash.ts';
import { sniff } from '../../runtime/run-files.ts';
import { type SavedFile, saveFile } from '../files/save.ts';
import { pageOf } from './page-of.ts';

const SHOWN_CHARACTERS = 40_000;

/** Puts what a tool received into the run's folder, under a name of its own. */
export async function saveReceived(bytes: Buffer, context: ToolContext): Promise<SavedFile> {
  const { type } = await sniff(bytes, '');
  return saveFile(context, `received-${sha256(bytes).slice(0, 12)}.${type ?? 'bin'}`, bytes);
}

/** For a reply that cannot be asked for again: the model gets its start, and a file has it all. */
export async function withOverflowSaved(
  whole: string,
  context: ToolContext,
): Promise<{ text: string; note?: string }> {
  if (whole.length <= SHOWN_CHARACTERS) return { text: whole };
  const name = `received-${sha256(whole).slice(0, 12)}.txt`;
  const { path } = await saveFile(context, name, Buffer.from(whole));
  return {
    text: pageOf(whole, 0, SHOWN_CHARACTERS).text,
    note: `This is only the start. All ${whole.length} characters are in the file ${path}.`,
  };
}
