// The one contract between the window and the main process. The window imports only its types.
import type { z } from 'zod';
import { agentCommands } from './agents.ts';
import { alertCommands } from './alerts.ts';
import { appCommands, windowCommands } from './app.ts';
import { auditCommands } from './audit.ts';
import type { ResultOfCommand } from './command.ts';
import { dashboardCommands } from './dashboard.ts';
import { dealCommands } from './deals.ts';
import { fleetCommands } from './fleet.ts';
import { importCommands } from './import.ts';
import { inboxCommands } from './inbox.ts';
import { overviewCommands } from './overview.ts';
import { practiceCommands } from './practice.ts';
import { railCommands } from './rail.ts';
import { recordCommands } from './record.ts';
import { rehearsalCommands } from './rehearsal.ts';
import { rulesCommands } from './rules.ts';
import { settingsCommands } from './settings.ts';
import { timelineCommands } from './timeline.ts';
import { wizardCommands } from './wizard.ts';

export const apiCommands = {
  ...appCommands,
  ...agentCommands,
  ...alertCommands,
  ...dashboardCommands,
  ...fleetCommands,
  ...dealCommands,
  ...inboxCommands,
  ...overviewCommands,
  ...practiceCommands,
  ...timelineCommands,
  ...wizardCommands,
  ...importCommands,
  ...settingsCommands,
  ...auditCommands,
  ...railCommands,
  ...recordCommands,
  ...rehearsalCommands,
  ...rulesCommands,
};

export const commands = { ...apiCommands, ...windowCommands };

export type Commands = typeof commands;
export type CommandName = keyof Commands;
export type ArgsOf<Name extends CommandName> = z.input<Commands[Name]['args']>;
export type ResultOf<Name extends CommandName> = ResultOfCommand<Commands[Name]>;
