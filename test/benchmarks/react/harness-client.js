// The built harness running one agent. It tells its parent when each step's rail is first called.
import { once } from 'node:events';
import { Harness } from '../../../dist/index.js';
import { createDemoBrain } from '../../../src-main/rails/demo/index.ts';
import { now } from '../support/sampling.js';
import { LONG_WANT } from './terms.js';

const { configPath } = JSON.parse(process.argv[2]);
const brain = createDemoBrain();

const rail = {
  ...brain,
  async invoke(request, signal) {
    if (request.messages.length === 1) process.send(now());
    if (JSON.stringify(request.messages).includes(LONG_WANT)) await once(signal, 'abort');
    return brain.invoke(request, signal);
  },
};

const agent = await new Harness({ railFor: () => rail }).open(configPath);
agent.start();
