/**
 * What a text that names no encoding may be in. Big5 and the other one-byte code pages are left
 * out: in a short text they cannot be told from Windows' western one.
 */
const UNNAMED_ENCODINGS = ['utf-8', 'windows-1252', 'shift_jis_2004', 'gb18030', 'euc-kr'];

/** Reads bytes as a browser would, by `charset` if their sender named one. Undefined for binary. */
export async function decodeText(bytes: Uint8Array, charset?: string): Promise<string | undefined> {
  const [{ decodeBuffer }, { chardet }] = await Promise.all([
    import('encoding-sniffer'),
    import('jschardet'),
  ]);
  const options = { includeEncodings: UNNAMED_ENCODINGS, maxBytes: bytes.length + 1 };
  const found = chardet.detect(bytes, options).encoding ?? 'utf-8';
  const text = decodeBuffer(bytes as Parameters<typeof decodeBuffer>[0], {
    // Valid UTF-8 outranks a declaration inside it, which may be stale or only quoted.
    transportLayerEncodingLabel: charset ?? (found === 'utf-8' ? found : undefined),
    defaultEncoding: found,
  });
  return text.includes('\0') ? undefined : text;
}
