import { readFileSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { ServiceManager } from './service-manager.ts';
import { OUR_MARK, mentionsPath } from './unit-text.ts';

export interface InstalledUnit {
  path: string;
  /** Which harness wrote it. */
  by: 'us' | 'python';
}

/** The units that run this agent, under whatever name they were installed. */
export function unitsFor(manager: ServiceManager, configPath: string): InstalledUnit[] {
  const files = [configPath, realPathOf(configPath)];
  const folders = files.map((file) => dirname(file));
  // On Windows and macOS a folder can be typed in either case.
  const ignoresCase = manager.name !== 'systemd';
  return unitPaths(manager).flatMap((path): InstalledUnit[] => {
    const text = readUnit(path);
    if (!/toll[_-]harness|Toll Harness/.test(text) || !/\bwatch\b/.test(text)) return [];
    // A 1.x watcher may name no file, and use the one in its working folder.
    const named = /\.ya?ml\b/.test(text) ? files : folders;
    if (!named.some((candidate) => mentionsPath(text, candidate, ignoresCase))) return [];
    if (text.includes(OUR_MARK)) return [{ path, by: 'us' }];
    return /toll_harness|python|pipx|venv|\.local\/bin/.test(text) ? [{ path, by: 'python' }] : [];
  });
}

/** Only the dashboard's service is told to print no sign-in link. */
export function dashboardUnits(manager: ServiceManager): InstalledUnit[] {
  return unitPaths(manager)
    .filter((path) => [OUR_MARK, '--no-link'].every((mark) => readUnit(path).includes(mark)))
    .map((path) => ({ path, by: 'us' }));
}

export function slugOf(name: string): string {
  return name
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, 120)
    .replace(/^-|-$/g, '');
}

export function realPathOf(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return path;
  }
}

function unitPaths({ folder, extension }: ServiceManager): string[] {
  try {
    return readdirSync(folder)
      .filter((name) => name.endsWith(extension))
      .map((name) => join(folder, name));
  } catch {
    return [];
  }
}

function readUnit(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
