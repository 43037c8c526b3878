import type { wizardCommands } from '../../../src-shared/ipc/wizard.ts';
import type { Handlers } from '../desktop.ts';

export const wizardHandlers: Handlers<typeof wizardCommands> = {};
