// The memory of an agent's whole process tree: at rest, after using every helper, and at rest again.
import { setTimeout as delay } from 'node:timers/promises';
import { usageOf } from '../support/process-tree.js';
import { openToolCaller } from '../support/tool-caller.js';
import { PYTHON, TOTALS, writeFiles } from './inputs.js';

const { site, restSeconds } = JSON.parse(process.argv[2]);
const caller = await openToolCaller('memory', site);

async function atRest() {
  await delay(restSeconds * 1000);
  return usageOf(process.pid);
}

await caller.run(writeFiles);
const idle = await atRest();
const busy = await caller.run(async (call) => {
  await writeFiles(call);
  for (let round = 0; round < 5; round++) {
    await call('web.fetch', { url: `${site}/page` });
    await call('shell.run', { command: `${TOTALS}; ${PYTHON}` });
    await call('files.convert', { from: 'flyer.html', to: 'flyer.pdf' });
    await call('files.read', { path: 'flyer.pdf', view: true, page: 1 });
  }
  return usageOf(process.pid);
});
const after = await atRest();
await caller.close();
process.send({ idle, busy, after }, () => process.exit(0));
