// A file of records under a passphrase: scrypt makes the key, and AES-256-GCM seals each record
// with its position as the nonce, so that none can be changed, dropped or moved unnoticed.
// The key, the cipher and the compression all work on Node's thread pool.
import { randomBytes, scrypt, subtle, type webcrypto } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import { promisify } from 'node:util';
import { deflateRaw, inflateRaw } from 'node:zlib';
import { InputError } from '../../src-shared/failure.ts';

const MAGIC = Buffer.from('TOLLBACKUP');
const FORMAT_VERSION = 1;
const SALT_BYTES = 32;
const HEADER_BYTES = MAGIC.length + 1 + SALT_BYTES;
const SCRYPT_COST = { N: 2 ** 17, r: 8, p: 1, maxmem: 256 * 2 ** 20 };
const LARGEST_RECORD = 16 * 2 ** 20;

const deflate = promisify(deflateRaw);
const inflate = promisify(inflateRaw);

export function damagedBackup(): InputError {
  const message = 'This backup is damaged or was cut short. Copy it again, or use another one.';
  return new InputError('backup_damaged', message);
}

async function keyOf(passphrase: string, header: Buffer): Promise<webcrypto.CryptoKey> {
  const salt = header.subarray(-SALT_BYTES);
  // Keyboards of different systems compose an accented letter differently.
  const typed = passphrase.normalize('NFKC');
  const bytes = await new Promise<Buffer>((resolve, reject) => {
    scrypt(typed, salt, 32, SCRYPT_COST, (error, key) => (error ? reject(error) : resolve(key)));
  });
  return subtle.importKey('raw', new Uint8Array(bytes), 'AES-GCM', false, ['encrypt', 'decrypt']);
}

function cipherAt(position: number, header: Buffer): webcrypto.AesGcmParams {
  const iv = Buffer.alloc(12);
  iv.writeUInt32BE(position, 8);
  return { name: 'AES-GCM', iv, additionalData: new Uint8Array(header) };
}

/** Begins a sealed file. Returns the way to add each record. */
export async function sealInto(
  file: FileHandle,
  passphrase: string,
): Promise<(record: Buffer) => Promise<void>> {
  const header = Buffer.concat([MAGIC, Buffer.of(FORMAT_VERSION), randomBytes(SALT_BYTES)]);
  const key = await keyOf(passphrase, header);
  await file.appendFile(header);
  let position = 0;
  return async (record) => {
    const packed = await deflate(record, { level: 1 });
    const sealed = Buffer.from(await subtle.encrypt(cipherAt(position++, header), key, packed));
    const length = Buffer.alloc(4);
    length.writeUInt32BE(sealed.length);
    await file.appendFile(Buffer.concat([length, sealed]));
  };
}

async function readExactly(file: FileHandle, length: number): Promise<Buffer<ArrayBuffer>> {
  const bytes = Buffer.alloc(length);
  for (let filled = 0; filled < length;) {
    const { bytesRead } = await file.read(bytes, filled, length - filled);
    if (bytesRead === 0) throw damagedBackup();
    filled += bytesRead;
  }
  return bytes;
}

async function readHeader(file: FileHandle): Promise<Buffer> {
  const header = await readExactly(file, HEADER_BYTES).catch(() => undefined);
  if (!header?.subarray(0, MAGIC.length).equals(MAGIC)) {
    const message = 'That is not a Toll Harness backup. Choose a file that ends in .tollbackup.';
    throw new InputError('not_a_backup', message);
  }
  if (header[MAGIC.length] !== FORMAT_VERSION) {
    const message = 'A newer Toll Harness made this backup. Update the app to restore it.';
    throw new InputError('backup_too_new', message);
  }
  return header;
}

/** Opens a sealed file. Returns the way to read each record, which throws past the last one. */
export async function unsealFrom(
  file: FileHandle,
  passphrase: string,
): Promise<() => Promise<Buffer>> {
  const header = await readHeader(file);
  const key = await keyOf(passphrase, header);
  let position = 0;
  return async () => {
    const length = (await readExactly(file, 4)).readUInt32BE();
    if (length > LARGEST_RECORD) throw damagedBackup();
    const sealed = await readExactly(file, length);
    const isFirst = position === 0;
    try {
      const packed = await subtle.decrypt(cipherAt(position++, header), key, sealed);
      return await inflate(packed, { maxOutputLength: LARGEST_RECORD });
    } catch {
      if (!isFirst) throw damagedBackup();
      const message = 'That passphrase does not open this backup. Check it and try again.';
      throw new InputError('wrong_passphrase', message);
    }
  };
}
