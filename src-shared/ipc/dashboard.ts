import { z } from 'zod';
import { DASHBOARD_REACHES, type DashboardSession, type DashboardState } from '../dashboard.ts';
import { command, identifier } from './command.ts';

const PORTS = 'A port is a number from 1 to 65535.';

export const dashboardCommands = {
  'dashboard.sessions': command({}).returns<(DashboardSession & { isThisOne: boolean })[]>(),
  'dashboard.revoke': command({ id: identifier }).returns(),
};

/** Only the desktop's own window has these: a browser cannot let another in. */
export const dashboardSwitchCommands = {
  'dashboard.state': command({}).returns<DashboardState>(),
  'dashboard.switch': command({
    reach: z.enum(DASHBOARD_REACHES),
    port: z.int(PORTS).min(1, PORTS).max(65_535, PORTS),
    publicUrl: z.string().max(2048),
  }).returns(),
  'dashboard.link': command({}).returns<string>(),
};
