import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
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

const BUS_CONFIG = (
  socket: string,
) => `<busconfig><type>session</type><listen>unix:path=${socket}</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`;

const LIST_NAMES = [
  '--session',
  '--print-reply',
  '--dest=org.freedesktop.DBus',
  '/',
  'org.freedesktop.DBus.ListNames',
];

/** A real keyring on a bus of its own, which lists no services and so starts nothing by itself. */
export async function startKeyring(home: string, scratch: NodeJS.ProcessEnv) {
  writeFileSync(join(home, 'bus.conf'), BUS_CONFIG(join(home, 'bus')));
  const bus = spawn(
    'dbus-daemon',
    [`--config-file=${join(home, 'bus.conf')}`, '--nofork', '--print-address'],
    { env: scratch },
  );
  const address = String((await once(bus.stdout, 'data'))[0]).trim();
  const env = { ...scratch, DBUS_SESSION_BUS_ADDRESS: address };
  const keyring = spawn(
    'gnome-keyring-daemon',
    ['--foreground', '--unlock', '--components=secrets'],
    { env, stdio: ['pipe', 'ignore', 'ignore'] },
  );
  keyring.stdin.end('scratch password');
  const stop = () => void [keyring.kill(), bus.kill()];
  const names = async () => (await promisify(execFile)('dbus-send', LIST_NAMES, { env })).stdout;
  while (!(await names()).includes('org.freedesktop.secrets')) {
    if (keyring.exitCode !== null) {
      stop();
      throw new Error('gnome-keyring-daemon did not start.');
    }
    await setTimeout(20);
  }
  return { env, stop };
}
