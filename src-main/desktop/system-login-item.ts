import type { App } from 'electron';

type LoginItems = Pick<App, 'isPackaged' | 'getLoginItemSettings' | 'setLoginItemSettings'>;

const MAC_PLACE = 'System Settings > General > Login Items';

/** The system may refuse in silence, so the item is read back. Returns what the owner must do. */
export function setLoginItem(
  app: LoginItems,
  platform: NodeJS.Platform,
  on: boolean,
  args: string[],
): string | undefined {
  const isMac = platform === 'darwin';
  if (on && isMac && !app.isPackaged)
    return 'On macOS only the installed app can launch at login. From a checkout, use `toll-harness install-service`.';
  app.setLoginItemSettings({ openAtLogin: on, args });
  if (!on) return undefined;
  // Electron reads an unquoted path only up to its first space (electron/electron#53911).
  if (!isMac)
    return app.getLoginItemSettings({ args, path: `"${process.execPath}"` })
      .executableWillLaunchAtLogin
      ? undefined
      : 'Windows will not launch it at login. Allow it in Settings > Apps > Startup.';
  const { openAtLogin, status } = app.getLoginItemSettings();
  if (status === 'requires-approval') return `macOS asks you to allow it in ${MAC_PLACE}.`;
  return openAtLogin
    ? undefined
    : `macOS did not take the login item, as happens with an unsigned app. Add it yourself in ${MAC_PLACE}.`;
}
