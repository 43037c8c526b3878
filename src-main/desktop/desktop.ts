import type { Api } from '../api/api.ts';
import type { Client } from '../api/client.ts';
import type { AppDashboard } from './dashboard.ts';
import type { MainWindow } from './main-window.ts';
import type { Preferences } from './preferences.ts';

/** The running app, as the tray, the menus and the window's own commands see it. */
export interface Desktop {
  readonly api: Api;
  /** It lasts until the app quits, so that closing the window cancels no backup or setup. */
  readonly client: Client;
  readonly dashboard: AppDashboard;
  readonly window: MainWindow;
  readonly preferences: Preferences;
  /** Why the system did not show the last notification. */
  notificationProblem?: string;
}
