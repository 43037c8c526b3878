import { clipboard, shell } from 'electron';
import { InputError } from '../../src-shared/failure.ts';
import {
  type AppSettings,
  type appCommands,
  NOTIFICATION_KINDS,
} from '../../src-shared/ipc/app.ts';
import { VERSION } from '../../src-shared/product.ts';
import { webLink } from '../../src-shared/web-link.ts';
import type { Handlers } from './desktop.ts';
import { launchesAtLogin, setLaunchAtLogin } from './login-item.ts';

export const appHandlers: Handlers<typeof appCommands> = {
  'app.takeRoute': (_args, { window }) => window.takeRoute(),
  'app.drawn': (_args, { window }) => window.markScreenDrawn(),

  'app.settings'(_args, { harness, preferences }) {
    const muted = preferences.get().mutedNotifications;
    const switches = NOTIFICATION_KINDS.map((kind) => [kind, !muted.includes(kind)]);
    return {
      version: VERSION,
      home: harness.machine.home,
      launchAtLogin: launchesAtLogin(),
      notifications: Object.fromEntries(switches) as AppSettings['notifications'],
      dayCapUsd: harness.allAgentsCap() ?? null,
    };
  },

  'app.setLaunchAtLogin'({ on }, desktop) {
    setLaunchAtLogin(on);
    desktop.changed('app');
  },

  'app.setNotification'({ kind, on }, desktop) {
    const others = desktop.preferences.get().mutedNotifications.filter((muted) => muted !== kind);
    desktop.preferences.set({ mutedNotifications: on ? others : [...others, kind] });
    desktop.changed('app');
  },

  async 'app.setDayCap'({ usd }, desktop) {
    await desktop.harness.setAllAgentsCap(usd ?? undefined);
    desktop.changed('app');
  },

  'app.showHome': (_args, { harness }) => shell.showItemInFolder(harness.machine.home),

  async 'app.openLink'({ url }) {
    const link = webLink(url);
    if (!link) throw new InputError('not-a-web-link', 'Only http and https links can be opened.');
    await shell.openExternal(link);
  },

  'app.copy': ({ text }) => clipboard.writeText(text),
  'app.cancelJob': ({ jobId }, { jobs }) => jobs.cancel(jobId),
};
