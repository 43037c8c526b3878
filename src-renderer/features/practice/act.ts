import { InputError } from '../../../src-shared/failure.ts';
import type { PersonAction, PersonFile, PracticeWant } from '../../../src-shared/practice.ts';
import { call } from '../../lib/ipc.ts';

const LARGEST_FILE = 20_000_000;

/** Slow enough to watch. */
export const WATCHABLE_SCRIPT = { delayMs: 1200 };

export function act(action: PersonAction): Promise<PracticeWant> {
  return call('practice.act', { action });
}

export async function toPersonFile(file: File): Promise<PersonFile> {
  if (file.size > LARGEST_FILE) {
    throw new InputError('file-too-large', `${file.name} is over 20 MB. Choose a smaller file.`);
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  return {
    filename: file.name,
    contentBase64: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join('')),
  };
}
