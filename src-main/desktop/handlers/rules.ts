import type { rulesCommands } from '../../../src-shared/ipc/rules.ts';
import type { Handlers } from '../desktop.ts';

export const rulesHandlers: Handlers<typeof rulesCommands> = {};
