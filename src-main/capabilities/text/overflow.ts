import { writeFile } from 'node:fs/promises';
import type { ToolContext } from '../../runtime/capability.ts';
import { sha256 } from '../../runtime/event-hash.ts';
import { type FileKind, resolveInside } from '../../runtime/run-files.ts';
import { pageOf } from './page-of.ts';

const SHOWN_CHARACTERS = 40_000;

/** Puts what a tool received into the run's folder, under a name of its own. Returns the path. */
export async function saveReceived(
  bytes: Buffer,
  { type, media_type: mediaType }: Pick<FileKind, 'type' | 'media_type'>,
  { run, callId }: ToolContext,
): Promise<string> {
  const name = `received-${sha256(bytes).slice(0, 12)}.${type ?? 'bin'}`;
  const { absolute, path } = await resolveInside(run.filesFolder(), name);
  await writeFile(absolute, bytes);
  await run.keepFile({ path, bytes, mediaType, callId });
  return path;
}

/** For a reply that cannot be asked for again: the model gets its start, and a file has it all. */
export async function withOverflowSaved(
  whole: string,
  context: ToolContext,
): Promise<{ text: string; note?: string }> {
  if (whole.length <= SHOWN_CHARACTERS) return { text: whole };
  const kind = { type: 'txt', media_type: 'text/plain' };
  const path = await saveReceived(Buffer.from(whole), kind, context);
  return {
    text: pageOf(whole, 0, SHOWN_CHARACTERS).text,
    note: `This is only the start. All ${whole.length} characters are in the file ${path}.`,
  };
}
