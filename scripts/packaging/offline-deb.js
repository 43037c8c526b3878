// electron-builder downloads the tools that make its .deb. This one needs only dpkg-deb.
import { copyFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Installer } from 'electron-installer-debian';

const DEBIAN_ARCHITECTURES = { x64: 'amd64', arm64: 'arm64' };

function iconsBySize(folder) {
  const files = readdirSync(folder);
  return Object.fromEntries(files.map((file) => [basename(file, '.png'), join(folder, file)]));
}

/** Packs an unpacked Linux app as electron-builder.yml describes it, and gives the file's path. */
export async function buildOfflineDeb({ appFolder, config, electronVersion }) {
  const { linux, deb, directories } = config;
  writeFileSync(join(appFolder, 'version'), electronVersion);
  copyFileSync('LICENSE', join(appFolder, 'LICENSE'));

  const installer = new Installer({
    src: appFolder,
    dest: directories.output,
    arch: DEBIAN_ARCHITECTURES[process.arch],
    name: deb.packageName,
    bin: linux.executableName,
    description: linux.synopsis,
    maintainer: linux.maintainer,
    categories: [linux.category],
    icon: iconsBySize(linux.icon),
    desktopTemplate: join(import.meta.dirname, 'desktop-entry.ejs'),
    compression: 'zstd',
    logger: () => {},
    rename: (folder, file) => join(folder, file),
  });
  await installer.generateDefaults();
  installer.generateOptions();
  installer.options.depends = deb.depends;
  installer.options.recommends = [];
  await installer.createStagingDir();
  await installer.createContents();
  symlinkSync(
    `../lib/${deb.packageName}/resources/bin/toll-harness`,
    join(installer.stagingDir, 'usr/bin/toll-harness'),
  );
  await installer.createPackage();
  await installer.movePackage();
  return installer.options.packagePaths[0];
}
