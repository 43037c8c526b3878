import { clipboard, shell } from 'electron';
import { InputError } from '../../src-shared/failure.ts';
import {
  type AppSettings,
  NOTIFICATION_KINDS,
  type windowCommands,
} from '../../src-shared/ipc/app.ts';
import { webLink } from '../../src-shared/web-link.ts';
import { existingLog, sharedAppSettings } from '../api/about.ts';
import type { Handlers } from '../api/handler.ts';
import { newSignInLink } from '../api/operations/dashboard.ts';
import type { Desktop } from './desktop.ts';
import { launchesAtLogin, setLaunchAtLogin } from './login-item.ts';

export const windowHandlers = (desktop: Desktop): Handlers<typeof windowCommands> => ({
  'app.takeRoute': () => desktop.window.takeRoute(),
  'app.drawn': () => desktop.window.markScreenDrawn(),

  'app.settings'(_args, { harness }) {
    const muted = desktop.preferences.get().mutedNotifications;
    const switches = NOTIFICATION_KINDS.map((kind) => [kind, !muted.includes(kind)]);
    return {
      ...sharedAppSettings(harness),
      launchAtLogin: launchesAtLogin(),
      notifications: Object.fromEntries(switches) as AppSettings['notifications'],
      notificationProblem: desktop.notificationProblem,
    };
  },

  'app.setLaunchAtLogin'({ on }, { api }) {
    try {
      setLaunchAtLogin(on);
    } finally {
      // An item that still needs the owner's approval has been set all the same.
      api.changed('app');
    }
  },

  'app.setNotification'({ kind, on }, { api }) {
    const others = desktop.preferences.get().mutedNotifications.filter((muted) => muted !== kind);
    desktop.preferences.set({ mutedNotifications: on ? others : [...others, kind] });
    api.changed('app');
  },

  async 'app.openLog'(_args, { harness }) {
    const file = existingLog(harness);
    // It answers with a message when no program opens such a file.
    if (await shell.openPath(file)) shell.showItemInFolder(file);
  },

  async 'app.openLink'({ url }) {
    const link = webLink(url);
    if (!link) throw new InputError('not-a-web-link', 'Only http and https links can be opened.');
    await shell.openExternal(link);
  },

  'app.copy': ({ text }) => clipboard.writeText(text),

  'dashboard.state': () => desktop.dashboard.state(),
  'dashboard.switch': (choice) => desktop.dashboard.switchTo(choice),
  'dashboard.link': (_args, { harness }) => newSignInLink(harness),
});
