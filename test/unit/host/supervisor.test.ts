import { expect, onTestFinished, test } from 'vitest';
import { RunnerLease } from '../../../src-main/host/runner-lease.ts';
import { Supervisor } from '../../../src-main/host/supervisor.ts';
import { openAgentStore } from '../../../src-main/store/agent-store.ts';
import { systemClock } from '../../../src-main/system/clock.ts';
import { scratchFolder } from '../../support/scratch.ts';

test('a fault is no longer shown once another runner has taken over', async () => {
  const folder = scratchFolder();
  const store = await openAgentStore(folder, { clock: systemClock });
  const nobodyElse = { refusePython: async () => {}, claimIdentity: async () => undefined };
  const runner = () =>
    new Supervisor(new RunnerLease(store, folder, nobodyElse), store.inbox, async () => true);
  const [app, service] = [runner(), runner()];
  onTestFinished(async () => {
    await app.stop();
    store.close();
  });
  app.start(() => Promise.reject(new Error('It broke.')));
  await expect.poll(() => app.fault()?.message).toBe('It broke.');

  const looks = async () => expect([app.fault(), store.inbox.list()]).toEqual([undefined, []]);
  await service.run(async () => [looks], new AbortController().signal);
  expect(app.fault()).toBeUndefined();
});
