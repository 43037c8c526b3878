import { loadAgentConfig } from '../../src-main/config/load.ts';
import { NO_USAGE } from '../../src-shared/model.ts';
import { addAgent, withHarness } from './support/agents.ts';
import { BRAIN, controlsOf, expect, filesHolding, registerOn, test } from './support/setup.ts';

test('the owner sees the estimated part, sets a reserve and lists fallbacks', async ({
  launch,
  env,
  bench,
}) => {
  const token = await registerOn(bench, 'Wren');
  const config = {
    model: {
      adapter: 'external',
      command: BRAIN,
      fallbacks: [{ adapter: 'codex', model_id: 'gpt-6.1-sol' }],
    },
    toll_bench: { connected: true, base_url: bench.url },
    controls: { spend: { day_usd: 10 } },
  };
  const { configPath, dataDirectory } = await withHarness(env, async (harness) => {
    const agent = await addAgent(harness, 'Wren', { brand: 'Fable', config });
    await agent.secrets.set(agent.config().toll_bench.token_secret, token);
    const call = { rail: 'anthropic', model: 'claude-fable-5', usage: NO_USAGE, duration_ms: 1 };
    for (const [usd, guessed] of [
      [2.7, undefined],
      [0.6, true],
    ] as const) {
      const payload = { ...call, cost: { usd, basis: 'metered' as const }, guessed };
      agent.store.journal.append({ kind: 'model.unanswered', source: 'harness', payload });
    }
    return agent;
  });
  const saved = () => loadAgentConfig(configPath);
  const app = await launch();
  const { button, text, section, pick, agree } = controlsOf(app);

  await expect(text('$0.60 of it estimated')).toBeVisible();
  await expect(text('of a $10.00 cap')).toBeVisible();
  await app.review('spend-overview');

  await app.tab('Settings');
  await button('Add fallback').click();
  const dialog = app.page.getByRole('dialog');
  await dialog.getByRole('radio', { name: /^Anthropic key/ }).click();
  await dialog.getByLabel('API key', { exact: true }).fill('planted-fallback-key');
  await dialog.getByLabel('Model', { exact: true }).fill('claude-fable-5');
  await app.review('spend-add-fallback');
  await dialog.getByRole('button', { name: 'Save' }).click();
  await expect(text('Deals and goals')).toBeVisible();
  await expect(text('Goals only: not its brand')).toBeVisible();
  await text('Deals and goals').scrollIntoViewIfNeeded();
  await app.review('spend-fallbacks');

  const menu = app.page.getByRole('button', { name: /claude-fable-5/ });
  const listed = () => saved().model.fallbacks?.map(({ adapter }) => adapter);
  await menu.click();
  await app.page.getByRole('menuitem', { name: 'Move up' }).click();
  await expect.poll(listed).toEqual(['anthropic', 'codex']);
  await expect(text(/^(claude-fable-5|gpt-6.1-sol)$/).first()).toHaveText('claude-fable-5');
  await menu.click();
  await app.page.getByRole('menuitem', { name: 'Remove' }).click();
  await agree('Remove');
  await expect.poll(listed).toEqual(['codex']);
  await expect.poll(() => filesHolding(dataDirectory, 'planted-fallback-key')).toEqual([]);

  await section('Spending');
  await pick('Reserve for signed deals', '50%');
  await expect.poll(() => saved().controls.spend.reserve_percent).toBe(50);
  await app.review('spend-reserve');
});
