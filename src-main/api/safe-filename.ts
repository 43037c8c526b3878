import { withoutDeviceName } from '../system/windows-names.ts';

/** A stranger's file name as a plain name with no folder in it. */
export function safeFilename(filename: string): string {
  const plain = filename.replace(/[\\/:*?"<>|\p{Cc}\p{Cf}]/gu, '_').replace(/^\.+|[. ]+$/g, '');
  return withoutDeviceName(plain.slice(-120)) || 'file';
}
