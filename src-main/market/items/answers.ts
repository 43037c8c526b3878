import { isObject, type JsonObject } from '../../../src-shared/json.ts';
import { mintKey, type Write } from '../../bench/outbox.ts';
import { apiPath } from '../../bench/paths.ts';
import { firstText } from '../../bench/replies.ts';
import type { OutgoingFile, PackedAnswer } from '../../core/runner-commands.ts';
import { readRunFile } from '../../runtime/run-files.ts';
import type { Artifacts } from '../../runtime/storage.ts';

const TIMEOUT_MS = 90_000;
const TIMEOUT_WITH_FILES_MS = 300_000;

export function failedAnswer(reason: string): PackedAnswer {
  return { body: { failed: reason }, files: [] };
}

export function filesNamedIn(answer: JsonObject): JsonObject[] {
  return Array.isArray(answer.files) ? answer.files.filter(isObject) : [];
}

/** Files named by `path` are read only from `folder`, and not at all without one. */
export async function packAnswer(
  answer: JsonObject,
  artifacts: Artifacts,
  folder?: string,
): Promise<PackedAnswer> {
  const files: OutgoingFile[] = [];
  const others: unknown[] = [];
  for (const entry of Array.isArray(answer.files) ? (answer.files as unknown[]) : []) {
    const { filename, path, content_base64, receipt_id } = isObject(entry)
      ? entry
      : ({} as JsonObject);
    const keep = async (name: string, bytes: Buffer, media_type: string): Promise<void> =>
      void files.push({
        filename: name,
        sha256: await artifacts.keep(bytes),
        size: bytes.length,
        media_type,
      });
    if (receipt_id == null && folder && typeof path === 'string') {
      const file = await readRunFile(folder, path);
      await keep(
        firstText(filename, file.path.split('/').at(-1)) ?? 'file',
        file.bytes,
        file.kind.media_type,
      );
    } else if (
      receipt_id == null &&
      typeof content_base64 === 'string' &&
      typeof filename === 'string'
    ) {
      await keep(filename, Buffer.from(content_base64, 'base64'), 'application/octet-stream');
    } else {
      others.push(entry);
    }
  }
  return { body: files.length > 0 ? { ...answer, files: others } : answer, files };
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
      inlineFiles: files.map(({ filename, sha256 }) => ({ filename, sha256 })),
    }),
  };
}
