import { z } from 'zod';
import { command, jobId } from './command.ts';
import { dashboardSwitchCommands } from './dashboard.ts';
import type { Route } from './route.ts';

export const NOTIFICATION_KINDS = ['selected', 'delivered', 'needs-you', 'parked', 'cap'] as const;
export type NotificationKind = (typeof NOTIFICATION_KINDS)[number];

export interface AppSettings {
  version: string;
  home: string;
  /** These two are absent in a browser. */
  launchAtLogin?: boolean;
  notifications?: Record<NotificationKind, boolean>;
  /** Why the system did not show the last notification. */
  notificationProblem?: string;
  /** The daily cap over all agents, in dollars. */
  dayCapUsd: number | null;
}

export const appCommands = {
  'app.setDayCap': command({
    usd: z.number().nonnegative('A cap cannot be negative.').nullable(),
  }).returns(),
  'app.showHome': command({}).returns(),
  'app.cancelJob': command({ jobId }).returns(),
};

/** The API leaves these to the front that shows the page. */
export const windowCommands = {
  ...dashboardSwitchCommands,
  /** Where the window was asked to open, once. */
  'app.takeRoute': command({}).returns<Route | null>(),
  /** The first screen has what it asked for, so work that would have slowed it can begin. */
  'app.drawn': command({}).returns(),
  'app.settings': command({}).returns<AppSettings>(),
  'app.setLaunchAtLogin': command({ on: z.boolean() }).returns(),
  'app.setNotification': command({ kind: z.enum(NOTIFICATION_KINDS), on: z.boolean() }).returns(),
  'app.openLog': command({}).returns(),
  'app.openLink': command({ url: z.string().max(8192) }).returns(),
  'app.copy': command({ text: z.string() }).returns(),
};
