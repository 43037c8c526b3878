// On Windows a rename fails for as long as a virus scanner or an indexer has the file open.
import stubborn from 'stubborn-fs';

const PATIENCE = { timeout: process.platform === 'win32' ? 2000 : 0, interval: 100 };

export function rename(from: string, to: string): Promise<void> {
  return stubborn.retry.rename(PATIENCE)(from, to);
}

export function renameSync(from: string, to: string): void {
  stubborn.retry.renameSync(PATIENCE)(from, to);
}
