import type { settingsCommands } from '../../../src-shared/ipc/settings.ts';
import type { Handlers } from '../desktop.ts';

export const settingsHandlers: Handlers<typeof settingsCommands> = {};
