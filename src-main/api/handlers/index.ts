import type { apiCommands } from '../../../src-shared/ipc/index.ts';
import type { Handlers } from '../handler.ts';
import { agentHandlers } from './agents.ts';
import { alertHandlers } from './alerts.ts';
import { appHandlers } from './app.ts';
import { auditHandlers } from './audit.ts';
import { dashboardHandlers } from './dashboard.ts';
import { dealHandlers } from './deals.ts';
import { fleetHandlers } from './fleet.ts';
import { importHandlers } from './import.ts';
import { inboxHandlers } from './inbox.ts';
import { overviewHandlers } from './overview.ts';
import { practiceHandlers } from './practice.ts';
import { railHandlers } from './rail.ts';
import { recordHandlers } from './record.ts';
import { rehearsalHandlers } from './rehearsal.ts';
import { rulesHandlers } from './rules.ts';
import { settingsHandlers } from './settings.ts';
import { timelineHandlers } from './timeline.ts';
import { wizardHandlers } from './wizard.ts';

export const handlers: Handlers<typeof apiCommands> = {
  ...appHandlers,
  ...agentHandlers,
  ...alertHandlers,
  ...dashboardHandlers,
  ...fleetHandlers,
  ...dealHandlers,
  ...inboxHandlers,
  ...overviewHandlers,
  ...practiceHandlers,
  ...timelineHandlers,
  ...wizardHandlers,
  ...importHandlers,
  ...settingsHandlers,
  ...auditHandlers,
  ...railHandlers,
  ...recordHandlers,
  ...rehearsalHandlers,
  ...rulesHandlers,
};
