import { mkdir, readdir, stat, writeFile } from 'node:fs/promises';
import { dirname, posix } from 'node:path';
import { z } from 'zod';
import { codeOf, InputError } from '../../../src-shared/failure.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import { type Capability, defineCapability } from '../../runtime/capability.ts';
import {
  findRunFile,
  MAX_FILE_BYTES,
  readBytes,
  resolveInside,
  sniff,
  sniffFile,
} from '../../runtime/run-files.ts';

const PAGE_BYTES = 40_000;
const MOST_LISTED = 500;

/** The paths of all entries under `path`. A link to a folder is not entered, so none can loop. */
async function walk(folder: string, path: string): Promise<string[]> {
  const { absolute } = await resolveInside(folder, path);
  if (!(await stat(absolute).catch(() => undefined))?.isDirectory()) return [path];
  const paths: string[][] = [];
  for (const entry of await readdir(absolute, { withFileTypes: true })) {
    const inner = posix.join(path, entry.name);
    paths.push(entry.isDirectory() ? await walk(folder, inner) : [inner]);
  }
  return paths.flat();
}

const list = defineCapability({
  name: 'files.list',
  description: "List the files in this run's folder, or under one folder of it.",
  reach: 'read-only',
  input: z.strictObject({ prefix: z.string().optional() }),
  async execute({ prefix = '' }, { run }) {
    const folder = run.filesFolder();
    const paths = await walk(folder, (await resolveInside(folder, prefix)).path);
    const files: JsonObject[] = [];
    for (const path of paths.sort()) {
      if (files.length === MOST_LISTED)
        return { output: { files, note: 'There are more files. Narrow the list with prefix.' } };
      const file = await findRunFile(folder, path).catch(() => undefined);
      if (file) files.push({ path, size: file.size, ...(await sniffFile(file.absolute)) });
    }
    return { output: { files } };
  },
});

/** A page that is not the last leaves a split character to the next one. */
function decodePage(bytes: Buffer, isLast: boolean): string | undefined {
  if (bytes.includes(0)) return undefined;
  try {
    const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
    return decoder.decode(bytes, { stream: !isLast });
  } catch {
    return undefined;
  }
}

const read = defineCapability({
  name: 'files.read',
  version: '1.1',
  description:
    "Read a text file in this run's folder. A big one comes in pages: pass next_offset as offset.",
  reach: 'read-only',
  input: z.strictObject({ path: z.string().min(1), offset: z.int().min(0).optional() }),
  async execute({ path: wanted, offset = 0 }, { run }) {
    const { absolute, path, size } = await findRunFile(run.filesFolder(), wanted);
    if (offset > size) throw new InputError('bad-offset', `${path} has only ${size} bytes.`);

    const page = await readBytes(absolute, offset, PAGE_BYTES);
    const isLast = offset + page.length >= size;
    const midCharacter = offset === 0 ? 0 : page.findIndex((byte) => (byte & 0xc0) !== 0x80);
    const skipped = midCharacter < 0 ? page.length : midCharacter;
    const content = decodePage(page.subarray(skipped), isLast);
    if (content === undefined) {
      const { media_type } = await sniffFile(absolute);
      throw new InputError('not-text', `${path} is not UTF-8 text (${media_type}).`);
    }
    if (isLast) return { output: { path, content } };
    const nextOffset = offset + skipped + Buffer.byteLength(content);
    return { output: { path, content, size, next_offset: nextOffset } };
  },
});

function decodeBase64(content: string): Buffer {
  const compact = content.replace(/\s/g, '');
  const bytes = Buffer.from(compact, 'base64');
  // Node skips what it cannot read, which would quietly write a damaged file.
  if (bytes.toString('base64') !== compact.padEnd(Math.ceil(compact.length / 4) * 4, '='))
    throw new InputError('bad-base64', 'content is not valid base64.');
  return bytes;
}

const write = defineCapability({
  name: 'files.write',
  description:
    "Write a file in this run's folder, replacing any of that name. Use base64 for binary content.",
  reach: 'own-files',
  input: z.strictObject({
    path: z.string().min(1),
    content: z.string(),
    encoding: z.enum(['utf-8', 'base64']).default('utf-8'),
  }),
  async execute({ path: wanted, content, encoding }, { run, callId }) {
    const { absolute, path } = await resolveInside(run.filesFolder(), wanted);
    const bytes = encoding === 'base64' ? decodeBase64(content) : Buffer.from(content);
    if (bytes.length > MAX_FILE_BYTES)
      throw new InputError('file-too-large', 'A file may hold at most 50 MiB.');
    try {
      await mkdir(dirname(absolute), { recursive: true });
      await writeFile(absolute, bytes);
    } catch (error) {
      if (!['EISDIR', 'ENOTDIR', 'EEXIST'].includes(codeOf(error) ?? '')) throw error;
      throw new InputError('bad-path', `"${wanted}" is a folder, or lies under a file.`);
    }
    const kind = await sniff(bytes, path);
    const sha256 = await run.keepFile({ path, bytes, mediaType: kind.media_type, callId });
    return { output: { path, size: bytes.length, sha256, encoding, ...kind } };
  },
});

/** `files.*`, confined to the run's folder. */
export function fileTools(): Capability[] {
  return [list, read, write];
}
