import { readFileSync } from 'node:fs';
import { smallPdf } from '../support/small-pdf.ts';
import { SALES_CSV, WORKING_TOOLS, workingBrain } from '../support/work-samples.ts';
import { addPracticeAgent, withHarness } from './support/agents.ts';
import { expect, test } from './support/app.ts';

const WANT = 'Find me a piano tuner';

const GIVEN = {
  'menu.pdf': smallPdf('Breads', 'Cakes'),
  'takings.csv': SALES_CSV,
  'broken.pdf': '%PDF-1.4 and then nothing',
};

test('the owner sees a deal’s files, its commands and what the model was shown', async ({
  launch,
  env,
}) => {
  const rail = workingBrain();
  await withHarness(
    env,
    async (harness) => {
      const config = { runtime: { tools: WORKING_TOOLS } };
      const agent = await addPracticeAgent(harness, 'Wren', { config });
      const { person } = await harness.machine.practice.bench();
      const { id: wantId } = await person.act({ type: 'post-want', want: { text: WANT } });
      const want = () => person.want(wantId);
      agent.start({ intervalSeconds: 0.02 });
      await expect.poll(async () => (await want()).proposals).toHaveLength(1);
      await person.act({ type: 'select', wantId, proposalId: (await want()).proposals[0].id });
      const has = (kind: 'deal.plan_filed' | 'deal.handed_in') =>
        agent.store.journal.read({ kinds: [kind] }).length;
      await expect.poll(() => has('deal.plan_filed')).toBe(1);
      await agent.stop();
      await person.act({ type: 'accept-plan', wantId });
      for (const [filename, content] of Object.entries(GIVEN)) {
        const contentBase64 = Buffer.from(content).toString('base64');
        await person.act({ type: 'attach', wantId, file: { filename, contentBase64 } });
      }
      agent.start({ intervalSeconds: 0.02 });
      await expect.poll(() => has('deal.handed_in'), { timeout: 60_000 }).toBe(1);
    },
    { railFor: () => rail },
  );
  const app = await launch();
  const { page } = app;
  const button = (name: string | RegExp) => page.getByRole('button', { name });

  await test.step('the deal page', async () => {
    await app.tab('Deals');
    const files = page.getByRole('region', { name: 'Files' });
    await button(/^menu\.pdf/).click();
    await expect(files.getByRole('img', { name: 'menu.pdf' })).toBeVisible();
    await button('Next page').click();
    await expect(files).toContainText('Page 2 of 2');
    await expect(button('Next page')).toBeDisabled();
    await app.review('work-pdf');
    await files.getByRole('button', { name: /^menu\.pdf From/ }).click();

    await button(/^takings\.csv/).click();
    await expect(files.getByRole('columnheader', { name: 'Takings' })).toBeVisible();
    await button(/^broken\.pdf/).click();
    await expect(files).toContainText('The first 200 of 301 rows');
    await expect(files).toContainText('No preview. The PDF could not be read');
    await files.getByText('No preview').scrollIntoViewIfNeeded();
    await app.review('work-table');

    const commands = page.getByRole('region', { name: 'Commands' });
    await button(/^awk.*Succeeded/).click();
    await button(/^cat prices.*Failed with code 1/).click();
    await expect(commands).toContainText(/Output2850.*Wrote total\.txt.*Errors.*prices\.csv/);
    await commands.getByText('Errors').scrollIntoViewIfNeeded();
    await app.review('work-commands');
  });

  await test.step('the timeline', async () => {
    await button('Its timeline').click();
    const detail = page.getByRole('region', { name: 'Event detail' });
    const choose = (name: RegExp) => page.getByRole('option', { name }).click();
    await choose(/Ran awk/);
    await expect(detail).toContainText('Output2850');
    await app.review('work-timeline-command');

    await choose(/Made the file budget\.xlsx/);
    await expect(detail.getByRole('row', { name: 'Total 1500' })).toBeVisible();
    await detail.getByRole('table').scrollIntoViewIfNeeded();
    await app.review('work-timeline-workbook');
    await detail.getByRole('button', { name: 'Notes', exact: true }).click();
    await expect(detail.getByRole('cell', { name: '<b>Mill & Co</b>' })).toBeVisible();

    await choose(/Wrote the file flyer\.html/);
    await detail.getByRole('img', { name: 'flyer.html' }).scrollIntoViewIfNeeded();
    await app.review('work-timeline-page');
    await button('Show the source').click();
    await expect(detail.locator('pre').first()).toContainText('<h1>Oak Street Bakery</h1>');
    expect(await page.evaluate(() => 'ranInTheWindow' in window)).toBe(false);

    await choose(/Sent the step’s outcome/);
    await detail.getByRole('button', { name: /Tool results.*1 picture/ }).click();
    await detail.getByRole('img', { name: /^view\./ }).scrollIntoViewIfNeeded();
    await app.review('work-timeline-seen');
  });

  await test.step('the Practice screen', async () => {
    await app.go('Practice');
    await button(new RegExp(WANT)).first().click();
    await button(/^menu\.pdf/).click();
    await button('Next page').click();
    await expect(page.getByText('Page 2 of 2')).toBeVisible();
  });
});

test('an older agent is offered the new tools, and Settings then shows them on', async ({
  launch,
  env,
}) => {
  const config = { runtime: { max_iterations: 20 } };
  const { configPath } = await withHarness(env, (harness) =>
    addPracticeAgent(harness, 'Wren', { config, older: true }),
  );
  const app = await launch();
  const { page } = app;
  await app.tab('Inbox');
  const offer = page
    .getByRole('region', { name: 'Good to know' })
    .getByRole('article', { name: 'This agent can do more with files' });
  await expect(offer).toContainText(/New tools.*Room to work.*\$5/s);
  await app.review('inbox-new-tools');
  await offer.getByRole('button', { name: 'Accept' }).click();
  await expect(offer).toBeHidden();
  expect(readFileSync(configPath, 'utf8')).not.toContain('max_iterations');

  await app.tab('Settings');
  await page
    .getByRole('navigation', { name: 'Settings' })
    .getByRole('button', { name: 'Tools' })
    .click();
  for (const family of ['Files', 'Sandbox', 'Pictures'])
    await page.getByRole('button', { name: `${family} On` }).click();
  await expect(page.getByRole('switch', { name: 'Compute in a sandbox' })).toBeChecked();
  await page.getByRole('combobox', { name: 'Policy: Generate a picture' }).scrollIntoViewIfNeeded();
  await app.review('settings-new-tools');
});
