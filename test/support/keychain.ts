import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { requireSystemPart } from './system-part.ts';

const PROGRAMS = ['dbus-daemon', 'dbus-run-session', 'dbus-send', 'gnome-keyring-daemon'];

function keytarLoads() {
  try {
    createRequire(import.meta.url)('keytar');
    return true;
  } catch {
    return false;
  }
}

/** For a test with a real keychain. keytar is optional, and absent where it could not be built. */
export function requireKeychain(test: Parameters<typeof requireSystemPart>[0]) {
  requireSystemPart(
    test,
    PROGRAMS.every((name) => existsSync(`/usr/bin/${name}`)),
    'there is no keychain to test: install dbus-x11 and gnome-keyring',
  );
  requireSystemPart(test, keytarLoads(), 'keytar does not load: `npm rebuild keytar` shows why');
}
