import { globSync } from 'node:fs';

const SYSTEM = /\b(linux(?:musl)?|darwin|win32)-(x64|arm64|ia32)(-musl)?\b/;

/** The addons under a folder that are named for another system or processor than this one. */
export function foreignBinaries(folder) {
  return globSync('**/*.node', { cwd: folder }).filter((path) => {
    const [named] = SYSTEM.exec(path) ?? [];
    return named && named !== `${process.platform}-${process.arch}`;
  });
}
