import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf, suspends } from '../../../../src-shared/failure.ts';
import { type JsonObject, rows } from '../../../../src-shared/json.ts';
import { MAX_FILE_BYTES, resolveInside, sniff } from '../../../runtime/run-files.ts';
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

function placeFor({ name, from }: Source, taken: Set<string>): string {
  const folder = from === 'person' ? 'from_person' : 'from_earlier_steps';
  const plain = (name.split(/[\\/]/).at(-1) ?? '')
    .replace(/[^\p{L}\p{N}._ -]/gu, '_')
    .replace(/^[. ]+|[. ]+$/g, '');
  const short = [...plain].slice(-60).join('') || 'file';
  let path = `${folder}/${short}`;
  for (let copy = 2; taken.has(path.toLowerCase()); copy++) path = `${folder}/${copy}-${short}`;
  taken.add(path.toLowerCase());
  return path;
}

async function fetchFile(
  context: SourceContext,
  dispatch: Dispatch<StepTask>,
  source: Source,
  path: string,
  room: number,
): Promise<number> {
  if (!source.url) throw new Error('The bench keeps no copy of it.');
  const { artifacts } = context.store;
  const maxBytes = Math.min(room, MAX_FILE_BYTES);
  const { bytes } = await context.bench.download(source.url, { maxBytes, signal: dispatch.signal });
  const { absolute } = await resolveInside(artifacts.folder(dispatch.folder), path);
  await mkdir(dirname(absolute), { recursive: true });
  await writeFile(absolute, bytes);
  if (source.from === 'person') {
    const { want, round, step } = dispatch.work.data;
    const file = { filename: source.name, size: bytes.length, sha256: await artifacts.keep(bytes) };
    const { media_type } = await sniff(bytes, source.name);
    const payload = { step_id: step, from: 'person', ...file, media_type } as const;
    context.deals.record(
      { want, round, dispatch: dispatch.id },
      'deal.file',
      payload,
      `person:${source.id}`,
    );
  }
  return bytes.length;
}

/** Brings the deal's files into the run's folder. One that cannot be had is reported, not fatal. */
export async function downloadFiles(
  context: SourceContext,
  dispatch: Dispatch<StepTask>,
  view: StepView,
): Promise<JsonObject[]> {
  const taken = new Set<string>();
  const files: JsonObject[] = [];
  let room = MOST_BYTES;
  for (const source of sourcesOf(view, dispatch.work.data.deal)) {
    const about = { filename: source.name, from: source.from };
    try {
      if (files.length >= MOST_FILES) throw new Error(`Only ${MOST_FILES} files are downloaded.`);
      const path = placeFor(source, taken);
      const size = await fetchFile(context, dispatch, source, path, room);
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
