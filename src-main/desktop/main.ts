import { mkdirSync } from 'node:fs';
import { enableCompileCache } from 'node:module';
import { join } from 'node:path';
import { app, dialog, ipcMain, Menu } from 'electron';
import { messageOf } from '../../src-shared/failure.ts';
import { COMMAND_CHANNEL, type Reply } from '../../src-shared/ipc/bridge.ts';
import { RENDER_MODE } from '../../src-shared/product.ts';
import { defaultHome } from '../api/home.ts';
import { asksToStayHidden, wasLaunchedAtLogin } from './login-item.ts';
import { MainWindow } from './main-window.ts';
import { openPreferences } from './preferences.ts';
import { isTrustedSender, lockDown } from './security.ts';
import { logFault } from '../system/log.ts';

const UNTRUSTED: Reply<never> = {
  ok: false,
  problem: { code: 'untrusted-sender', message: 'Only the app’s own window may ask for this.' },
};

async function launch(): Promise<void> {
  const home = defaultHome(process.env);
  // Electron keeps its one-instance lock in this folder, so each home has one app.
  const folder = join(home, 'window');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  app.setPath('userData', folder);
  if (!app.requestSingleInstanceLock()) return app.exit();

  enableCompileCache(join(folder, 'compiled'));
  lockDown();
  Menu.setApplicationMenu(null);
  if (process.platform === 'win32') app.setAppUserModelId('app.tollharness.desktop');
  app.on('window-all-closed', () => undefined);
  await app.whenReady();

  const preferences = openPreferences(folder);
  const window = new MainWindow(preferences);
  // The window's process starts first, and the harness loads meanwhile.
  if (!wasLaunchedAtLogin()) window.open();
  const started = import('./start.ts').then(({ start }) => start(home, window, preferences));

  ipcMain.handle(COMMAND_CHANNEL, async (event, name: unknown, args: unknown) => {
    if (!isTrustedSender(event, window.current?.webContents)) return UNTRUSTED;
    return (await started)(name, args);
  });
  app.on('second-instance', (_event, argv) => asksToStayHidden(argv) || window.open());
  app.on('activate', () => window.open());
  await started;
}

// Electron would show the owner a stack trace, in a dialog that blocks every agent.
for (const event of ['uncaughtException', 'unhandledRejection'])
  process.on(event, (error: unknown) => {
    console.error(error);
    logFault('Uncaught in the app', error);
  });

async function drawPages(): Promise<void> {
  if (process.platform === 'darwin') app.setActivationPolicy('accessory');
  (await import('./render-mode.ts')).serveAsRenderProcess();
}

const isRenderProcess = process.argv.includes(RENDER_MODE) && process.connected;
(isRenderProcess ? drawPages() : launch()).catch((error: unknown) => {
  if (isRenderProcess) console.error(error);
  else dialog.showErrorBox('Toll Harness could not start', messageOf(error));
  app.exit(1);
});
