import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadAgentConfig } from '../../src-main/config/load.ts';
import { DealBook } from '../../src-main/market/index.ts';
import { DealEntries } from '../../src-main/runtime/deal-entries.ts';
import { BENCH_TOKEN_SECRET } from '../../src-shared/config.ts';
import { filesystemServer } from '../support/mcp-servers.ts';
import { addAgent, addPracticeAgent, withHarness } from './support/agents.ts';
import { BRAIN, controlsOf, expect, filesHolding, registerOn, test } from './support/setup.ts';

const PASSPHRASE = 'otter lamp violin';
const model = { adapter: 'external', command: BRAIN };

test('each setting reaches the agent, and a tool that asks is approved after a restart', async ({
  launch,
  env,
  home,
}) => {
  const {
    id: agentId,
    configPath,
    dataDirectory,
  } = await withHarness(env, (harness) =>
    addAgent(harness, 'Wren', { mode: 'Autonomous', config: { model } }),
  );
  const saved = () => loadAgentConfig(configPath);
  let app = await launch();
  const { button, field, choice, text, section, pick } = controlsOf(app);
  await app.tab('Settings');

  await test.step('model, behaviour and spending', async () => {
    await field('Model').fill('my-model');
    await button('Save').click();
    await expect.poll(() => saved().model.model_id).toBe('my-model');
    await app.review('settings-model');

    await section('Tools');
    await app.page.getByRole('combobox', { name: 'Policy: Its own files' }).click();
    await expect(app.page.getByRole('option', { name: 'Ask me' })).toBeDisabled();
    await app.page.keyboard.press('Escape');

    await section('Behaviour');
    await choice('Supported').click();
    await field('Standing instructions').fill('Write plainly.');
    await button('Save').click();
    await expect
      .poll(() => saved().agent)
      .toMatchObject({ mode: 'Supported', operator_instructions: 'Write plainly.' });

    await section('Spending');
    await field('Dollars a day').fill('a lot');
    await button('Save').click();
    await expect(app.page.getByRole('alert')).toContainText('Type an amount in dollars');
    await field('Dollars a day').fill('$4');
    await field('Tokens a day').fill('2,000,000');
    await button('Save').click();
    await expect.poll(() => saved().controls.spend).toEqual({ day_usd: 4, day_tokens: 2_000_000 });
    await app.review('settings-spending');
  });

  await test.step('connections keep their secrets out of the file and the window', async () => {
    await section('Connections');
    await pick('Web search', 'Brave Search');
    await field('Brave Search key').fill('planted-brave-key');
    await button('Save key').click();
    await expect(text('A key is saved')).toBeVisible();

    await button('Grant a secret').click();
    await field('Name').fill('WEATHER_KEY');
    await field('Value').fill('planted-weather-key');
    await field('Sites').fill('https://api.example.com/v1, *.example.org');
    await button('Save').click();
    await expect(text('Only for api.example.com, *.example.org')).toBeVisible();

    const { command, args } = filesystemServer(home);
    await button('Add server').click();
    await field('Name').fill('files');
    await field('Command').fill([command, ...args].map((word) => `"${word}"`).join(' '));
    await button('Add a secret variable').click();
    await field('Name of variable 1').fill('FILES_KEY');
    await field('Value of variable 1').fill('planted-server-key');
    await button('Test').click();
    await expect(text(/It works, and offers \d+ tools: read_file/)).toBeVisible();
    await app.review('settings-server');
    await button('Save').click();
    await field('Use files').click();
    await expect(field('Use files')).not.toBeChecked();
    await app.review('settings-connections');
    expect(readFileSync(configPath, 'utf8')).not.toContain('planted');
    expect(JSON.stringify(await app.call('settings.get', { agentId }))).not.toContain('planted');
  });

  await test.step('a dropped document can be searched', async () => {
    await section('Knowledge');
    await field('Learning').click();
    await field('Documents').click();
    const dataTransfer = await app.page.evaluateHandle(() => {
      const transfer = new DataTransfer();
      transfer.items.add(new File(['Pianos are tuned twice a year.'], 'pianos.md'));
      return transfer;
    });
    await text('Drop text, Markdown').dispatchEvent('drop', { dataTransfer });
    await expect(text('30 B, 1 passage')).toBeVisible();
    await app.review('settings-knowledge');
    expect(saved()).toMatchObject({ learning: { enabled: true }, documents: { enabled: true } });
    await field('Learning').click();
  });

  await test.step('a call that waits for the owner outlives the app', async () => {
    await section('Tools');
    await pick('Policy: Its own files', 'Ask me');
    await app.call('goals.run', { agentId, goal: 'Write note.txt' });
    await app.tab('Inbox');
    await button('Approve').waitFor();
    await app.quit();
    const notes = () => filesHolding(join(dataDirectory, 'artifacts'), 'Tuned.');

    app = await launch();
    await expect(app.page.getByText('"path": "note.txt"')).toBeVisible();
    await app.review('inbox-approval');
    await controlsOf(app).button('Approve').click();
    await app.tab('Overview');
    await expect(app.page.getByRole('region', { name: 'Run a goal' })).toContainText('Done');
    expect(notes()).toHaveLength(1);
  });
});

