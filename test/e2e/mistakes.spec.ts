// A new owner who leaves in mid-step, closes the window and ends up with two agents.
import { startStandInModel } from '../support/stand-in-model.ts';
import { controlsOf, expect, LIVE_ANSWERS, test } from './support/setup.ts';

test('a setup can be stopped, left and finished, and typed words are kept', async ({
  launch,
  bench,
}) => {
  const model = await startStandInModel(['hang']);
  const env = { TOLL_HARNESS_BASE_URL: bench.url };
  let app = await launch({ env });
  let { button, field, heading, text, section, agree } = controlsOf(app);
  const setUp = () => app.page.getByRole('button', { name: 'Set up an agent' }).click();
  const answers = { ...LIVE_ANSWERS, rail: 'openai', model: 'm', modelUrl: model.url } as const;

  await test.step('a key that a restart lost is asked for again', async () => {
    await app.call('wizard.save', { draft: { page: 'rail', answers } });
    await setUp();
    await field('API key').fill('dummy-key');
    await button('Continue').click();
    await heading('Name its intelligence').waitFor();
    await expect.poll(async () => (await app.call('wizard.place', {})).draft?.page).toBe('brand');
    await app.page.reload();
    await expect(field('API key')).toHaveAccessibleDescription(/Paste the key again/);
    await app.review('wizard-key-lost');
    await field('API key').fill('dummy-key');
    for (const title of [
      'Name its intelligence',
      'Who is it?',
      'Where does it work?',
      'Who answers for it?',
    ]) {
      await button('Continue').click();
      await heading(title).waitFor();
    }
  });

  await test.step('a bench that is down at Register holds nobody', async () => {
    await button('Check with the bench').click();
    await app.page.getByRole('checkbox').check();
    const mend = bench.faults.add({ kind: 'server-error', path: /register$/ });
    await app.page.locator('form').getByRole('button', { name: 'Register' }).click();
    await heading('The setup was interrupted').waitFor();
    await app.review('wizard-interrupted');
    await app.go('New agent');
    await setUp();
    await heading('Which model does the thinking?').waitFor();
    mend();
    await app.go('Wren');
    await app.tab('Settings');
    await section('Doctor');
    await button('Finish the setup').waitFor();
    await app.review('settings-doctor-remedy');
    await app.tab('Inbox');
    await button('Finish the setup').click();
  });

  await test.step('a test run that hangs can be stopped, and the model changed', async () => {
    await expect.poll(() => model.requests.length).toBeGreaterThan(0);
    await app.review('wizard-stop');
    await button('Stop').click();
    await button('Change the model or key').click();
    await controlsOf(app).choice('Any command').click();
    await field('Command').fill(LIVE_ANSWERS.command);
    await button('Continue').click();
    await button('Start Wren').click();
  });

  await test.step('instructions outlive the screen and the app', async () => {
    await app.tab('Settings');
    await section('Behaviour');
    await field('Standing instructions').fill('Never promise a date.');
    await section('Tools');
    await app.page.getByRole('img', { name: 'Not saved yet' }).waitFor();
    await app.call('practice.demo', {});
    await app.quit();
    app = await launch({ env });
    ({ button, field, heading, text, section, agree } = controlsOf(app));
  });

  await test.step('two agents open at a glance', async () => {
    await heading('All agents').waitFor();
    await expect(text('Next deadline')).toHaveCount(2);
    await app.review('all-agents');
    await button('Open Wren').first().click();
    await app.tab('Settings');
    await section('Behaviour');
    await expect(field('Standing instructions')).toHaveValue('Never promise a date.');
    await app.review('settings-unsaved');
    await button('Discard changes').click();
    await expect(field('Standing instructions')).toHaveValue('');
    await section('Backup');
    await button('Remove agent').click();
    await agree('Remove');
    await app.page.getByRole('button', { name: 'Import an agent folder' }).click();
    await expect(text(/^Removed \w/)).toBeVisible();
    await app.review('import-removed');
  });
  await model.close();
});
