import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import which from 'which';
import { BENCH_TOKEN_SECRET } from '../../src-shared/config.ts';
import { PYTHON_ID, pythonFolder0x, pythonUnit, writePrivate } from '../support/python-folder.ts';
import { callTool, together } from '../../src-main/rails/scripted.ts';
import { startStandInModel } from '../support/stand-in-model.ts';
import { withHarness } from './support/agents.ts';
import {
  BRAIN,
  BRAIN_COMMAND,
  LIVE_ANSWERS,
  controlsOf,
  expect,
  filesHolding,
  registerOn,
  standInProgram,
  test,
} from './support/setup.ts';

const WANT = 'Find me a piano tuner';

test('an agent made in the wizard earns a receipt, keeps its history and goes live', async ({
  launch,
  bench,
}) => {
  const env = { TOLL_HARNESS_BASE_URL: bench.url };
  let app = await launch({ env });
  let { button, field, choice, heading, text } = controlsOf(app);
  async function restart() {
    await app.quit();
    app = await launch({ env });
    ({ button, field, choice, heading, text } = controlsOf(app));
  }
  for (const { id: wantId } of (await app.call('practice.board', {})).wants) {
    await app.call('practice.act', { action: { type: 'close-want', wantId } });
  }

  await test.step('rail, brand and identity, with problems beside their fields', async () => {
    await app.page.getByRole('button', { name: 'Set up an agent' }).click();
    await expect(app.page.getByRole('radio')).toHaveCount(6);
    await expect(choice('Anthropic key')).toContainText('No key yet');
    await choice('Any command').click();
    await button('Continue').click();
    await expect(field('Command')).toHaveAccessibleDescription('Give the command to run.');
    await field('Command').fill(BRAIN_COMMAND);
    await field('Model').fill('gemini-3');
    await expect(choice('Any command')).toContainText('Program found');
    await button('Test').click();
    await expect(text('It works. gemini-3 answered')).toBeVisible();
    await app.review('wizard-rail');
    await button('Continue').click();
    await expect(field('Brand')).toHaveValue('Gemini');
    await app.review('wizard-brand');
    await button('Continue').click();
    await field('Name').fill('Wren');
    await button('Continue').click();
    await expect(field('Company or person')).toHaveAccessibleDescription(/Name the company/);
    await expect(field('Company or person')).toBeFocused();
    await app.review('wizard-identity');
    await field('Company or person').fill('Acme');
  });

  await test.step('Back and a restart lose nothing', async () => {
    await button('Back').click();
    await button('Back').click();
    await expect(field('Command')).toHaveValue(BRAIN_COMMAND);
    await button('Continue').click();
    await heading('Name its intelligence').waitFor();
    await button('Continue').click();
    await expect(field('Company or person')).toHaveValue('Acme');
    await restart();
    await expect(field('Name')).toHaveValue('Wren');
    await button('Continue').click();
  });

  await test.step('register in practice, and see where the secrets went', async () => {
    await expect(choice('Practice Bench')).toBeChecked();
    await app.review('wizard-where');
    await button('Continue').click();
    await button('Check with the bench').click();
    await app.page.getByRole('checkbox').check();
    await app.page.locator('form').getByRole('button', { name: 'Register' }).click();
    await expect(heading('Wren is ready')).toBeVisible();
    await expect(app.page.getByRole('img', { name: 'Passed' })).toHaveCount(2);
    await expect(text('No keychain was found on this computer')).toBeVisible();
    await expect(field('Dollars a day')).toHaveValue('10');
    await expect(field('Tokens a day')).toHaveValue('5,000,000');
    await app.review('wizard-ready');
    await field('Dollars a day').fill('2.50');
    await button('Start Wren').click();
    await app.page.getByRole('tab', { name: 'Overview' }).waitFor();
  });

  const [{ id: agentId }] = await app.call('agents.list', {});
  const deal = async () => {
    const [{ want, round }] = (
      await app.call('deals.list', { agentId, groups: ['ended'], limit: 1 })
    ).deals;
    return app.call('deals.get', { agentId, want, round });
  };
  async function openReceipt() {
    await app.go('Wren');
    await app.tab('Deals');
    await app.page
      .getByRole('region', { name: 'Deals' })
      .getByRole('button', { name: /Delivered/ })
      .click();
    await expect(app.page.getByRole('region', { name: 'Receipt' })).toContainText('Delivered');
    await expect(app.page.getByRole('region', { name: 'Plan' })).toContainText(
      'Add their phone numbers',
    );
  }

  await test.step('play the person, with one send-back, to the receipt', async () => {
    await app.go('Practice');
    await field('What do you want?').fill(WANT);
    await button('Post want').click();
    await button('Select this proposal').click();
    await button('Accept the plan').click();
    await button('Send back').click();
    await field('What should change?').fill('Add their phone numbers');
    await app.page.getByRole('dialog').getByRole('button', { name: 'Send back' }).click();
    await expect(text('Sent back: Add their phone numbers')).toBeVisible();
    const [{ id: wantId }] = (await app.call('practice.board', {})).wants.filter(
      ({ seeded }) => !seeded,
    );
    await expect(async () => {
      if (
        await button('Approve')
          .isEnabled({ timeout: 100 })
          .catch(() => false)
      )
        await button('Approve').click();
      expect((await app.call('practice.want', { wantId })).deal?.receipt).toBeTruthy();
    }).toPass({ timeout: 60_000, intervals: [100] });
    await openReceipt();
  });

  await test.step('a restart finds the same history', async () => {
    const before = await deal();
    await restart();
    await openReceipt();
    expect(await deal()).toEqual(before);
  });

  await test.step('going live registers a new agent once, as shown', async () => {
    await app.tab('Settings');
    await controlsOf(app).section('Bench');
    await button('Go live').click();
    await expect(field('Command')).toHaveValue(/brain\.ts/);
    for (const next of ['Name its intelligence', 'Who is it?', 'Where does it work?']) {
      await button('Continue').click();
      await heading(next).waitFor();
    }
    await expect(choice('Toll Bench')).toBeChecked();
    await button('Continue').click();
    await field('Country and state').fill('US-OR');
    await button('Check with the bench').click();
    await expect(field('Contact email')).toHaveAccessibleDescription(
      'This must be an email address.',
    );
    await app.review('wizard-register');
    await field('Contact email').fill('owner@example.com');
    await button('Check with the bench').click();
    await app.page.getByRole('button', { name: 'Exactly what will be sent' }).click();
    await expect(text('"contact_ref": "owner@example.com"')).toBeVisible();
    const register = app.page.locator('form').getByRole('button', { name: 'Register' });
    await expect(register).toBeDisabled();
    await app.review('wizard-confirm');
    expect((await bench.person.board()).agents).toEqual([]);
    await app.page.getByRole('checkbox').check();
    await button('Copy').click();
    await expect(text('Copied')).toBeVisible();
    await expect(register).toBeEnabled();
    expect((await bench.person.board()).agents).toEqual([]);
    await register.dblclick();
    await expect(heading('Wren is ready')).toBeVisible();
    await expect(field('Dollars a day')).toHaveValue('2.5');
    expect((await bench.person.board()).agents).toMatchObject([{ name: 'Wren' }]);
    expect(await app.call('agents.list', {})).toMatchObject([
      { bench: 'practice' },
      { bench: 'live' },
    ]);
  });
});