test('an agent gets a new token, is backed up, removed, brought back and restored in another home', async ({
  launch,
  env,
  home,
  bench,
}) => {
  const token = await registerOn(bench, 'Wren');
  const toll_bench = { connected: true, base_url: bench.url, registry_no: 'A-0001' };
  const { id: agentId, configPath } = await withHarness(env, async (harness) => {
    const agent = await addAgent(harness, 'Wren', { config: { model, toll_bench } });
    await agent.secrets.set(BENCH_TOKEN_SECRET, 'a-token-that-was-revoked');
    return agent;
  });
  const { id: wantId } = await bench.person.act({
    type: 'post-want',
    want: { text: 'Tune my piano' },
  });
  const backup = join(home, 'wren.tollbackup');
  let app = await launch();

  await test.step('the Inbox leads to replacing a rejected token', async () => {
    const { button, field, text, pick } = controlsOf(app);
    await app.tab('Inbox');
    await button('Replace the token').click();
    await field('New token').fill('still-wrong');
    await button('Replace').click();
    await expect(field('New token')).toHaveAccessibleDescription(/does not accept/);
    await field('New token').fill(token);
    await button('Replace').click();
    await expect(text('The bench accepts the new token')).toBeVisible();
    await expect
      .poll(() => app.call('inbox.list', { agentId }))
      .not.toContainEqual(expect.objectContaining({ kind: 'token' }));
    await pick('Open deals at most', '2');
    await app.review('settings-bench');
  });

  await test.step('focus, the warning on hand-ins, and Doctor', async () => {
    const { button, field, text, section, pick } = controlsOf(app);
    await section('Behaviour');
    await field('Focus').fill('Only music.');
    await button('Save').click();
    await expect(button('Save')).toBeDisabled();
    await app.review('settings-behaviour');

    await section('Tools');
    await pick('Policy: Outside effects', 'Deny');
    await expect(text('also stops it from handing in work')).toBeVisible();
    await app.page.getByRole('button', { name: /^Web Off/ }).click();
    await field('Read a web page').click();
    await expect(field('Read a web page')).toBeChecked();
    await app.review('settings-tools');
    await button('Allow hand-ins').click();
    await expect(text('also stops it from handing in work')).toBeHidden();

    await section('Doctor');
    await expect(
      app.page.getByRole('heading', { name: 'Nothing stands in its way' }),
    ).toBeVisible();
    await app.review('settings-doctor');
  });

  await test.step('back up, remove while a deal is open, and bring back', async () => {
    const { button, field, text, section, agree } = controlsOf(app);
    await section('Backup');
    await app.chooseInDialogs(backup);
    await field('Passphrase').fill(PASSPHRASE);
    await field('The same again').fill('otter lamp viola');
    await button('Save backup').click();
    await expect(app.page.getByRole('alert')).toContainText('The two passphrases differ');
    await field('The same again').fill(PASSPHRASE);
    await button('Save backup').click();
    await expect(text('The backup is saved')).toBeVisible();
    await app.review('settings-backup');

    const proposal = async () => (await bench.person.want(wantId)).proposals[0];
    await expect.poll(proposal).toBeDefined();
    await bench.person.act({ type: 'select', wantId, proposalId: (await proposal()).id });
    await expect.poll(() => app.call('agent.dealsAtRisk', { agentId })).toHaveLength(1);
    await button('Remove agent').click();
    await expect(app.page.getByRole('list', { name: 'Deals at risk' })).toContainText(
      'Tune my piano',
    );
    await agree('Remove');
    await app.page.getByRole('button', { name: 'Import an agent folder' }).click();
    await button('Bring back Wren').waitFor();
    await app.review('import-choose');
    expect(await app.call('agents.list', {})).toEqual([]);
    await button('Bring back Wren').click();
    await expect(app.page.getByRole('heading', { level: 1 })).toHaveText('Wren');
    await app.quit();
  });

  await test.step('restore it in another home', async () => {
    app = await launch({ env: { TOLL_HARNESS_HOME: join(home, 'other-computer') } });
    const { button, field, section } = controlsOf(app);
    await button('Restore a backup').click();
    await app.chooseInDialogs(backup);
    await button('Choose a file').click();
    await field('Passphrase').fill('not the passphrase');
    await button('Continue').click();
    await expect(field('Passphrase')).toHaveAccessibleDescription(/does not open this backup/);
    await app.review('restore-open');
    await field('Passphrase').fill(PASSPHRASE);
    await button('Continue').click();
    await app.page.getByRole('checkbox', { name: 'Allow these programs to run' }).check();
    await app.review('restore-review');
    await button('Restore').click();
    await app.tab('Settings');
    await section('Doctor');
    await expect(
      app.page.getByRole('heading', { name: 'Nothing stands in its way' }),
    ).toBeVisible();

    const [restored] = await app.call('agents.list', {});
    expect(restored).toMatchObject({ id: agentId, paused: true });
    expect(dirname(restored.configPath)).not.toBe(dirname(configPath));
    expect(await app.call('settings.get', { agentId })).toMatchObject({
      focus: 'Only music.',
      maxOpenDeals: 2,
      policies: { outside: 'deny', 'toll_bench.*': 'allow' },
    });
  });
});

