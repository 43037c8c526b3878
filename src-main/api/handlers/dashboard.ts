import type { dashboardCommands } from '../../../src-shared/ipc/dashboard.ts';
import type { Handlers } from '../handler.ts';
import { revokeSession } from '../operations/dashboard.ts';

export const dashboardHandlers: Handlers<typeof dashboardCommands> = {
  'dashboard.sessions': (_args, { harness, client }) =>
    harness.signIns
      .list()
      .map((session) => ({ ...session, isThisOne: session.id === client.name })),

  'dashboard.revoke'({ id }, { harness, api }) {
    revokeSession(harness, id);
    api.changed('app');
  },
};
