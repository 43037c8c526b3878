import { homedir } from 'node:os';
import { join } from 'node:path';
import which from 'which';

const COMMANDS = [
  'google-chrome-stable',
  'google-chrome',
  'chromium',
  'chromium-browser',
  'microsoft-edge',
  'brave-browser',
];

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

/** The path of a Chromium-based browser on this machine. A configured one has no fallback. */
export async function findBrowser(
  env: NodeJS.ProcessEnv,
  configured?: string,
): Promise<string | undefined> {
  for (const candidate of configured ? [configured] : candidates(env)) {
    const found = await which(candidate, { path: env.PATH, nothrow: true });
    if (found) return found;
  }
  return undefined;
}
