// A backup's records: the manifest, then each file as its name and its pieces. An empty record ends
// a file, and one in place of a name ends the backup.
import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../../src-shared/json.ts';
import { damagedBackup, sealInto, unsealFrom } from './sealed-records.ts';
import { rename } from '../system/rename.ts';
import { discard } from '../system/discard.ts';

const PIECE_BYTES = 2 ** 20;
const END = Buffer.alloc(0);

const backupManifest = z.object({
  agentId: z.string(),
  name: z.string(),
  madeAt: z.string(),
  /** The text of `agent.yaml`. */
  settings: z.string(),
  secrets: z.record(z.string(), z.string()),
  /** The size of all the files. */
  bytes: z.number(),
});
export type Manifest = z.output<typeof backupManifest>;

export interface ArchivedFile {
  /** Its place in the data directory, with `/` between the parts. */
  name: string;
  path: string;
}

export interface ArchiveOptions {
  signal?: AbortSignal;
  onProgress?(doneBytes: number, totalBytes: number): void;
}

/** Whatever was at `path` stays until the new backup is whole and on disk. */
export async function writeArchive(
  path: string,
  passphrase: string,
  { manifest, files }: { manifest: Manifest; files: ArchivedFile[] },
  { signal, onProgress }: ArchiveOptions = {},
): Promise<void> {
  const draft = `${path}.${randomUUID()}.part`;
  const target = await open(draft, 'wx', 0o600);
  try {
    const add = await sealInto(target, passphrase);
    await add(Buffer.from(JSON.stringify(manifest)));
    let done = 0;
    for (const file of files) {
      await add(Buffer.from(file.name));
      const pieces = createReadStream(file.path, { highWaterMark: PIECE_BYTES, signal });
      for await (const piece of pieces as AsyncIterable<Buffer>) {
        await add(piece);
        onProgress?.((done += piece.length), manifest.bytes);
      }
      await add(END);
    }
    await add(END);
    await target.sync();
    await target.close();
    await rename(draft, path);
  } finally {
    await target.close();
    await discard(draft);
  }
}

export interface OpenArchive {
  manifest: Manifest;
  /** Writes the files whose names `accept` allows into an empty folder. */
  unpack(
    folder: string,
    accept: (name: string) => boolean,
    options?: ArchiveOptions,
  ): Promise<void>;
}

function placeIn(folder: string, name: string): string {
  const parts = name.split(process.platform === 'win32' ? /[/\\]/ : '/');
  if (parts.some((part) => part === '' || part === '..')) throw damagedBackup();
  return join(folder, ...parts);
}

export async function readArchive<Result>(
  path: string,
  passphrase: string,
  use: (archive: OpenArchive) => Result | Promise<Result>,
): Promise<Result> {
  const source = await open(path, 'r');
  try {
    const next = await unsealFrom(source, passphrase);
    const manifest = backupManifest.safeParse(parseJson((await next()).toString())).data;
    if (!manifest) throw damagedBackup();
    async function* untilEnd(): AsyncGenerator<Buffer> {
      for (let record = await next(); record.length > 0; record = await next()) yield record;
    }
    return await use({
      manifest,
      async unpack(folder, accept, { signal, onProgress } = {}) {
        let done = 0;
        for await (const name of untilEnd()) {
          const place = placeIn(folder, name.toString());
          if (!accept(name.toString())) throw damagedBackup();
          await mkdir(dirname(place), { recursive: true, mode: 0o700 });
          const file = await open(place, 'wx', 0o600);
          try {
            for await (const piece of untilEnd()) {
              signal?.throwIfAborted();
              await file.appendFile(piece);
              onProgress?.((done += piece.length), manifest.bytes);
            }
          } finally {
            await file.close();
          }
        }
      },
    });
  } finally {
    await source.close();
  }
}
