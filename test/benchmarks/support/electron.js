import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { hasDisplay } from '../../../scripts/toolchain/display.js';
import { findElectron } from '../../../scripts/toolchain/electron.js';
import { root, stop } from '../../../scripts/toolchain/shell.js';

/** Chromium refuses to start its sandbox as root, and a virtual display has no GPU. */
export const ELECTRON_FLAGS = [
  '--disable-gpu',
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];

export function requireElectron() {
  const electron = findElectron();
  if (electron.problem) stop(electron.problem);
  if (!hasDisplay()) stop('This benchmark needs a display: install xvfb and xauth.');
  return electron;
}

/** The floor: a window with one line of text, unless `--hidden`, and with `--tray` an icon. */
export function copyBareApp(folder) {
  cpSync(new URL('bare-app', import.meta.url), folder, { recursive: true });
  cpSync(join(root, 'assets', 'tray', 'idle.png'), join(folder, 'tray.png'));
  return folder;
}
