import { CORE_BENCH_TOOLS } from '../../src-shared/bench-tools.ts';
import { DEFAULT_TOOLS } from '../../src-shared/config.ts';
import { addPracticeAgent, withHarness } from './support/agents.ts';
import { expect, test } from './support/app.ts';

test('an owner reviews a bid, a plan and a hand-in, and writes to the deal', async ({
  launch,
  env,
}) => {
  const config = {
    runtime: { tools: [...DEFAULT_TOOLS, ...CORE_BENCH_TOOLS] },
    toll_bench: { connected: true, practice: true, line: 'items' },
  };
  const { id: agentId } = await withHarness(env, (harness) =>
    addPracticeAgent(harness, 'Wren', { config }),
  );
  const app = await launch();
  const { page } = app;
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  const card = (noun: string) =>
    page.getByRole('article', { name: new RegExp(`^Review the ${noun} for`) });
  await app.go('Wren');
  await app.tab('Settings');
  await button('Behaviour').click();
  for (const name of ['Bids', 'Plans', 'Hand-ins']) {
    await page.getByRole('switch', { name }).click();
    await expect(page.getByRole('switch', { name })).toBeChecked();
  }
  await app.review('settings-reviews');

  const want = { text: 'A PDF about boilers', budgetCents: 0, script: { delayMs: 0 } };
  await app.call('practice.act', { action: { type: 'post-want', want } });
  await app.tab('Inbox');
  await expect(card('proposal')).toContainText('Price');
  await button('Return').click();
  await expect(page.getByRole('alert')).toContainText('Say what should change');
  await page.getByLabel('What should change').fill('Say who you are.');
  await app.review('review-bid');
  const returned = await card('proposal').elementHandle();
  await button('Return').click();
  await returned.waitForElementState('hidden');
  await button('Send').click();
  await expect(card('plan').getByRole('listitem')).not.toHaveCount(0);
  await app.review('review-plan');

  await app.tab('Deals');
  await page.getByText(want.text).first().click();
  await page.getByLabel('A note on this deal').fill('Spell it colour.');
  await button('Add note').click();
  const notes = page.getByRole('region', { name: 'Your notes' });
  await expect(notes).toContainText('Not read yet');
  await notes.scrollIntoViewIfNeeded();
  await app.review('deal-note');

  await app.tab('Inbox');
  await button('Send').click();
  await expect(card('hand-in')).toContainText('Due');
  await app.review('review-hand-in');
  await app.tab('Overview');
  await expect(page.getByText('The hand-in waits for your review.').first()).toBeVisible();
  await expect(page.getByText(/Looks again.*day/)).toHaveCount(0);
  await app.review('overview-review');

  // The deal moves on behind a replay, which stays open.
  await app.tab('Timeline');
  await page
    .getByRole('option', { name: /The model filled in its answer/ })
    .last()
    .click();
  await button('Replay').click();
  const { data } = (await app.call('inbox.list', { agentId })).find(
    ({ kind }) => kind === 'review',
  );
  await app.call('inbox.review', { agentId, reviewId: data.id, verdict: 'send' });
  await expect(page.getByText(/^Handed in its work/).first()).toBeAttached();
  await page.getByRole('dialog').getByRole('button', { name: 'Close' }).click();

  await app.tab('Inbox');
  await expect(card('hand-in').getByRole('img', { name: /\.pdf/ })).toBeVisible();
  await app.review('review-file');

  await app.tab('Deals');
  await page.getByText(want.text).first().click();
  await expect(notes).toContainText('You · Read');
});
