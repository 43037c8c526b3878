import { type ChildProcess, spawn } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { extname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { codeOf } from '../../../src-shared/failure.ts';
import { RENDER_MODE } from '../../../src-shared/product.ts';
import { bareEnvironment } from '../bare-environment.ts';
import { type Engine, packageFolder } from './engine.ts';
import { fontConfiguration } from './fonts.ts';

const PROFILE_PREFIX = 'toll-render-';
const LONGEST_SOCKET_FOLDER = 60;

const SWITCHES = [
  // No name or address resolves, so there is no network whatever a page finds to try.
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--no-proxy-server',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-features=WebRtcHideLocalIpsWithMdns,MediaRouter,Translate,OptimizationHints',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-component-extensions-with-background-pages',
  '--disable-extensions',
  '--disable-breakpad',
  '--no-first-run',
  '--password-store=basic',
  '--use-mock-keychain',
  '--deny-permission-prompts',
  '--mute-audio',
  '--disable-gpu',
  '--disable-dev-shm-usage',
  '--disable-background-timer-throttling',
  '--disable-renderer-backgrounding',
  '--hide-scrollbars',
  '--force-color-profile=srgb',
  '--force-device-scale-factor=1',
  '--font-render-hinting=none',
  '--disable-lcd-text',
  '--system-font-family=Inter',
];

function remove(profile: string): void {
  try {
    rmSync(profile, { recursive: true, force: true, maxRetries: 3 });
  } catch {
    // A later start removes it.
  }
}

/** Removes the profiles of programs that were killed before they could. */
function removeAbandonedProfiles(): void {
  for (const name of readdirSync(tmpdir())) {
    const owner = new RegExp(`^${PROFILE_PREFIX}(\\d+)-`).exec(name)?.[1];
    try {
      if (owner) process.kill(Number(owner), 0);
    } catch (error) {
      if (codeOf(error) === 'ESRCH') remove(join(tmpdir(), name));
    }
  }
}

function commandLine({ kind, executable }: Engine, profile: string): [string, string[]] {
  // Chromium refuses to start its sandbox as root.
  const hasNoSandbox = process.getuid?.() === 0 || process.argv.includes('--no-sandbox');
  const switches = [
    ...SWITCHES,
    `--user-data-dir=${profile}`,
    ...(hasNoSandbox ? ['--no-sandbox'] : []),
    ...(process.platform === 'linux' ? ['--ozone-platform=headless'] : []),
  ];
  // A packaged app loads its own archive, whatever folder is named.
  if (kind === 'electron') return [executable, [packageFolder(), RENDER_MODE, ...switches]];
  const program = new URL(`./render-process${extname(import.meta.url)}`, import.meta.url);
  return [process.execPath, [fileURLToPath(program), executable, ...switches]];
}

/** Starts a render process in a scratch profile, which goes when the process does. */
export function startEngine(engine: Engine, ownEnv: NodeJS.ProcessEnv): ChildProcess {
  removeAbandonedProfiles();
  const profile = mkdtempSync(join(tmpdir(), `${PROFILE_PREFIX}${process.pid}-`));
  const env = bareEnvironment(ownEnv);
  if (engine.kind === 'browser' && process.versions.electron) env.ELECTRON_RUN_AS_NODE = '1';
  if (process.platform === 'linux') {
    env.FONTCONFIG_FILE = join(profile, 'fonts.conf');
    writeFileSync(env.FONTCONFIG_FILE, fontConfiguration());
    // Chromium leaves a folder with a socket there, and a socket's path must be short.
    if (profile.length <= LONGEST_SOCKET_FOLDER) env.TMPDIR = profile;
    for (const name of ['DISPLAY', 'WAYLAND_DISPLAY', 'XAUTHORITY']) delete env[name];
  }
  const hasGroup = process.platform !== 'win32';
  const child = spawn(...commandLine(engine, profile), {
    env,
    // The messages are JSON, because Electron's V8 may write a form that this one cannot read.
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    detached: hasGroup,
    windowsHide: true,
  });
  const cleanUp = (): void => {
    process.off('exit', cleanUp);
    try {
      if (child.pid && hasGroup) process.kill(-child.pid, 'SIGKILL');
      else child.kill('SIGKILL');
    } catch {
      // All of it has ended already.
    }
    remove(profile);
  };
  process.on('exit', cleanUp);
  return child.once('exit', cleanUp).once('error', cleanUp);
}
