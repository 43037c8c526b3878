import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { app } from 'electron';
import { InputError } from '../../src-shared/failure.ts';
import { autostartEntry } from './autostart-entry.ts';
import { setLoginItem } from './system-login-item.ts';

const HIDDEN_FLAG = '--hidden';

function autostartPath(): string {
  const config = process.env.XDG_CONFIG_HOME || join(homedir(), '.config');
  return join(config, 'autostart', 'toll-harness-desktop.desktop');
}

function loginArgs(): string[] {
  return app.isPackaged ? [HIDDEN_FLAG] : [app.getAppPath(), HIDDEN_FLAG];
}

export function launchesAtLogin(): boolean {
  if (process.platform === 'linux') return existsSync(autostartPath());
  return app.getLoginItemSettings({ args: loginArgs() }).openAtLogin;
}

export function setLaunchAtLogin(on: boolean): void {
  if (process.platform !== 'linux') {
    const problem = setLoginItem(app, process.platform, on, loginArgs());
    if (problem) throw new InputError('login_item', problem);
    return;
  }
  const path = autostartPath();
  if (!on) return rmSync(path, { force: true });
  // An AppImage runs from a mount that is gone by the next login.
  const program = process.env.APPIMAGE ?? process.execPath;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, autostartEntry([program, ...loginArgs()]));
}

export function asksToStayHidden(argv: readonly string[]): boolean {
  return argv.includes(HIDDEN_FLAG);
}

/** macOS passes a login item no arguments, but says so itself. */
export function wasLaunchedAtLogin(): boolean {
  if (asksToStayHidden(process.argv)) return true;
  return process.platform === 'darwin' && app.getLoginItemSettings().wasOpenedAtLogin;
}
