import { readFile } from 'node:fs/promises';
import { codeOf } from '../../src-shared/failure.ts';
import type { FilePreview } from '../../src-shared/ipc/deals.ts';

const PICTURES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];
const LARGEST_PICTURE = 20_000_000;
const LONGEST_TEXT = 200_000;

/** Judges a file by its bytes, never by the name or type that a stranger gave it. */
export async function previewBytes(bytes: Uint8Array): Promise<FilePreview> {
  const { fileTypeFromBuffer } = await import('file-type');
  const mediaType = (await fileTypeFromBuffer(bytes))?.mime ?? '';
  if (PICTURES.includes(mediaType) && bytes.length <= LARGEST_PICTURE) {
    return { kind: 'image', mediaType, bytes: new Uint8Array(bytes) };
  }
  const start = bytes.subarray(0, LONGEST_TEXT);
  if (mediaType === 'application/pdf' || start.includes(0)) return { kind: 'none', kept: true };
  return {
    kind: 'text',
    text: new TextDecoder().decode(start),
    cutOff: bytes.length > start.length,
  };
}

export async function previewFile(path: string): Promise<FilePreview> {
  try {
    return await previewBytes(await readFile(path));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return { kind: 'none', kept: false };
    throw error;
  }
}

/** A stranger's file name as a plain name with no folder in it. */
export function safeFilename(filename: string): string {
  const plain = filename.replace(/[\\/:*?"<>|\p{Cc}\p{Cf}]/gu, '_').replace(/^\.+/, '');
  return plain.slice(-120) || 'file';
}
