/** The bench's folder: who may serve it, and how others find the one who does. */
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { z } from 'zod';
import { replaceFile } from '../system/atomic-write.ts';

const addressSchema = z.object({
  port: z.number().int().min(1).max(65_535),
  secret: z.string().min(1),
});
export type Address = z.infer<typeof addressSchema>;

export class AlreadyServing extends Error {}

export const urlOf = (port: number): string => `http://127.0.0.1:${port}`;

/** Where the bench last listened. It stays after the bench stops, so that agents find it there again. */
export function readAddress(directory: string): Address | null {
  try {
    return addressSchema.parse(JSON.parse(readFileSync(join(directory, 'address.json'), 'utf8')));
  } catch {
    return null;
  }
}

export function writeAddress(directory: string, address: Address): void {
  replaceFile(join(directory, 'address.json'), JSON.stringify(address));
}

/** The lock is an open transaction, so a process that dies gives it up at once. Returns the way to release it. */
export function lockFolder(directory: string): () => void {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  const lock = new Database(join(directory, 'serving.lock'), { timeout: 0 });
  try {
    lock.exec('BEGIN IMMEDIATE');
  } catch (error) {
    lock.close();
    if (!(error instanceof Database.SqliteError && error.code === 'SQLITE_BUSY')) throw error;
    const address = readAddress(directory);
    throw new AlreadyServing(
      `The Practice Bench is already running${address ? ` at ${urlOf(address.port)}` : ''}.`,
    );
  }
  return () => lock.close();
}
