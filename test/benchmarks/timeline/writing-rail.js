// A model that keeps its agent writing: a tool step, and so four events, every 20 ms.
import { setTimeout as delay } from 'node:timers/promises';

const STEP_MS = 20;

export default {
  name: 'benchmark',
  model: 'scripted',
  async invoke({ messages }, signal) {
    await delay(STEP_MS, undefined, { signal });
    return {
      toolCalls: [{ id: `call-${messages.length}`, name: 'state.load', arguments: {} }],
      usage: { input_tokens: 100, output_tokens: 10 },
      cost: { usd: 0.0005, basis: 'metered' },
    };
  },
};
