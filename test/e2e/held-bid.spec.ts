import { addPracticeAgent, withHarness } from './support/agents.ts';
import { expect, test } from './support/app.ts';

test('a want whose bid waits for the owner shows as on hold', async ({ launch, env }) => {
  await withHarness(env, async (harness) => {
    const model = { adapter: 'external', command: ['./no-such-program'] };
    await addPracticeAgent(harness, 'Wren', { config: { model } });
    const { person } = await harness.machine.practice.bench();
    await person.act({ type: 'post-want', want: { text: 'Find me a piano tuner' } });
  });
  const app = await launch();
  await app.tab('Deals');
  // Once in the list, and once over the want itself.
  await expect(app.page.getByText('Bid on hold')).toHaveCount(2);
  await app.review('deals-bid-on-hold');
});
