import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, extname } from 'node:path';
import { z } from 'zod';
import { messageOf, suspends } from '../../../src-shared/failure.ts';
import { maybeNumber, maybeObject, maybeRows, maybeText } from '../../bench/fields.ts';
import { timeLimit } from '../../system/abort.ts';
import { MAX_FILE_BYTES, resolveInside } from '../../runtime/run-files.ts';
import { sha256 } from '../../runtime/event-hash.ts';
import type { Dispatch, SourceContext } from '../work.ts';

const MOST_FILES = 30;
const MOST_BYTES = 2 * MAX_FILE_BYTES;
const TIME_FOR_ALL_MS = 300_000;
const LONGEST_NAME_BYTES = 120;

const entry = z.looseObject({
  download_url: maybeText,
  url: maybeText,
  path: maybeText,
  filename: maybeText,
  name: maybeText,
  size_bytes: maybeNumber,
  size: maybeNumber,
  sha256: maybeText,
  from: maybeText,
});
type Entry = z.output<typeof entry>;

const listing = maybeObject({
  inputs: maybeObject({ files: maybeRows(entry) }),
  released_materials: maybeRows(entry),
});

/** What the model is told of one file: where it is, or why it is not there. */
export type IncomingFile = { filename: string; step?: unknown; asked?: unknown } & (
  { path: string } | { missing: string }
);

function folderFor(from = 'person'): string {
  if (from === 'person') return 'from_person';
  return from === 'agent' ? 'from_earlier_steps' : 'from_bench';
}

/** A name that is safe on every system, and that no other file in its folder has. */
function uniquePath(folder: string, filename: string, used: Set<string>): string {
  const safe = (filename.split(/[\\/]/).at(-1) ?? '')
    .replace(/[^\p{L}\p{N}._ -]/gu, '_')
    .replace(/^[. ]+|[. ]+$/g, '')
    .replace(/^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)/i, '_$1');
  const extension = extname(safe).slice(0, 12);
  const letters = [...safe.slice(0, safe.length - extname(safe).length)].slice(
    0,
    LONGEST_NAME_BYTES,
  );
  while (Buffer.byteLength(letters.join('')) > LONGEST_NAME_BYTES) letters.pop();
  const stem = letters.join('') || 'file';
  for (let copy = 1; ; copy += 1) {
    const path = `${folder}/${stem}${copy > 1 ? `-${copy}` : ''}${extension}`.toWellFormed();
    if (used.has(path.toLowerCase())) continue;
    used.add(path.toLowerCase());
    return path;
  }
}

/** Fetches an item's files into its folder. One that cannot be had is reported and fails nothing. */
export async function downloadFiles(
  itemContext: unknown,
  stepId: string | undefined,
  { bench, store, deals }: SourceContext,
  dispatch: Dispatch,
): Promise<IncomingFile[]> {
  const listed = listing.parse(itemContext);
  const entries = listed?.inputs?.files ?? listed?.released_materials ?? [];
  const { signal, lift } = timeLimit(TIME_FOR_ALL_MS, dispatch.signal);
  const { want, round = 1 } = dispatch.work;
  const used = new Set<string>();
  let bytesLeft = MOST_BYTES;

  async function save(file: Entry, filename: string): Promise<string> {
    const address = file.download_url ?? file.url ?? file.path;
    const maxBytes = Math.min(MAX_FILE_BYTES, bytesLeft);
    if (!address) throw new Error('The bench keeps no copy of it.');
    if ((file.size_bytes ?? file.size ?? 0) > maxBytes)
      throw new Error('It is over the limit of 50 MiB a file and 100 MiB an item.');
    const { bytes, mediaType } = await bench.download(address, { maxBytes, signal });
    const promised = /^[0-9a-f]{64}$/i.test(file.sha256 ?? '')
      ? file.sha256?.toLowerCase()
      : undefined;
    if (promised && promised !== sha256(bytes))
      throw new Error('Its bytes do not match its SHA-256.');
    bytesLeft -= bytes.length;

    const wanted = uniquePath(folderFor(file.from), filename, used);
    const { absolute, path } = await resolveInside(store.artifacts.folder(dispatch.folder), wanted);
    await mkdir(dirname(absolute), { recursive: true });
    await writeFile(absolute, bytes);
    if (want && path.startsWith('from_person/')) {
      const kept = {
        filename,
        size: bytes.length,
        sha256: await store.artifacts.keep(bytes),
        media_type: mediaType,
      };
      const subject = { want, round, dispatch: dispatch.id };
      deals.record(
        subject,
        'deal.file',
        { step_id: stepId ?? null, from: 'person', ...kept },
        `person:${kept.sha256}`,
      );
    }
    return path;
  }

  const files: IncomingFile[] = [];
  try {
    for (const file of entries) {
      const about = {
        filename: file.filename ?? file.name ?? 'file',
        step: file.step,
        asked: file.asked,
      };
      try {
        if (files.length >= MOST_FILES)
          throw new Error(`Only the first ${MOST_FILES} files are fetched.`);
        files.push({ ...about, path: await save(file, about.filename) });
      } catch (error) {
        dispatch.signal.throwIfAborted();
        // When the whole bench is down the work waits for it, rather than going on without its files.
        if (suspends(error))
          await bench.request({ path: '/api/bench/me', signal: dispatch.signal });
        files.push({
          ...about,
          missing: signal.aborted ? 'The downloads took too long.' : messageOf(error),
        });
      }
    }
  } finally {
    lift();
  }
  return files;
}
