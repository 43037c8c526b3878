function byteOrderMark(bytes: Uint8Array): string | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return 'utf-8';
  return undefined;
}

function declaredCharset(bytes: Uint8Array, contentType: string): string | undefined {
  const head = contentType.includes('html')
    ? new TextDecoder().decode(bytes.subarray(0, 2048))
    : '';
  return (/charset=["']?([\w-]+)/i.exec(contentType) ??
    /<meta[^>]+charset=["']?([\w-]+)/i.exec(head))?.[1];
}

function decode(bytes: Uint8Array, charset: string, fatal: boolean): string {
  // Node 22 reads windows-1252 as Latin-1 unless it is streaming.
  const decoder = new TextDecoder(charset, { fatal });
  return decoder.decode(bytes, { stream: true }) + decoder.decode();
}

function tryDecode(bytes: Uint8Array, charset: string, fatal: boolean): string | undefined {
  try {
    return decode(bytes, charset, fatal);
  } catch {
    return undefined;
  }
}

/** What Notepad calls "ANSI". Any bytes can be read as it. */
export function decodeWindows1252(bytes: Uint8Array): string {
  return decode(bytes, 'windows-1252', false);
}

/** By the mark, else the declared charset, else UTF-8, else Windows'. Undefined for binary. */
export function decodeText(bytes: Uint8Array, contentType = ''): string | undefined {
  const charset = byteOrderMark(bytes) ?? declaredCharset(bytes, contentType);
  const text =
    (charset ? tryDecode(bytes, charset, false) : undefined) ??
    tryDecode(bytes, 'utf-8', true) ??
    decodeWindows1252(bytes);
  return text.includes('\0') ? undefined : text;
}
