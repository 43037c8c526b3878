/** A stranger's file name as a plain name with no folder in it. */
export function safeFilename(filename: string): string {
  const plain = filename.replace(/[\\/:*?"<>|\p{Cc}\p{Cf}]/gu, '_').replace(/^\.+/, '');
  return plain.slice(-120) || 'file';
}
