import { extname } from 'node:path';
import { sniff } from '../../runtime/run-files.ts';

/** How a file is read. `old-office` is the container of .xls and .doc, and of any locked office file. */
export type Format =
  | 'pdf'
  | 'docx'
  | 'pptx'
  | 'odt'
  | 'odp'
  | 'workbook'
  | 'old-office'
  | 'picture'
  | 'html'
  | 'svg'
  | 'markdown'
  | 'csv'
  | 'json'
  | 'text';

const BY_SIGNATURE: Partial<Record<string, Format>> = {
  pdf: 'pdf',
  docx: 'docx',
  docm: 'docx',
  dotx: 'docx',
  pptx: 'pptx',
  pptm: 'pptx',
  ppsx: 'pptx',
  xlsx: 'workbook',
  xlsm: 'workbook',
  xltx: 'workbook',
  ods: 'workbook',
  odt: 'odt',
  odp: 'odp',
  cfb: 'old-office',
};

const BY_NAME: Partial<Record<string, Format>> = {
  html: 'html',
  htm: 'html',
  xhtml: 'html',
  svg: 'svg',
  md: 'markdown',
  markdown: 'markdown',
  csv: 'csv',
  tsv: 'csv',
  json: 'json',
};

export function extensionOf(name: string): string {
  return extname(name).slice(1).toLowerCase();
}

/** Judges by the bytes, and then by the name. What it calls `text` may yet prove to be binary. */
export async function formatOf(bytes: Uint8Array, name: string): Promise<Format> {
  const named = extensionOf(name);
  const { type, family } = await sniff(bytes, name);
  if (type === 'html' || type === 'svg') return type;
  if (family === 'image') return 'picture';
  if (type === null || type === 'zip') {
    const { fileTypeFromBuffer } = await import('file-type');
    const found = await fileTypeFromBuffer(bytes).catch(() => undefined);
    if (found?.mime.startsWith('image/')) return 'picture';
    // An office file that was cut short still starts as a zip, and is refused as what it was.
    const signed = BY_SIGNATURE[found?.ext === 'zip' ? named : (found?.ext ?? '')];
    if (signed) return signed;
  }
  return BY_SIGNATURE[type ?? ''] ?? BY_NAME[named] ?? 'text';
}

/** True for the formats whose text is the file itself. */
export function isPlainText(format: Format): boolean {
  return ['html', 'svg', 'markdown', 'csv', 'json', 'text'].includes(format);
}
