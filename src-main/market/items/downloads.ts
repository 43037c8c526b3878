import { z } from 'zod';
import { messageOf, suspends } from '../../../src-shared/failure.ts';
import { maybeId, maybeNumber, maybeObject, maybeRows, maybeText } from '../../bench/fields.ts';
import { timeLimit } from '../../system/abort.ts';
import { MAX_FILE_BYTES } from '../../runtime/run-files.ts';
import { sha256 } from '../../runtime/event-hash.ts';
import { type Incoming, receiveFile } from '../deals/incoming-files.ts';
import { longStalls } from '../dispatch/stalls.ts';
import type { Dispatch, SourceContext } from '../work.ts';

const MOST_FILES = 30;
const MOST_BYTES = 2 * MAX_FILE_BYTES;
const TIME_FOR_ALL_MS = 300_000;

const entry = z.looseObject({
  file_id: maybeId,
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

/** Fetches an item's files into its deal's folder. One that cannot be had is reported and fails nothing. */
export async function downloadFiles(
  itemContext: unknown,
  stepId: string | undefined,
  { bench, store, deals, clock }: SourceContext,
  dispatch: Dispatch,
): Promise<IncomingFile[]> {
  const listed = listing.parse(itemContext);
  const entries = listed?.inputs?.files ?? listed?.released_materials ?? [];
  const { signal, lift } = timeLimit(TIME_FOR_ALL_MS, dispatch.signal);
  const { want, round = 1 } = dispatch.work;
  let bytesLeft = MOST_BYTES;

  async function download(file: Entry, address?: string): ReturnType<Incoming['download']> {
    const maxBytes = Math.min(MAX_FILE_BYTES, bytesLeft);
    if (!address) throw new Error('The bench keeps no copy of it.');
    if ((file.size_bytes ?? file.size ?? 0) > maxBytes)
      throw new Error('It is over the limit of 50 MiB a file and 100 MiB an item.');
    const fetched = await bench.download(address, {
      maxBytes,
      filename: file.filename ?? file.name,
      signal,
    });
    const promised = /^[0-9a-f]{64}$/i.test(file.sha256 ?? '')
      ? file.sha256?.toLowerCase()
      : undefined;
    if (promised && promised !== sha256(fetched.bytes))
      throw new Error('Its bytes do not match its SHA-256.');
    return fetched;
  }

  async function save(file: Entry, filename: string): Promise<string> {
    const address = file.download_url ?? file.url ?? file.path;
    const { from = 'person' } = file;
    const { path, ...kept } = await receiveFile(store, dispatch.folder, {
      id: JSON.stringify([file.file_id ?? address, filename, file.sha256]),
      from,
      filename,
      download: () => download(file, address),
    });
    bytesLeft -= kept.size;
    if (want && from === 'person') {
      deals.record(
        { want, round, dispatch: dispatch.id },
        'deal.file',
        { step_id: stepId ?? null, from, filename, ...kept },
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
        // The work waits out an outage. It does without a file only if that alone fails for long.
        if (suspends(error)) {
          if (want && !longStalls(store.state, clock.now()).has(want)) throw error;
          await bench.request({ path: '/api/bench/me', signal: dispatch.signal });
        }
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
