import { hasDisplay } from '../../scripts/toolchain/display.js';
import { findElectron } from '../../scripts/toolchain/electron.js';
import { requireSystemPart } from './system-part.ts';

/** Chromium refuses to start its sandbox as root, and a virtual display has no GPU. */
export const electronFlags = [
  '--disable-gpu',
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

/** Electron's path. Without it or a display the calling test is skipped, or fails under CI=true. */
export function requireElectron(test: Parameters<typeof requireSystemPart>[0]): string {
  const { executable, problem } = findElectron();
  requireSystemPart(test, executable, problem);
  requireSystemPart(test, hasDisplay(), 'there is no display: install xvfb and xauth');
  return executable;
}
