import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { InputError } from '../../../src-shared/failure.ts';
import { isObject, type JsonObject, list } from '../../../src-shared/json.ts';
import { mintKey, type Write } from '../../bench/outbox.ts';
import { apiPath } from '../../bench/paths.ts';
import { firstText } from '../../bench/replies.ts';
import type { OutgoingFile, PackedAnswer } from '../../core/runner-commands.ts';
import { findRunFile, sniff } from '../../runtime/run-files.ts';
import type { Artifacts } from '../../runtime/storage.ts';

const TIMEOUT_MS = 90_000;
const TIMEOUT_WITH_FILES_MS = 300_000;
/** The bench's limit for a request. It is reached before its other one, of 200 MiB a file. */
const LARGEST_REQUEST_BYTES = 100_000_000;

export function failedAnswer(reason: string): PackedAnswer {
  return { body: { failed: reason }, files: [] };
}

/** The path of an entry of `files` whose bytes are still to be read. */
export function pathToAttach(entry: unknown): string | undefined {
  if (!isObject(entry) || entry.receipt_id != null || entry.content_base64 != null)
    return undefined;
  return typeof entry.path === 'string' ? entry.path : undefined;
}

/** `fileSizes` are those of the files that the answer names by path. */
export function whyTooLarge(answer: JsonObject, fileSizes: number[]): string | undefined {
  const encoded = fileSizes.reduce((sum, size) => sum + 4 * Math.ceil(size / 3), 0);
  if (encoded + Buffer.byteLength(JSON.stringify(answer)) <= LARGEST_REQUEST_BYTES)
    return undefined;
  return 'with its files it is over the limit of 100 MB, which is 75 MB of files before they are encoded';
}

/** Undefined for content that would not be written back letter for letter. */
function inlineBytes({ content_base64: content, receipt_id }: JsonObject): Buffer | undefined {
  if (typeof content !== 'string' || receipt_id != null) return undefined;
  const bytes = Buffer.from(content, 'base64');
  return bytes.toString('base64') === content ? bytes : undefined;
}

/**
 * Keeps each file by its hash, and leaves its entry in place with no content until it is sent. Files
 * named by `path` are read only from `folder`, and not at all without one.
 */
export async function packAnswer(
  answer: JsonObject,
  artifacts: Artifacts,
  folder?: string,
): Promise<PackedAnswer> {
  const entries = [...list(answer.files)];
  const named = await Promise.all(
    entries
      .map(pathToAttach)
      .map(async (path) => (folder && path !== undefined ? findRunFile(folder, path) : undefined)),
  );
  const tooLarge = whyTooLarge(
    answer,
    named.flatMap((file) => file?.size ?? []),
  );
  if (tooLarge) throw new InputError('answer_too_large', `The answer cannot be sent: ${tooLarge}.`);

  const files: OutgoingFile[] = [];
  for (const [at, entry] of entries.entries()) {
    if (!isObject(entry)) continue;
    const file = named[at];
    const bytes = file ? await readFile(file.absolute) : inlineBytes(entry);
    if (!bytes) continue;
    const filename = firstText(entry.filename) ?? basename(file?.path ?? 'file');
    const { media_type } = await sniff(bytes, file?.path ?? filename);
    files.push({
      filename,
      sha256: await artifacts.keep(bytes),
      size: bytes.length,
      media_type,
      at,
    });
    const content = file ? 'path' : 'content_base64';
    const fields = Object.entries(entry).map(([key, value]) =>
      key === content ? ['content_base64', ''] : [key, value],
    );
    entries[at] = { ...Object.fromEntries(fields), ...(file && { filename }) };
  }
  return { body: files.length > 0 ? { ...answer, files: entries } : answer, files };
}

/** As `packAnswer`, but a file that cannot go fails the item, and `log` is told why. */
export function packOrFail(
  answer: JsonObject,
  artifacts: Artifacts,
  log: (problem: string) => void,
  folder?: string,
): Promise<PackedAnswer> {
  return packAnswer(answer, artifacts, folder).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
    log(error.message);
    return failedAnswer('A file of the answer could not be attached.');
  });
}

/** Marks an item as seen. Nothing depends on it, so it is dropped if it is lost. */
export function seenWrite(itemId: string): Write {
  return { action: 'mark_seen', recovery: 'drop', path: apiPath`/me/items/${itemId}/seen` };
}

export function answerWrite(
  itemId: string,
  { body, files }: PackedAnswer,
  key = mintKey('ans'),
): Write {
  return {
    action: 'answer_item',
    recovery: 'resend',
    path: apiPath`/me/items/${itemId}/answer`,
    body,
    key,
    timeoutMs: files.length > 0 ? TIMEOUT_WITH_FILES_MS : TIMEOUT_MS,
    ...(files.length > 0 && {
      inlineFiles: files.map(({ filename, sha256, at }) => ({ filename, sha256, at })),
    }),
  };
}
