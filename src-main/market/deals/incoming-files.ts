import { existsSync } from 'node:fs';
import { copyFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, extname } from 'node:path';
import { resolveInside } from '../../runtime/run-files.ts';
import type { Storage } from '../../runtime/storage.ts';
import { withoutDeviceName } from '../../system/windows-names.ts';

const LONGEST_NAME_BYTES = 120;

export interface ReceivedFile {
  /** Inside the deal's folder. */
  path: string;
  size: number;
  sha256: string;
  media_type: string;
}

export interface Incoming {
  /** The same whenever the bench lists this file. */
  id: string;
  from: string;
  filename: string;
  download(): Promise<{ bytes: Uint8Array; mediaType: string }>;
}

function folderFor(from: string): string {
  if (from === 'person') return 'from_person';
  return from === 'agent' ? 'from_earlier_steps' : 'from_bench';
}

/** A name that is safe on every system. From the second `copy` on, it is numbered. */
function safePath({ from, filename }: Incoming, copy: number): string {
  const plain = (filename.split(/[\\/]/).at(-1) ?? '')
    .replace(/[^\p{L}\p{N}._ -]/gu, '_')
    .replace(/^[. ]+|[. ]+$/g, '');
  const safe = withoutDeviceName(plain);
  const extension = extname(safe).slice(0, 12);
  const letters = [...safe.slice(0, safe.length - extname(safe).length)].slice(
    0,
    LONGEST_NAME_BYTES,
  );
  while (Buffer.byteLength(letters.join('')) > LONGEST_NAME_BYTES) letters.pop();
  const stem = letters.join('') || 'file';
  return `${folderFor(from)}/${stem}${copy > 1 ? `-${copy}` : ''}${extension}`.toWellFormed();
}

async function placeIn(folder: string, path: string): Promise<string> {
  const { absolute } = await resolveInside(folder, path);
  await mkdir(dirname(absolute), { recursive: true });
  return absolute;
}

/** Overwrites nothing. The same bytes may be there already, from before a crash or an upgrade. */
async function save(
  folder: string,
  file: Incoming,
  bytes: Uint8Array,
  others: ReceivedFile[],
): Promise<string> {
  for (let copy = 1; ; copy += 1) {
    const path = safePath(file, copy);
    if (others.some((other) => other.path.toLowerCase() === path.toLowerCase())) continue;
    const absolute = await placeIn(folder, path);
    if (!existsSync(absolute)) await writeFile(absolute, bytes);
    else if (!(await readFile(absolute).catch(() => undefined))?.equals(bytes)) continue;
    return path;
  }
}

/** Downloads a file once for its deal, under a path that stays. One that was deleted is put back. */
export async function receiveFile(
  { artifacts, state }: Storage,
  folderName: string,
  file: Incoming,
): Promise<ReceivedFile> {
  const folder = artifacts.folder(folderName);
  const key = `files.received:${folderName}`;
  const received = new Map(state.get<[string, ReceivedFile][]>(key));
  const id = `${file.from}:${file.id}`;
  const known = received.get(id);
  if (known) {
    const absolute = await placeIn(folder, known.path);
    if (!existsSync(absolute)) await copyFile(artifacts.pathOf(known.sha256), absolute);
    return known;
  }
  const { bytes, mediaType } = await file.download();
  const sha256 = await artifacts.keep(bytes);
  const path = await save(folder, file, bytes, [...received.values()]);
  const saved = { path, size: bytes.length, sha256, media_type: mediaType };
  state.set(key, [...received.set(id, saved)]);
  return saved;
}