test('a registration that is cut off says so in plain words, and goes on', async ({
  launch,
  bench,
}) => {
  const app = await launch({ env: { TOLL_HARNESS_BASE_URL: bench.url } });
  const { button, heading, text } = controlsOf(app);
  await app.call('wizard.save', { draft: { page: 'confirm', answers: LIVE_ANSWERS } });
  await app.page.getByRole('button', { name: 'Set up an agent' }).click();
  bench.faults.add({ kind: 'drop-request', path: /register$/, times: 1 });
  await app.page.getByRole('checkbox').check();
  await app.page.locator('form').getByRole('button', { name: 'Register' }).click();
  await expect(heading('The setup was interrupted')).toBeVisible();
  await expect(text('did not answer: the connection was cut off.')).toBeVisible();
  await app.review('wizard-interrupted');
  await button('Try again').click();
  await expect(heading('Wren is ready')).toBeVisible();
});

test('a pasted token and an imported folder both end up in the keychain', async ({
  keyring,
  launch,
  bench,
  home,
  env,
}) => {
  const [token, pythonToken] = [await registerOn(bench, 'Moth'), await registerOn(bench, 'Wren')];
  const python = pythonFolder0x(join(home, 'python'), { url: bench.url, token: pythonToken });
  const server = `mcp: {servers: {notes: {command: notes-server, args: [--all]}}}\n`;
  const settings = readFileSync(python.configPath, 'utf8');
  writePrivate(
    python.configPath,
    settings.replace(
      /^model: .*/m,
      `model: ${JSON.stringify({ adapter: 'external', command: BRAIN })}`,
    ) + server,
  );
  const unit = join(home, '.config/systemd/user/toll-harness-wren.service');
  writePrivate(unit, pythonUnit(python.configPath));
  const programs = standInProgram(home, 'systemctl', 'echo "$@" >> "$0.calls"');
  const app = await launch({
    env: {
      ...keyring.env,
      TOLL_HARNESS_BASE_URL: bench.url,
      PATH: programs + delimiter + env.PATH,
    },
  });
  const { button, field, choice, heading, text } = controlsOf(app);

  await test.step('a token', async () => {
    await app.page.getByRole('button', { name: 'I already have a token' }).click();
    await field('Token').fill('not-the-token');
    await button('Continue').click();
    await expect(field('Token')).toHaveAccessibleDescription(/does not accept this token/);
    await app.review('wizard-token');
    await field('Token').fill(` "${token}" `);
    await button('Continue').click();
    await choice('Any command').click();
    await field('Command').fill(BRAIN_COMMAND);
    await button('Continue').click();
    await heading('Name its intelligence').waitFor();
    await button('Continue').click();
    await expect(field('Name')).toHaveValue('Moth');
    await button('Connect').click();
    await expect(text('are in this computer’s keychain')).toBeVisible();
    await button('Start Moth').click();
    await app.page.getByRole('tab', { name: 'Overview' }).waitFor();
    const [moth] = await app.call('agents.list', {});
    expect(keyring.read(moth.id, BENCH_TOKEN_SECRET)).toBe(token);
    expect((await bench.person.board()).agents).toHaveLength(2);
  });

  await test.step('a folder of the Python harness', async () => {
    await app.go('New agent');
    await app.page.getByRole('button', { name: 'Import an agent folder' }).click();
    await app.chooseInDialogs(programs);
    await button('Choose a folder').click();
    await expect(app.page.getByRole('alert')).toContainText('agent.yaml');
    await app.chooseInDialogs(python.folder);
    await button('Choose a folder').click();
    await expect(text('notes-server --all')).toBeVisible();
    await expect(app.page.getByRole('region', { name: 'What will differ' })).toContainText(
      'fleet.stall_threshold',
    );
    await expect(button('Import and start')).toBeDisabled();
    await field('Move its secrets into the keychain').click();
    await app.review('import-review');
    await field('Stop and disable the Python service').click();
    await app.page.getByRole('checkbox', { name: 'Allow these programs to run' }).check();
    await button('Import and start').click();
    await expect(text(/Brought in from the Python harness \(runs: 2/)).toBeVisible();
    await app.review('import-done');
    expect(readFileSync(join(programs, 'systemctl.calls'), 'utf8')).toContain('disable --now');
    expect(existsSync(`${unit}.python-backup`)).toBe(true);
    expect(keyring.read(PYTHON_ID, BENCH_TOKEN_SECRET)).toBe(pythonToken);
    await button('Open Wren').click();
    await expect(app.page.getByRole('heading', { level: 1 })).toHaveText('Wren');
  });

  await app.quit();
  expect(filesHolding(env.TOLL_HARNESS_HOME, token)).toEqual([]);
  expect(existsSync(join(python.data, 'secrets', BENCH_TOKEN_SECRET))).toBe(false);
});

const CLAUDE = `case "$*" in
  --version) echo 9.9.9 ;;
  --help) echo --tools --strict-mcp-config --safe-mode --setting-sources --disable-slash-commands --no-session-persistence ;;
  "auth status") [ -e "$HOME/signed-in" ] && echo '{"loggedIn": true}' ;;
  "auth login") echo "Open https://example.com/sign-in "; until [ -e "$HOME/signed-in" ]; do sleep 0.1; done ;;
esac`;

test('a subscription is installed and signed in by buttons, and a key makes a standalone agent', async ({
  launch,
  home,
  env,
}) => {
  test.skip(process.platform === 'win32', 'its stand-ins are shell scripts');
  // The only `curl` on this PATH prints an installer that copies the stand-in into place.
  const programs = standInProgram(home, 'claude-to-install', CLAUDE);
  standInProgram(home, 'curl', `echo 'cp "${programs}/claude-to-install" "${programs}/claude"'`);
  for (const name of ['bash', 'cp', 'sleep']) symlinkSync(which.sync(name), join(programs, name));
  const canary = together(
    callTool('state.save', { checkpoint: { number: 42 } }),
    callTool('result.complete', { summary: '42' }),
  );
  const model = await startStandInModel([
    { status: 401, message: 'invalid x-api-key' },
    callTool('report', { colour: 'orange' }),
    canary,
  ]);
  try {
    const app = await launch({ env: { PATH: programs, ANTHROPIC_BASE_URL: model.url } });
    const { button, field, choice, heading, text } = controlsOf(app);
    const opened = await app.recordOpenedLinks();
    await app.page.getByRole('button', { name: 'Set up an agent' }).click();

    await choice('Claude subscription').click();
    await expect(choice('Claude subscription')).toContainText('Not installed');
    await button('Install').click();
    await expect(text('claude.ai/install.sh')).toBeVisible();
    await controlsOf(app).agree('Install');
    await button('Sign in').waitFor();
    await app.review('wizard-subscription');
    await button('Sign in').click();
    await button('Open the page').click();
    await expect.poll(opened).toEqual(['https://example.com/sign-in']);
    writePrivate(join(home, 'signed-in'), '');
    await expect(choice('Claude subscription')).toContainText('Signed in');

    await choice('AWS Bedrock').click();
    await app.review('wizard-bedrock');
    await choice('Anthropic key').click();
    await button('Continue').click();
    await expect(field('API key')).toHaveAccessibleDescription('Paste your API key.');
    await field('API key').fill('dummy-wrong-key');
    await button('Test').click();
    await expect(app.page.getByRole('alert')).toContainText('key');
    await app.review('wizard-key');
    await field('API key').fill(' "dummy-right-key" ');
    await button('Choose a model').click();
    await app.page.getByRole('menuitem', { name: 'stand-in-small' }).click();
    await button('Test').click();
    await expect(text('It works.')).toBeVisible();

    await button('Continue').click();
    await heading('Name its intelligence').waitFor();
    await button('Fable').click();
    await button('Continue').click();
    await field('Name').fill('Finch');
    await field('Company or person').fill('Acme');
    await button('Continue').click();
    await choice('Standalone').click();
    await button('Create agent').click();
    await button('Start Finch').click();
    await app.tab('Settings');
    await expect(field('API key')).toHaveAccessibleDescription(/A key is saved/);
    await expect(field('API key')).toHaveValue('');
    expect(model.requests.at(-1)).toMatchObject({
      headers: { authorization: 'Bearer dummy-right-key' },
      body: { model: 'stand-in-small' },
    });
    expect(await app.call('agents.list', {})).toMatchObject([
      { bench: 'standalone', brand: 'Fable' },
    ]);

    const [{ id: agentId }] = await app.call('agents.list', {});
    await app.call('rail.save', { agentId, choice: { rail: 'claude_code' } });
    await withHarness(env, async (harness) => {
      const notice = {
        key: 'expired',
        kind: 'sign-in',
        title: 'Signed out',
        body: '',
        needsOwner: true,
      } as const;
      (await harness.agent(agentId)).store.inbox.raise(notice);
    });
    await app.tab('Inbox');
    await button('Sign in again').click();
    await expect(text('Signed in. The agent goes on.')).toBeVisible();
  } finally {
    await model.close();
  }
});
