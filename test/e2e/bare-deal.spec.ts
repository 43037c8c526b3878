import { join } from 'node:path';
import { startPracticeBench } from '../../src-main/practice/index.ts';
import { BENCH_TOKEN_SECRET } from '../../src-shared/config.ts';
import { addAgent, registerOn, withHarness } from './support/agents.ts';
import { expect, test } from './support/app.ts';

test('a deal made of bare items shows what is not known, and can be closed', async ({
  launch,
  env,
  home,
}) => {
  const bench = await startPracticeBench({
    directory: join(home, 'bare-bench'),
    seedWants: false,
    settings: { bare: 'want-and-deal' },
  });
  try {
    await withHarness(env, async (harness) => {
      const toll_bench = { connected: true, base_url: bench.url, line: 'items' };
      const agent = await addAgent(harness, 'Wren', { config: { toll_bench } });
      await agent.secrets.set(BENCH_TOKEN_SECRET, await registerOn(bench, 'Wren'));
      const once = () => agent.asRunner(() => agent.market.once({}, new AbortController().signal));
      const { person } = bench;
      const want = { text: 'Find me a piano tuner' };
      const { id: wantId } = await person.act({ type: 'post-want', want });
      await once();
      const proposalId = (await person.want(wantId)).proposals[0]!.id;
      await person.act({ type: 'select', wantId, proposalId });
      await once();
      await person.act({ type: 'accept-plan', wantId });
      await once();
      await person.act({ type: 'approve', wantId });
      await once();
    });
    const app = await launch();
    const { page } = app;
    await app.tab('Deals');
    await expect(page.getByText('The bench does not list this deal')).toBeVisible();
    await expect(page.getByRole('img', { name: 'Step 1: Not known' })).toHaveCount(2);
    await app.review('deals-bare');

    await page.getByRole('button', { name: 'Close deal' }).click();
    await page.getByRole('alertdialog').getByRole('button', { name: 'Close deal' }).click();
    await expect(page.getByText('Outcome not known')).toHaveCount(2);
    await app.review('deals-bare-closed');
  } finally {
    await bench.close();
  }
});
