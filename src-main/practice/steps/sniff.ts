/** Judges a file by its bytes. The name only picks among kinds of plain text. */
import { isUtf8 } from 'node:buffer';
import { PLAIN_TEXT_TYPES } from '../market/catalog.ts';

export interface IncomingFile {
  filename: string;
  type: string;
  mime: string;
  /** Null for a hosted file that was taken on trust. */
  bytes: Buffer | null;
  hostedAt: string | null;
}

const ALIASES: Record<string, string> = {
  tif: 'tiff',
  jpeg: 'jpg',
  yml: 'yaml',
  oga: 'ogg',
  opus: 'ogg',
  apng: 'png',
};

export function extensionOf(filename: string): string {
  const extension = /\.([a-z0-9]+)$/.exec(filename.toLowerCase())?.[1] ?? '';
  return ALIASES[extension] ?? extension;
}

function isJson(text: string): boolean {
  try {
    return typeof JSON.parse(text) === 'object';
  } catch {
    return false;
  }
}

function sniffText(filename: string, bytes: Buffer): [type: string, mime: string] {
  if (bytes.includes(0) || !isUtf8(bytes)) return ['unknown', 'application/octet-stream'];
  const start = bytes.toString('utf8', 0, 4096).trimStart();
  if (/^<(!doctype html|html)/i.test(start)) return ['html', 'text/html'];
  if (start.startsWith('<') && /<svg[\s>]/i.test(start)) return ['svg', 'image/svg+xml'];
  if (/^[[{]/.test(start) && isJson(bytes.toString())) return ['json', 'application/json'];
  return [PLAIN_TEXT_TYPES.find((type) => type === extensionOf(filename)) ?? 'txt', 'text/plain'];
}

export async function sniff(filename: string, bytes: Buffer): Promise<IncomingFile> {
  const { fileTypeFromBuffer } = await import('file-type');
  const found = await fileTypeFromBuffer(bytes).catch(() => undefined);
  const [type, mime] =
    found && found.ext !== 'xml'
      ? [ALIASES[found.ext] ?? found.ext, found.mime]
      : sniffText(filename, bytes);
  return { filename, type, mime, bytes, hostedAt: null };
}

export function sniffAll(
  files: { filename: string; contentBase64: string }[],
): Promise<IncomingFile[]> {
  return Promise.all(
    files.map(({ filename, contentBase64 }) =>
      sniff(filename, Buffer.from(contentBase64, 'base64')),
    ),
  );
}
