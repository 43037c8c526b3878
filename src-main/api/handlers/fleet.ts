import type { fleetCommands } from '../../../src-shared/ipc/fleet.ts';
import type { Handlers } from '../handler.ts';

export const fleetHandlers: Handlers<typeof fleetCommands> = {
  'fleet.status': (_args, { harness }) => harness.sharedFleet.status(),

  async 'fleet.join'({ address }, { harness, api }) {
    await harness.sharedFleet.join(address);
    api.changed('app');
  },

  async 'fleet.leave'(_args, { harness, api }) {
    await harness.sharedFleet.leave();
    api.changed('app');
  },
};
