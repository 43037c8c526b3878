import type { auditCommands } from '../../../src-shared/ipc/audit.ts';
import type { Handlers } from '../desktop.ts';

export const auditHandlers: Handlers<typeof auditCommands> = {};
