// Packs dist/ into this machine's installers, in release/.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Platform, archFromString, build } from 'electron-builder';
import { parse } from 'yaml';
import { buildOfflineDeb } from './packaging/offline-deb.js';
import { findElectron } from './toolchain/electron.js';
import { isOnPath, readJson, say, stop } from './toolchain/shell.js';

const config = parse(readFileSync('electron-builder.yml', 'utf8'));
const electron = findElectron();
if (electron.problem) stop(electron.problem);

function pack(targets, overrides = {}) {
  return build({
    targets: Platform.current().createTarget(targets, archFromString(process.arch)),
    config: overrides,
    publish: 'never',
  });
}

async function packForLinux() {
  const overrides = {
    electronDist: electron.folder,
    electronVersion: electron.version,
    // This names the folder in /opt, and Chromium's sandbox helper fails on a path with a space.
    productName: config.linux.executableName,
  };
  if (electron.official) {
    // electron-builder makes no .deb without a home page.
    const homepage = process.env.TOLL_HARNESS_HOMEPAGE ?? readJson('package.json').homepage;
    const extraMetadata = { homepage: homepage ?? 'https://toll-harness-desktop.invalid' };
    try {
      return await pack(config.linux.target, { ...overrides, extraMetadata });
    } catch (error) {
      if (process.env.CI) throw error;
      say(`The AppImage and .deb failed (${error.message}), so the offline .deb is built instead.`);
    }
  }

  if (!isOnPath('dpkg-deb')) stop('An offline build needs dpkg-deb: install the dpkg package.');
  await pack(['dir'], overrides);
  const folder = process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`;
  const appFolder = join(config.directories.output, folder);
  return [await buildOfflineDeb({ appFolder, config, electronVersion: electron.version })];
}

/** The command's runtime is the Node that builds it, with that Node's licence. */
function packForWindows() {
  const extraResources = [
    { from: dirname(process.execPath), to: 'node', filter: ['node.exe', 'LICENSE*'] },
  ];
  return pack(['nsis'], { extraResources });
}

// A workflow passes a secret that isn't set as an empty string, which would be read as a path.
for (const [name, value] of Object.entries(process.env)) {
  if (/^(WIN_CSC|CSC|APPLE)_/.test(name) && !value) delete process.env[name];
}

if (!existsSync('node_modules/keytar/build/Release/keytar.node')) {
  stop('The installed app would have no keychain: `npm rebuild keytar` must succeed first.');
}

rmSync(config.directories.output, { recursive: true, force: true });
const packers = { linux: packForLinux, darwin: () => pack(['dmg']), win32: packForWindows };
for (const file of await packers[process.platform]()) console.log(file);
if (!electron.official) {
  say(`This holds Electron ${electron.version} from ${electron.folder}: try it, don't release it.`);
}
