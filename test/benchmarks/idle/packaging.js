// Each app gets its own copy of Electron, so that neither shares its pages with another program.
import { execFileSync } from 'node:child_process';
import { cpSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { PROGRESS_ONLY, packageProgram, run, say, stop } from '../../../scripts/toolchain/shell.js';
import { copyBareApp } from '../support/electron.js';
import { scratchFolder } from '../support/scratch.js';

/** Packs dist/ as the installers do, with the asar archive and the fuses. Returns the program. */
export function packApp(electron) {
  say('Packing the app…');
  const output = scratchFolder();
  const [node, builder] = packageProgram('electron-builder');
  const settings = {
    electronDist: electron.folder,
    electronVersion: electron.version,
    'directories.output': output,
  };
  const flags = Object.entries(settings).map(([key, value]) => `-c.${key}=${value}`);
  const env = { ...process.env, NO_UPDATE_NOTIFIER: '1' };
  if (
    !run(node, [builder, '--linux', 'dir', '--publish', 'never', ...flags], {
      stdio: PROGRESS_ONLY,
      env,
    })
  )
    stop('The app could not be packed.');
  const folder = process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`;
  return join(output, folder, 'toll-harness-desktop');
}

/** The same program in a copy of its folder. */
export function copyOf(program) {
  const folder = scratchFolder();
  cpSync(dirname(program), folder, { recursive: true, verbatimSymlinks: true });
  return join(folder, basename(program));
}

/** With the libraries that some builds of Node keep in a `lib` beside their `bin`. */
export function copyOfNode() {
  const folder = scratchFolder();
  const linked = execFileSync('ldd', [process.execPath], { encoding: 'utf8' });
  for (const [path] of linked.matchAll(/\S+\/bin\/\.\.\/lib\/\S+/g))
    cpSync(realpathSync(path), join(folder, 'lib', basename(path)));
  cpSync(process.execPath, join(folder, 'bin/node'));
  return join(folder, 'bin/node');
}

export function packBareApp(electron) {
  const program = copyOf(electron.executable);
  copyBareApp(join(dirname(program), 'resources', 'app'));
  return program;
}
