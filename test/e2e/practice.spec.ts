import { createDemoBrain } from '../../src-main/rails/demo/index.ts';
import { scriptedRail } from '../../src-main/rails/scripted.ts';
import { Failure } from '../../src-shared/failure.ts';
import { addPracticeAgent, withHarness } from './support/agents.ts';
import { expect, test } from './support/app.ts';

const WANT = 'Find me a piano tuner';

test('the owner plays the person, is told what leaving risks, and the deal goes on with the window closed', async ({
  launch,
  env,
}) => {
  const { id: agentId } = await withHarness(env, (harness) => addPracticeAgent(harness, 'Wren'));
  const app = await launch();
  let { page } = app;
  const button = (name: string) => page.getByRole('button', { name, exact: true });

  await test.step('post, select, accept and send back', async () => {
    await app.go('Practice');
    await button('Post want').click();
    await expect(page.getByRole('alert')).toHaveText('Say what you want.');
    await page.getByLabel('What do you want?').fill(WANT);
    await app.review('practice-new');
    await button('Post want').click();
    await button('Select this proposal').waitFor();
    await app.review('practice-proposal');
    await button('Select this proposal').click();
    await button('Accept the plan').click();
    await button('Approve').waitFor();
    await app.review('practice-hand-in');
    await button('Send back').click();
    await page.getByLabel('What should change?').fill('Add their phone numbers');
    await page.getByRole('dialog').getByRole('button', { name: 'Send back' }).click();
    await expect(page.getByText('Sent back: Add their phone numbers')).toBeVisible();
    await button('Approve').waitFor();
  });

  await test.step('give it a file and write to it', async () => {
    await button('More').click();
    const chooser = page.waitForEvent('filechooser');
    await page.getByRole('menuitem', { name: 'Give the agent a file' }).click();
    await (
      await chooser
    ).setFiles({
      name: 'piano.txt',
      mimeType: 'text/plain',
      buffer: Buffer.from('An upright from 1962'),
    });
    await page.getByRole('button', { name: /piano\.txt/ }).click();
    await expect(page.getByText('An upright from 1962')).toBeVisible();
    await page.getByRole('textbox', { name: 'Message to the agent' }).fill('Mornings suit me');
    await button('Send').click();
    await expect(page.getByRole('region', { name: 'Conversation' })).toContainText('Wren');
    await app.shoot('practice-conversation');
  });

  await test.step('Pause and Quit name the deal', async () => {
    await app.go('Wren');
    await button('Pause').click();
    await expect(page.getByRole('list', { name: 'Deals at risk' })).toContainText(WANT);
    await app.review('pause');
    await button('Cancel').click();

    const said = await app.answerMessageBoxes(1);
    await app.chooseInMenu('Quit Toll Harness');
    await expect.poll(said).toEqual([expect.stringMatching(`Wren: ${WANT}, due in`)]);
  });

  await test.step('the window is closed, and a scripted person finishes the deal', async () => {
    const [{ id: wantId }] = (await app.call('practice.board', {})).wants;
    const said = await app.answerMessageBoxes(0);
    const notifications = await app.recordNotifications();
    await app.closeWindow();
    expect(await said()).toEqual([expect.stringContaining('Your agents keep working')]);

    await withHarness(env, async ({ machine }) => {
      const { person } = await machine.practice.bench();
      await person.act({ type: 'set-script', wantId, script: { delayMs: 0 } });
    });
    await expect.poll(notifications.shown).toContain(`Wren delivered: Practice: ${WANT}`);

    await notifications.click('Wren delivered');
    page = await app.attach();
    await expect(page.getByRole('region', { name: 'Receipt' })).toContainText('Delivered');
    await expect(page.getByRole('region', { name: 'Plan' })).toContainText(
      'Add their phone numbers',
    );
    expect((await app.call('overview.get', { agentId })).delivered).toBe(1);

    await app.closeWindow();
    expect(await said()).toHaveLength(1);
  });
});

test('a signed deal that is parked on the item line shows everywhere, and goes on once it is reset', async ({
  launch,
  env,
}) => {
  const brain = createDemoBrain();
  let signed = false;
  const cannotWork = scriptedRail((request, { signal }) =>
    signed
      ? new Failure('attempt', 'bad_request', 'The vendor knows no model of that name.')
      : brain.invoke(request, signal),
  );
  await withHarness(
    env,
    async (harness) => {
      const toll_bench = { connected: true, practice: true, line: 'items' };
      const agent = await addPracticeAgent(harness, 'Moth', { config: { toll_bench } });
      const { person } = await harness.machine.practice.bench();
      const { id: wantId } = await person.act({ type: 'post-want', want: { text: WANT } });
      agent.start({ intervalSeconds: 0.02 });
      const proposal = async () => (await person.want(wantId)).proposals[0];
      await expect.poll(proposal).toBeDefined();
      await person.act({ type: 'select', wantId, proposalId: (await proposal()).id });
      await expect
        .poll(() => agent.store.journal.read({ kinds: ['deal.plan_filed'] }))
        .toHaveLength(1);
      signed = true;
      await person.act({ type: 'accept-plan', wantId });
      await expect.poll(() => agent.store.inbox.list().map(({ kind }) => kind)).toContain('parked');
    },
    { railFor: () => cannotWork },
  );

  const app = await launch();
  const { page } = app;
  const heldUp = page.getByRole('region', { name: 'Held up' });
  await expect(heldUp).toContainText(/Due.*no model of that name/);
  await expect(heldUp.getByRole('button', { name: 'Reset' })).toBeVisible();
  await app.review('overview-held-up');

  await app.tab('Inbox');
  const notice = page.getByRole('article', { name: `Work on "${WANT}" is held up` });
  await expect(notice).toContainText(/Due.*no model of that name/);
  await app.review('inbox');
  await notice.getByRole('button', { name: 'See why' }).click();
  await expect(page.getByRole('img', { name: '3 of 3 tries used' })).toBeVisible();
  await app.review('loop-guard');

  await page.getByRole('button', { name: 'Run 1', exact: true }).click();
  await expect(page.getByRole('option', { name: /no model of that name/ }).first()).toBeVisible();

  await app.tab('Loop guard');
  await page.getByRole('button', { name: 'Reset' }).click();
  await page.getByRole('alertdialog').getByRole('button', { name: 'Reset' }).click();
  await expect(page.getByRole('heading', { name: 'Nothing is stuck' })).toBeVisible();
  await app.tab('Overview');
  await expect(page.getByRole('region', { name: 'In flight' })).toContainText('Step 1 in review');
  await expect(heldUp).toBeHidden();

  await app.call('practice.act', {
    action: { type: 'post-want', want: { text: 'Find me a florist' } },
  });
  await app.tab('Deals');
  await page.getByRole('button', { name: /^Find me a florist Proposed/ }).click();
  await page.getByRole('button', { name: 'Withdraw' }).click();
  await page.getByLabel('Reason').fill('We cannot take this on.');
  await page.getByRole('dialog').getByRole('button', { name: 'Withdraw' }).click();
  await expect(page.getByRole('region', { name: 'Deals' })).toContainText('Withdrawn');
});
