import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { Wizard } from '../../src-main/setup/wizard.ts';
import { pythonFolder0x, pythonUnit, writePrivate } from '../support/python-folder.ts';
import { registerOn, withHarness } from './support/agents.ts';
import { controlsOf, expect, LIVE_ANSWERS, standInProgram, test } from './support/setup.ts';

test('an agent whose token was lost in registering is put to work from its Inbox', async ({
  launch,
  env,
  bench,
}) => {
  let token = '';
  bench.faults.add({
    kind: 'rewrite',
    path: /agents\/register$/,
    rewrite({ rest_token, ...reply }) {
      token = String(rest_token);
      return reply;
    },
  });
  bench.stage.configure({ separateTerms: true });
  env.TOLL_HARNESS_BASE_URL = bench.url;
  await withHarness(env, async (harness) => {
    const answers = { ...LIVE_ANSWERS, line: 'attention' };
    new Wizard(harness).save({ page: 'confirm', answers });
  });
  const app = await launch();
  const { button, field, heading, text, agree } = controlsOf(app);

  await test.step('the wizard asks for the token, and may be left', async () => {
    await app.page.getByRole('button', { name: 'Set up an agent' }).click();
    await app.page.getByRole('checkbox').check();
    await app.page.locator('form').getByRole('button', { name: 'Register' }).click();
    await expect(heading('It needs its token')).toBeVisible();
    await button('Finish later').click();
    await app.go('Wren');
    await app.tab('Inbox');
    await button('Replace the token').click();
    await field('New token').fill(token);
    await button('Replace').click();
    await expect(text('The bench accepts the new token')).toBeVisible();
    await app.tab('Inbox');
    await expect(button('Replace the token')).toHaveCount(0);
    expect((await bench.person.board()).agents).toHaveLength(1);
  });

  await test.step('the line is switched and the terms accepted', async () => {
    bench.stage.configure({ attentionLine: false });
    await button('Start').click();
    await button('Switch to the item line').click();
    await expect(button('Switch to the item line')).toHaveCount(0);
    await button('Read the terms').click();
    await agree('Accept the terms');
    await expect(app.page.getByRole('alertdialog')).toHaveCount(0);
    await expect(button('Read the terms')).toHaveCount(0);
  });

  await test.step('payouts are checked', async () => {
    await button('Check again').click();
    await expect(text('Payouts are not ready yet. Still needed:')).toBeVisible();
  });
});

test('an agent that a Python service still runs is taken over from its Inbox', async ({
  launch,
  home,
  env,
  bench,
}) => {
  const token = await registerOn(bench, 'Wren');
  const { configPath } = pythonFolder0x(join(home, 'python'), { url: bench.url, token });
  writePrivate(
    configPath,
    readFileSync(configPath, 'utf8').replace(/^model: .*/m, 'model: {adapter: demo}'),
  );
  const unit = join(home, '.config/systemd/user/toll-harness-wren.service');
  writePrivate(unit, pythonUnit(configPath));
  await withHarness(env, (harness) => harness.add(configPath));
  const programs = standInProgram(home, 'systemctl', 'exit 0');
  const app = await launch({ env: { PATH: programs + delimiter + env.PATH } });
  const { button, heading, agree } = controlsOf(app);

  await app.tab('Inbox');
  await button('Stop the Python service').click();
  await agree('Stop it');
  await expect(heading('The Python harness still runs this agent')).toHaveCount(0);
  await expect.poll(() => app.call('agents.list', {})).toMatchObject([{ runner: 'here' }]);
  expect(existsSync(`${unit}.python-backup`)).toBe(true);
});
