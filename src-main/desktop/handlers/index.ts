import type { Commands } from '../../../src-shared/ipc/index.ts';
import type { Handlers } from '../desktop.ts';
import { agentHandlers } from './agents.ts';
import { appHandlers } from './app.ts';
import { auditHandlers } from './audit.ts';
import { dealHandlers } from './deals.ts';
import { rulesHandlers } from './rules.ts';
import { settingsHandlers } from './settings.ts';
import { wizardHandlers } from './wizard.ts';

export const handlers: Handlers<Commands> = {
  ...appHandlers,
  ...agentHandlers,
  ...dealHandlers,
  ...wizardHandlers,
  ...settingsHandlers,
  ...auditHandlers,
  ...rulesHandlers,
};
