import { z } from 'zod';
import { ALERT_SERVICES, type AlertSettings } from '../alerts.ts';
import { pastedSecret } from '../settings.ts';
import { agentId, command, identifier } from './command.ts';

export const alertCommands = {
  'alerts.get': command({}).returns<AlertSettings>(),
  /** Sends a test first, and keeps only an address that took it. */
  'alerts.add': command({ service: z.enum(ALERT_SERVICES), address: pastedSecret }).returns(),
  'alerts.test': command({ id: identifier }).returns(),
  'alerts.remove': command({ id: identifier }).returns(),
  'alerts.set': command({
    withWords: z.boolean().optional(),
    dailySummary: z.boolean().optional(),
  }).returns(),
  /** The host that it goes to. */
  'heartbeat.get': command({ agentId }).returns<string | null>(),
  'heartbeat.set': command({ agentId, address: pastedSecret.nullable() }).returns(),
};
