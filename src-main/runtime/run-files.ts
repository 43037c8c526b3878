import { lstat, open, readFile, realpath, stat } from 'node:fs/promises';
import { basename, dirname, extname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { codeOf, InputError } from '../../src-shared/failure.ts';
import { isBadOnWindows } from '../system/windows-names.ts';

export const MAX_FILE_BYTES = 50 * 1024 * 1024;

const SNIFFED_BYTES = 4096;

export type FileFamily = 'video' | 'image' | 'audio' | 'document' | 'code';

/** In the bench's words. Both are null for a file that is empty or of no known type. */
export interface FileKind {
  type: string | null;
  family: FileFamily | null;
  media_type: string;
}

export interface RunFile {
  /** Relative to the run's folder, with forward slashes. */
  path: string;
  bytes: Buffer;
  kind: FileKind;
}

const UNKNOWN: FileKind = { type: null, family: null, media_type: 'application/octet-stream' };

const BINARY_FAMILIES: [FileFamily, string[]][] = [
  ['video', ['mp4', 'mov', 'webm', 'mkv', 'avi', 'mpg']],
  ['image', ['png', 'jpg', 'gif', 'webp', 'bmp', 'tiff']],
  ['audio', ['mp3', 'wav', 'm4a', 'ogg', 'flac']],
  ['document', ['pdf', 'docx', 'xlsx', 'pptx', 'rtf', 'zip']],
];

const ALIASES: Partial<Record<string, string>> = {
  apng: 'png',
  tif: 'tiff',
  m4v: 'mp4',
  oga: 'ogg',
  opus: 'ogg',
  htm: 'html',
  markdown: 'md',
  yml: 'yaml',
};

const TEXT_TYPES = new Map<string, [FileFamily, string]>([
  ['txt', ['document', 'text/plain']],
  ['md', ['document', 'text/markdown']],
  ['csv', ['document', 'text/csv']],
  ['html', ['document', 'text/html']],
  ['svg', ['image', 'image/svg+xml']],
  ['json', ['code', 'application/json']],
  ['yaml', ['code', 'application/yaml']],
  ['xml', ['code', 'application/xml']],
  ['js', ['code', 'text/javascript']],
  ['css', ['code', 'text/css']],
  ...'py ts tsx jsx sh sql toml rb go rs java c cpp h php swift kt'
    .split(' ')
    .map((type): [string, [FileFamily, string]] => [type, ['code', 'text/plain']]),
]);

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

export function relativeName(folder: string, path: string): string {
  return relative(folder, path).split(sep).join('/');
}

/** Follows every link of a path whose end may not exist yet. Undefined for a link to nowhere. */
async function followLinks(path: string): Promise<string | undefined> {
  try {
    return await realpath(path);
  } catch (error) {
    if (codeOf(error) === 'ELOOP') return undefined;
    if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTDIR') throw error;
  }
  if (dirname(path) === path || (await lstat(path).catch(() => undefined))) return undefined;
  const parent = await followLinks(dirname(path));
  return parent && join(parent, basename(path));
}

function refuseBadNames(path: string): void {
  const bad = path.split(sep).find((name) => name !== '..' && isBadOnWindows(name));
  if (bad === undefined) return;
  const message = `Windows allows no file named ${JSON.stringify(bad)}. Choose another name, without : * ? " < > |.`;
  throw new InputError('bad-name', message);
}

/** Where `path` really leads, links included. Refuses one that leaves `folder`. */
export async function resolveInside(
  folder: string,
  path: string,
): Promise<{ absolute: string; path: string }> {
  const root = await realpath(folder);
  const wanted = resolve(root, path);
  const usable = !path.includes('\0') && (isInside(root, wanted) || isInside(folder, wanted));
  if (usable && process.platform === 'win32') refuseBadNames(relative(root, wanted));
  const absolute = usable ? await followLinks(wanted) : undefined;
  if (!absolute || !isInside(root, absolute)) {
    throw new InputError(
      'path-outside',
      `${JSON.stringify(path)} leads outside this run's folder. Use a relative path such as report.md.`,
    );
  }
  return { absolute, path: relativeName(root, absolute) };
}

/** As `resolveInside`, for a regular file that must exist. */
export async function findRunFile(
  folder: string,
  path: string,
): Promise<{ absolute: string; path: string; size: number }> {
  const place = await resolveInside(folder, path);
  const stats = await stat(place.absolute).catch(() => undefined);
  if (!stats?.isFile()) {
    throw new InputError(
      'no-such-file',
      `This run has no file ${JSON.stringify(path)}. files.list shows the ones it has.`,
    );
  }
  return { ...place, size: stats.size };
}

/** A whole file of the run, as an upload needs it. */
export async function readRunFile(folder: string, path: string): Promise<RunFile> {
  const file = await findRunFile(folder, path);
  if (file.size > MAX_FILE_BYTES)
    throw new InputError('file-too-large', `${file.path} is over the limit of 50 MiB a file.`);
  const bytes = await readFile(file.absolute);
  return { path: file.path, bytes, kind: await sniff(bytes, file.path) };
}

export async function readBytes(file: string, offset: number, length: number): Promise<Buffer> {
  const handle = await open(file);
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(length), 0, length, offset);
    return buffer.subarray(0, bytesRead);
  } finally {
    await handle.close();
  }
}

function asText(bytes: Uint8Array): string | undefined {
  const head = bytes.subarray(0, SNIFFED_BYTES);
  if (head.some((byte) => byte < 9 || (byte > 13 && byte < 27))) return undefined;
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(head, { stream: true });
  } catch {
    return undefined;
  }
}

function textKind(text: string, name: string): FileKind {
  const extension = extname(name).slice(1).toLowerCase();
  let type = ALIASES[extension] ?? extension;
  if (/^\s*(<!doctype html|<html[\s>])/i.test(text)) type = 'html';
  else if (/^\s*(<[?!][^>]*>\s*)*<svg[\s>]/i.test(text)) type = 'svg';
  else if (type === 'svg' || !TEXT_TYPES.has(type)) type = 'txt';
  const [family, mediaType] = TEXT_TYPES.get(type) ?? ['document', 'text/plain'];
  return { type, family, media_type: mediaType };
}

function binaryKind(found: { ext: string; mime: string } | undefined): FileKind {
  if (!found) return UNKNOWN;
  const type = ALIASES[found.ext] ?? found.ext;
  const family = BINARY_FAMILIES.find(([, types]) => types.includes(type))?.[0];
  return family ? { type, family, media_type: found.mime } : UNKNOWN;
}

/** Undefined for bytes that only a binary signature can name. */
function plainKind(bytes: Uint8Array, name: string): FileKind | undefined {
  if (bytes.length === 0) return UNKNOWN;
  // Text goes first, since prose can start like a short signature: "BMW" is no bitmap.
  const text = asText(bytes);
  return text === undefined || /^(%PDF-|\{\\rtf)/.test(text) ? undefined : textKind(text, name);
}

/** Judges by the bytes. The name only tells one kind of plain text from another. */
export async function sniff(bytes: Uint8Array, name: string): Promise<FileKind> {
  const plain = plainKind(bytes, name);
  if (plain) return plain;
  const { fileTypeFromBuffer } = await import('file-type');
  return binaryKind(await fileTypeFromBuffer(bytes).catch(() => undefined));
}

export async function sniffFile(file: string): Promise<FileKind> {
  const plain = plainKind(await readBytes(file, 0, SNIFFED_BYTES), file);
  if (plain) return plain;
  const { fileTypeFromFile } = await import('file-type');
  return binaryKind(await fileTypeFromFile(file).catch(() => undefined));
}
