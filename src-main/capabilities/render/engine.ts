import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { findBrowser, isSnap } from '../browser/find-browser.ts';
import type { RendererOptions } from './renderer.ts';

/** The program that draws pages. */
export interface Engine {
  kind: 'electron' | 'browser';
  executable: string;
}

const ELECTRON_PROGRAMS: Partial<Record<string, string>> = {
  darwin: 'Electron.app/Contents/MacOS/Electron',
  win32: 'electron.exe',
};

/** The folder of our package.json, from the sources and from a build alike. */
export function packageFolder(): string {
  return dirname(createRequire(import.meta.url).resolve('toll-harness-desktop/package.json'));
}

function electronOfCheckout(env: NodeJS.ProcessEnv): string | undefined {
  const folder =
    env.ELECTRON_OVERRIDE_DIST_PATH ?? join(packageFolder(), 'node_modules', 'electron', 'dist');
  const executable = join(folder, ELECTRON_PROGRAMS[process.platform] ?? 'electron');
  return existsSync(executable) ? executable : undefined;
}

/** Under another app's Electron, as the SDK may be, its program would start that app. */
function isOwnElectron(): boolean {
  if (!process.versions.electron) return false;
  const folder = dirname(process.execPath);
  const resources = join(folder, process.platform === 'darwin' ? '../Resources' : 'resources');
  return (
    packageFolder() === join(resources, 'app.asar') ||
    existsSync(join(resources, 'default_app.asar'))
  );
}

export async function findEngine(options: RendererOptions): Promise<Engine | undefined> {
  const { env = process.env, browserPath } = options;
  if (isOwnElectron()) return { kind: 'electron', executable: process.execPath };
  const browser = await findBrowser(env, browserPath);
  const electron = browserPath ? undefined : electronOfCheckout(env);
  if (electron && (!browser || (await isSnap(browser))))
    return { kind: 'electron', executable: electron };
  return browser ? { kind: 'browser', executable: browser } : undefined;
}