/** A bench provider whose one deal is listed with a thread of its own and one that is nobody's. */
const MAIL_PROVIDER = `const threads = [
  { id: 't1', subject: 'Re: Is the Granary free on 15 May?', proposal_id: 'p1' },
  { id: 't2', subject: 'Your catering quote', proposal_id: null },
];
const proposals = [{ id: 'p1', target_goal_id: 'hall', status: 'accepted' }];
export default ({ http }) => ({ ...http, request: async (call) =>
  /agent-email|proposals.mine/.test(call.path)
    ? { ok: true, status: 200, body: { threads, proposals } }
    : http.request(call) });`;

test('the owner keeps a fact that a deal saved, and gives it a mail thread', async ({
  launch,
  env,
}) => {
  const title = 'Find a hall for our family reunion';
  const agentId = await withHarness(env, async (harness) => {
    const toll_bench = { connected: true, practice: true, module: 'mail.mjs' };
    const config = { toll_bench, providers: { email: 'book_of_houses' } };
    const agent = await addPracticeAgent(harness, 'Wren', { config });
    agent.pause();
    writeFileSync(join(agent.directory, 'mail.mjs'), MAIL_PROVIDER);
    const deal = { want: 'hall', round: 1 };
    const book = new DealBook(agent.store);
    book.record(deal, 'deal.want_read', { want: title, budget_cents: 0, timeline_days: 5 });
    book.record(deal, 'deal.signed', { deal_id: 'd1', deadline: null });
    const memory = new DealEntries(agent.store.database, deal, 'memory');
    memory.set('Guests', 'Aunt May uses a wheelchair, and two of the cousins are vegan.');
    memory.set('Halls', 'Most halls add a kitchen fee for an outside caterer, so ask for it.');
    return agent.id;
  });
  const app = await launch();
  const { button, field, text, section, pick, agree } = controlsOf(app);
  await app.tab('Settings');

  await section('Knowledge');
  await expect(text(`From “${title}”`)).toHaveCount(2);
  await app.review('settings-saved-by-deals');
  await button('Keep Halls').click();
  await expect(text('Most halls add')).toHaveCount(0);
  await field('Share between deals').click();
  await agree('Share');
  await expect(field('Share between deals')).toBeChecked();

  await section('Bench');
  await text('Nothing ties it to a deal').scrollIntoViewIfNeeded();
  await app.review('settings-mail');
  await pick('Deal of Your catering quote', title);
  expect((await app.call('mail.list', { agentId })).threads).toMatchObject([
    { want: 'hall', tiedBy: 'bench' },
    { want: 'hall', tiedBy: 'owner' },
  ]);
});
