import { switchLearning } from '../../src-main/learning/learning.ts';
import { forgetfulModel } from '../support/learning.ts';
import { addAgent, withHarness } from './support/agents.ts';
import { BRAIN, expect, test } from './support/setup.ts';

const USELESS = 'Always keep a cheerful tone, whatever the goal.';
const HELPFUL = 'Split a big goal into small parts, and finish each before you start the next.';
const UNREAD =
  'When a source cannot be opened, say so in the summary and name what you used in its place.';

test('the owner turns learning on, weighs the evidence for a rule, and switches it off', async ({
  env,
  launch,
}) => {
  const mind: Parameters<typeof forgetfulModel>[0] = { proposes: {} };
  let skew = 0;
  const clock = {
    now: () => Date.now() - 20 * 86_400_000 + skew,
    sleep: () => new Promise<void>(() => {}),
  };
  await withHarness(
    env,
    async (harness) => {
      await addAgent(harness, 'Moth');
      const agent = await addAgent(harness, 'Wren', {
        config: { model: { adapter: 'external', command: BRAIN } },
      });
      switchLearning(agent, true);
      for (const [rule, scope, goals] of [
        [UNREAD, 'research', 1],
        [USELESS, 'global', 5],
        [HELPFUL, 'global', 7],
      ] as const) {
        mind.proposes = { rule, scope, rationale: 'The last goal failed for want of this.' };
        for (let done = 0; done < goals; done++) {
          await agent.goals.run('Make a hard choice between three piano tuners');
          await agent.learn();
          if (done === 0) mind.proposes = {};
          skew += done === goals - 1 ? 8 * 86_400_000 : 3_600_000;
        }
      }
    },
    { railFor: () => forgetfulModel(mind), clock },
  );
  const app = await launch();
  const { page } = app;

  await app.go('Moth');
  await app.tab('Rules');
  await expect(page.getByRole('heading', { name: 'Learning is off' })).toBeVisible();
  const demoNote = page.locator('.note', { hasText: 'The demo brain is a script' });
  await expect(demoNote).toBeVisible();
  await app.review('rules-off');
  await page.getByRole('button', { name: 'Turn learning on' }).click();
  await expect(page.getByRole('heading', { name: 'No rules yet' })).toBeVisible();
  await app.review('rules-empty');
  await demoNote.getByRole('button', { name: 'Choose a model' }).click();
  await expect(page.getByRole('heading', { name: 'Model', exact: true })).toBeVisible();

  await app.go('Wren');
  await app.tab('Rules');
  const row = (rule: string) => page.locator('.row', { hasText: rule });
  await expect(row(UNREAD)).toContainText('Provisional');
  await expect(row(HELPFUL)).toContainText('Active');
  await expect(demoNote).toHaveCount(0);
  await page.getByRole('button', { name: 'Retired (1)' }).click();
  await expect(row(USELESS)).toContainText('It did not help');
  await row(HELPFUL).getByRole('button', { name: 'Evidence' }).click();
  await expect(row(HELPFUL)).toContainText('It was too much at once.');
  await app.review('rules-full');

  await row(HELPFUL).getByRole('switch').click();
  await expect(row(HELPFUL)).toContainText('Switched off');
  await row(HELPFUL).getByRole('button', { name: 'See the rule being written' }).click();
  await expect(page.getByText('Learn from').first()).toBeVisible();
});
