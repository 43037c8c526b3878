import { readFile, realpath, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import which from 'which';

const COMMANDS = [
  'google-chrome-stable',
  'google-chrome',
  'chromium',
  'chromium-browser',
  'microsoft-edge',
  'brave-browser',
];

const LARGEST_SCRIPT_BYTES = 16_384;

const MAC_APPS = ['Google Chrome', 'Chromium', 'Microsoft Edge', 'Brave Browser'];

const WINDOWS_PROGRAMS = [
  'Google\\Chrome\\Application\\chrome.exe',
  'Microsoft\\Edge\\Application\\msedge.exe',
  'Chromium\\Application\\chrome.exe',
  'BraveSoftware\\Brave-Browser\\Application\\brave.exe',
];

function candidates(env: NodeJS.ProcessEnv): string[] {
  if (process.platform === 'darwin') {
    const folders = ['/Applications', join(homedir(), 'Applications')];
    return MAC_APPS.flatMap((app) =>
      folders.map((folder) => join(folder, `${app}.app`, 'Contents', 'MacOS', app)),
    );
  }
  if (process.platform === 'win32') {
    const folders = [env.PROGRAMFILES, env['PROGRAMFILES(X86)'], env.LOCALAPPDATA];
    return WINDOWS_PROGRAMS.flatMap((program) =>
      folders.flatMap((folder) => (folder ? join(folder, program) : [])),
    );
  }
  return COMMANDS;
}

/** Ubuntu's `chromium` is a link to snap itself, and its `chromium-browser` a script that runs that. */
export async function isSnap(program: string): Promise<boolean> {
  if (process.platform !== 'linux') return false;
  if (basename(await realpath(program)) === 'snap') return true;
  const isScript = (await stat(program)).size < LARGEST_SCRIPT_BYTES;
  return isScript && (await readFile(program, 'utf8')).includes('/snap/bin/');
}

/** The path of a Chromium-based browser on this machine. A configured one has no fallback. */
export async function findBrowser(
  env: NodeJS.ProcessEnv,
  configured?: string,
): Promise<string | undefined> {
  // A snap comes last, since it sees neither /tmp nor the hidden folders of the home.
  let snap: string | undefined;
  for (const candidate of configured ? [configured] : candidates(env)) {
    const found = await which(candidate, { path: env.PATH, nothrow: true });
    if (found && !(await isSnap(found))) return found;
    snap ??= found ?? undefined;
  }
  return snap;
}

/** Why this browser cannot keep a profile in that folder, if it cannot. */
export async function whyUnusable(program: string, folder: string): Promise<string | undefined> {
  if (!folder.includes('/.') || !(await isSnap(program))) return undefined;
  return `${program} is a snap, which may not write in the agent's hidden folder. Install Chrome, Edge or Brave from its maker's own package.`;
}
