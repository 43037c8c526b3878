import { setTimeout as delay } from 'node:timers/promises';
import { app } from 'electron';
import type { Reply } from '../../src-shared/ipc/bridge.ts';
import { Api } from '../api/api.ts';
import { Client } from '../api/client.ts';
import { dispatch } from '../api/dispatch.ts';
import { windowHandlers } from './app-handlers.ts';
import { installAppMenu } from './app-menu.ts';
import { AppDashboard } from './dashboard.ts';
import { fileDialogs } from './dialogs.ts';
import { closeBeforeQuit, explainFirstClose } from './leaving.ts';
import type { MainWindow } from './main-window.ts';
import { giveBackMemoryAtRest } from './memory.ts';
import { createNotifier } from './notifications.ts';
import { createSleepBlocker, isWorkingHere, reconnectAfterSleep } from './power.ts';
import type { Preferences } from './preferences.ts';
import { followSystemProxy } from './system-proxy.ts';
import { createTray } from './tray.ts';

const LONGEST_WAIT_FOR_WINDOW_MS = 3000;

/** Opens the API, joins the tray, the menus and the window to it, and starts the agents. */
export function start(
  home: string,
  window: MainWindow,
  preferences: Preferences,
): (name: unknown, args: unknown) => Promise<Reply<unknown>> {
  followSystemProxy();
  const api = new Api({ home });
  const client = new Client(api, { files: fileDialogs(window), push: (push) => window.push(push) });
  const desktop = { api, client, window, preferences, dashboard: new AppDashboard(api) };
  const updateTray = createTray(desktop);
  const blockSleep = createSleepBlocker();
  const notify = createNotifier(desktop);

  installAppMenu(desktop);
  closeBeforeQuit(desktop);
  reconnectAfterSleep(api);
  if (window.current) explainFirstClose(desktop, window.current);
  app.on('browser-window-created', (_event, created) => explainFirstClose(desktop, created));

  api.subscribe(async (scopes) => {
    if (!scopes.includes('agents') && !scopes.includes('app')) return;
    const entries = await api.entries();
    updateTray(entries);
    blockSleep(entries);
    await notify(entries);
  });

  giveBackMemoryAtRest(async () => !window.current && !(await api.entries()).some(isWorkingHere));

  // Loading the workers keeps this process busy, and the first screen waits on it for its files.
  async function startAgents(): Promise<void> {
    if (window.current) await Promise.race([window.firstScreen, delay(LONGEST_WAIT_FOR_WINDOW_MS)]);
    await Promise.all([api.startAgents(), desktop.dashboard.resume()]);
  }
  void startAgents();
  const handlers = windowHandlers(desktop);
  return (name, args) => dispatch(client, name, args, handlers);
}
