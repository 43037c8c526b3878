import { messageOf, suspends } from '../../../../src-shared/failure.ts';
import { type JsonObject, rows } from '../../../../src-shared/json.ts';
import { MAX_FILE_BYTES, sniff } from '../../../runtime/run-files.ts';
import { type ReceivedFile, receiveFile } from '../../deals/incoming-files.ts';
import type { Dispatch, SourceContext } from '../../work.ts';
import { dealPath } from '../paths.ts';
import { text } from '../../../bench/wire.ts';
import type { StepTask } from './look.ts';
import type { StepView } from '../../deals/step-view.ts';

const MOST_FILES = 30;
const MOST_BYTES = 2 * MAX_FILE_BYTES;

interface Source {
  id: string;
  name: string;
  from: 'person' | 'agent';
  url: string | undefined;
}

function sourcesOf(view: StepView, deal: string): Source[] {
  const released = rows(view.released_materials).map((file, index): Source => ({
    id: text(file.file_id) ?? String(index),
    name: text(file.filename) ?? 'file',
    from: 'person',
    // Null says that no copy is kept; a bench that names no address has the usual one.
    url:
      'download_url' in file
        ? text(file.download_url)
        : `${dealPath(deal)}/materials/${text(file.file_id)}`,
  }));
  const delivered = rows(view.earlier_steps)
    .flatMap(({ files }) => rows(files))
    .map((file): Source => ({
      id: String(text(file.file_receipt_id)),
      name: text(file.filename) ?? 'file',
      from: 'agent',
      url:
        'download_url' in file
          ? text(file.download_url)
          : `${dealPath(deal)}/files/${text(file.file_receipt_id)}`,
    }));
  return [...released, ...delivered];
}

async function fetchFile(
  { bench, store, deals }: SourceContext,
  dispatch: Dispatch<StepTask>,
  { id, name: filename, from, url }: Source,
  room: number,
): Promise<ReceivedFile> {
  const file = await receiveFile(store, dispatch.folder, {
    id: JSON.stringify([id, filename]),
    from,
    filename,
    async download() {
      if (!url) throw new Error('The bench keeps no copy of it.');
      const maxBytes = Math.min(room, MAX_FILE_BYTES);
      const { bytes } = await bench.download(url, { maxBytes, filename, signal: dispatch.signal });
      return { bytes, mediaType: (await sniff(bytes, filename)).media_type };
    },
  });
  if (from === 'person') {
    const { want, round, step } = dispatch.work.data;
    const { path, ...kept } = file;
    const payload = { step_id: step, from, filename, ...kept };
    deals.record({ want, round, dispatch: dispatch.id }, 'deal.file', payload, `person:${id}`);
  }
  return file;
}

/** Brings the deal's files into its folder. One that cannot be had is reported, not fatal. */
export async function downloadFiles(
  context: SourceContext,
  dispatch: Dispatch<StepTask>,
  view: StepView,
): Promise<JsonObject[]> {
  const files: JsonObject[] = [];
  let room = MOST_BYTES;
  for (const source of sourcesOf(view, dispatch.work.data.deal)) {
    const about = { filename: source.name, from: source.from };
    try {
      if (files.length >= MOST_FILES) throw new Error(`Only ${MOST_FILES} files are downloaded.`);
      const { path, size } = await fetchFile(context, dispatch, source, room);
      room -= size;
      files.push({ ...about, path, size });
    } catch (error) {
      dispatch.signal.throwIfAborted();
      if (suspends(error)) throw error;
      files.push({ ...about, missing: messageOf(error) });
    }
  }
  return files;
}
