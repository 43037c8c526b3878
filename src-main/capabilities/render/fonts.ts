// Inter ships with the app, so that a server with no fonts makes the same page as a desktop.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

export interface FontFile {
  weight: number;
  style: 'normal' | 'italic';
  file: string;
}

// electron-builder.yml packs these and no others.
const FACES = [
  '300Light',
  '400Regular',
  '400Regular_Italic',
  '500Medium',
  '600SemiBold',
  '700Bold',
  '700Bold_Italic',
  '800ExtraBold',
];

const GENERIC_FAMILIES = ['sans-serif', 'sans', 'system-ui'];

export function fontFiles(): FontFile[] {
  const manifest = createRequire(import.meta.url).resolve('@expo-google-fonts/inter/package.json');
  // Chromium reads fonts itself, and cannot look into the app's archive.
  const folder = dirname(manifest).replace(/\bapp\.asar\b(?!\.)/, 'app.asar.unpacked');
  return FACES.map((face) => ({
    weight: parseInt(face),
    style: face.endsWith('Italic') ? 'italic' : 'normal',
    file: join(folder, face, `Inter_${face}.ttf`),
  }));
}

/** For Linux: the system's fonts, if it has any, with Inter ahead of them. */
export function fontConfiguration(): string {
  const asXml = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  return [
    '<?xml version="1.0"?>',
    '<fontconfig>',
    ...fontFiles().map(({ file }) => `<dir>${asXml(dirname(file))}</dir>`),
    ...GENERIC_FAMILIES.map(
      (name) => `<alias><family>${name}</family><prefer><family>Inter</family></prefer></alias>`,
    ),
    '<cachedir prefix="xdg">fontconfig</cachedir>',
    '<include ignore_missing="yes">/etc/fonts/fonts.conf</include>',
    '</fontconfig>',
  ].join('\n');
}
