// Retakes the pictures in docs/images/: `npm run screenshots`.
import { join } from 'node:path';
import { type App, expect, repoRoot, test } from '../support/app.ts';
import { AWAITING_REVIEW, FEATURED, setScene } from './scene.ts';

async function keep(app: App, name: string, colorScheme: 'light' | 'dark' = 'light') {
  await app.review(`manual-${name}`);
  await app.look(colorScheme, 'full');
  await app.page.mouse.move(0, 0);
  await app.page.evaluate(() => (document.activeElement as HTMLElement).blur());
  await app.page.screenshot({
    path: join(repoRoot, 'docs/images', `${name}.png`),
    animations: 'disabled',
  });
}

test('the first launch', async ({ launch }) => {
  const app = await launch();
  await app.page.getByRole('button', { name: 'Watch a practice deal' }).waitFor();
  await keep(app, 'welcome');
});

test('an agent with two weeks of deals', async ({ launch, env }) => {
  await setScene(env);
  const app = await launch();
  const { page } = app;
  await expect(page.getByRole('region', { name: 'Outcomes' })).toContainText('1 not delivered');
  await keep(app, 'overview');

  await app.tab('Deals');
  await page.getByRole('button', { name: FEATURED }).click();
  await page.getByRole('region', { name: 'Receipt' }).waitFor();
  await keep(app, 'deal');

  await page.getByRole('region', { name: 'Conversation' }).scrollIntoViewIfNeeded();
  await app.shoot('manual-deal-conversation');

  await page.getByRole('button', { name: 'Its timeline' }).click();
  await page
    .getByRole('option', { name: /Handed in/ })
    .last()
    .click();
  await page.getByRole('heading', { name: /Handed in/ }).waitFor();
  await keep(app, 'timeline');
  await page
    .getByRole('option', { name: /Wrote up/ })
    .last()
    .click();
  await page.getByRole('heading', { name: 'What the model saw', exact: true }).waitFor();
  await keep(app, 'timeline-dark', 'dark');

  await app.go('Practice');
  await page.getByRole('button', { name: AWAITING_REVIEW }).click();
  await page.getByRole('button', { name: 'Approve', exact: true }).waitFor();
  await keep(app, 'practice');
});
