import { expect, test } from './support/app.ts';

test('one click runs a practice deal to its receipt, and a restart finds the same history', async ({
  launch,
}) => {
  let app = await launch();
  await expect(app.page.getByRole('heading', { name: 'Put an AI agent to work' })).toBeVisible();
  await app.review('welcome');

  await app.page.getByRole('button', { name: 'Watch a practice deal' }).click();
  const receipt = () => app.page.getByRole('region', { name: 'Receipt' });
  await expect(receipt()).toContainText('Delivered', { timeout: 90_000 });
  await expect(receipt()).toContainText('Practice');
  await app.review('timeline');

  await app.page.getByRole('listbox', { name: 'Events' }).press('Home');
  await app.page.getByRole('option', { name: /Proposed/ }).click();
  await expect(
    app.page.getByRole('heading', { name: 'What the model saw just before' }),
  ).toBeVisible();
  await app.page.getByRole('button', { name: 'Open the deal' }).click();
  await expect(app.page.getByRole('img', { name: 'Step 1: Done' })).toBeVisible();
  await expect(receipt()).toContainText('Delivered');
  await app.review('deal');

  await app.tab('Overview');
  await expect(app.page.getByText('1 delivered')).toBeVisible();
  await app.review('overview');

  const bidding = app.page.getByRole('switch', { name: 'Bid on new wants' });
  await bidding.click();
  await expect(bidding).not.toBeChecked();

  const [{ id: agentId }] = await app.call('agents.list', {});
  const milestones = async () => {
    const { deals } = await app.call('deals.list', { agentId, groups: ['ended'], limit: 1 });
    return app.call('deals.get', { agentId, want: deals[0].want, round: deals[0].round });
  };
  const before = await milestones();
  await app.quit();

  app = await launch();
  await app.tab('Overview');
  await expect(app.page.getByRole('switch', { name: 'Bid on new wants' })).not.toBeChecked();
  await app.tab('Deals');
  await app.page
    .getByRole('region', { name: 'Deals' })
    .getByRole('button', { name: /Delivered/ })
    .click();
  await expect(receipt()).toContainText('Delivered');
  expect(await milestones()).toEqual(before);
});
