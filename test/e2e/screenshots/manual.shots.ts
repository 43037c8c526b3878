// Retakes the pictures in docs/images/: `npm run screenshots`.
import { join } from 'node:path';
import { postExercise } from '../../../src-main/rehearsal/exercises.ts';
import { WORKING_TOOLS } from '../../support/work-samples.ts';
import { addPracticeAgent, withHarness } from '../support/agents.ts';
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
  await app.page.getByRole('button', { name: 'Set up an agent' }).click();
  await expect(app.page.getByRole('radio')).toHaveCount(6);
  await keep(app, 'wizard');
});

test('a price list, from its review to its receipt', async ({ launch, env }) => {
  const { id: agentId } = await withHarness(env, async (harness) => {
    const config = {
      runtime: { tools: WORKING_TOOLS },
      controls: { review: { hand_ins: true } },
      toll_bench: { connected: true, practice: true, line: 'items' },
    };
    const agent = await addPracticeAgent(harness, 'Wren', { config });
    await postExercise(harness.machine, 'price-list');
    return agent;
  });
  const app = await launch();
  const { page } = app;
  await app.tab('Settings');
  await page.getByRole('button', { name: 'Behaviour', exact: true }).click();
  await expect(page.getByRole('switch', { name: 'Hand-ins' })).toBeChecked();
  await keep(app, 'settings');

  await app.tab('Inbox');
  const send = page.getByRole('button', { name: 'Send', exact: true });
  await send.click();
  await page.getByRole('img', { name: /\.pdf/ }).waitFor();
  await keep(app, 'inbox');
  await send.click();
  await expect
    .poll(
      async () => (await app.call('deals.list', { agentId, groups: ['ended'], limit: 1 })).deals,
    )
    .toHaveLength(1);

  await app.tab('Timeline');
  await page.getByRole('option', { name: /Made the file .*\.pdf/ }).click();
  await page.getByRole('button', { name: /^price-list\.pdf/ }).click();
  await page.getByRole('img', { name: /\.pdf/ }).waitFor();
  await keep(app, 'hand-in');
});

test('an agent with two weeks of deals', async ({ launch, env }) => {
  await setScene(env);
  const app = await launch();
  const { page } = app;
  await app.go('Wren');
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
    .getByRole('option', { name: /Sent the step’s outcome/ })
    .last()
    .click();
  await page.getByRole('heading', { name: 'What the model saw', exact: true }).waitFor();
  await keep(app, 'timeline', 'dark');

  await app.go('Practice');
  await page.getByRole('button', { name: AWAITING_REVIEW }).click();
  await page.getByRole('button', { name: 'Approve', exact: true }).waitFor();
  await keep(app, 'practice');
});
