// A machine of a fleet, as a process that can be killed. Its agents bid with a slow model that costs a dime a call.
import { setTimeout as delay } from 'node:timers/promises';
import { Harness } from '../../src-main/host/harness.ts';
import { createDemoBrain } from '../../src-main/rails/demo/index.ts';
import { scriptedRail } from '../../src-main/rails/scripted.ts';

const brain = createDemoBrain();
const rail = scriptedRail(async (request, { signal }) => {
  console.log('call');
  await delay(100);
  return { ...(await brain.invoke(request, signal)), cost: { usd: 0.1, basis: 'metered' } };
});
await new Harness({ home: process.argv[2], railFor: () => rail }).startAll({
  intervalSeconds: 0.02,
});
console.log('started');
