import { Harness } from '../../../dist/index.js';
import { deliverDeals, listAgent, register } from './practice.js';
import { until } from './sampling.js';

/** Lists an agent on this bench, and has it deliver some deals. */
export async function seasonedAgent(env, bench, deals) {
  const { token } = await register(bench, 'Wren');
  const listed = await listAgent(env, 'wren', token, { base_url: bench.url });
  const harness = new Harness({ env });
  try {
    const agent = await harness.agent(listed.id);
    agent.start({ intervalSeconds: 0.02 });
    await deliverDeals(bench, deals, 1);
    const receipts = () => agent.store.journal.read({ kinds: ['deal.receipt'] });
    await until('the receipts', () => receipts().length === deals);
    return listed;
  } finally {
    await harness.close();
  }
}
