import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startDemo } from '../../src-main/rehearsal/demo.ts';
import {
  bareTrace,
  behindTheTriggers,
  jsonLines,
  recordRow,
  WORKED_ROWS,
} from '../support/audit.ts';
import { addAgent, withHarness } from './support/agents.ts';
import { expect, test } from './support/app.ts';

test('a deal is replayed, exported, checked and found on the record', async ({
  launch,
  env,
  home,
}) => {
  const dataDirectory = await withHarness(env, async (harness) => {
    const agent = await harness.agent(
      (await startDemo(harness, { want: 'Find me three quiet cafés', personDelayMs: 0 })).agentId,
    );
    await expect
      .poll(() => agent.store.journal.read({ kinds: ['deal.receipt'] }), { timeout: 60_000 })
      .toHaveLength(1);
    agent.market.setSwitches({ bidding: false });
    return agent.dataDirectory;
  });
  const app = await launch();
  const { page } = app;
  const button = (name: string | RegExp) => page.getByRole('button', { name, exact: true });
  const dialog = page.getByRole('dialog');

  await app.tab('Timeline');
  await button('Chain intact').click();
  await expect(dialog).toContainText('match their hashes');
  await app.review('chain');
  await page.keyboard.press('Escape');

  await page.getByText('Sent the step’s outcome').last().click();
  await button('Replay').click();
  const step = dialog.getByRole('region', { name: 'This step' });
  while (!(await step.getByRole('heading').first().innerText()).startsWith('Set out to')) {
    const before = await step.getByText(/Event \d+/).innerText();
    await button('Back').click();
    await expect(step).not.toContainText(before);
  }
  await expect(step).toContainText('Pending');
  await app.review('replay');
  await dialog.getByRole('slider').press('Home');
  await expect(dialog.getByText(/^Step 1 of/)).toBeVisible();
  await expect(step).not.toContainText('What the model saw');
  await button('Next').click();
  await expect(step).toContainText('What the model saw');
  await expect(step).not.toContainText('submit_step_outcome');
  await page.keyboard.press('ArrowRight');
  await expect(step).toContainText('The model chose submit_step_outcome');
  await button('Close').click();

  await button('Open the deal').click();
  await expect(page.getByRole('region', { name: 'Receipt' })).toContainText('hashes check out');
  await button('Export…').click();
  const preview = dialog.getByRole('region', { name: 'Preview' });
  await expect(preview).toContainText('Withheld: words');
  await expect(preview).not.toContainText('cafés');
  await app.review('export');
  await dialog.getByRole('checkbox', { name: 'The person’s words' }).click();
  await expect(preview).toContainText('cafés');
  await app.chooseInDialogs(join(home, 'deal.html'));
  writeFileSync(join(home, 'deal.proof.jsonl'), 'An earlier proof');
  const asked = await app.answerMessageBoxes(0);
  await button('Export').click();
  await expect.poll(asked).toEqual([expect.stringContaining('Replace deal.proof.jsonl?')]);
  expect(readFileSync(join(home, 'deal.proof.jsonl'), 'utf8')).toBe('An earlier proof');
  await app.answerMessageBoxes(1);
  await button('Export').click();
  await expect(dialog).toContainText('match their hashes');
  expect(readFileSync(join(home, 'deal.html'), 'utf8')).toContain('cafés');
  await app.review('exported');
  await button('Done').click();

  await app.tab('Overview');
  await app.chooseInDialogs(join(home, 'spend.csv'));
  await button('Export spend as CSV').click();
  await expect(page.getByText(/^Saved .*spend\.csv/)).toBeVisible();
  expect(readFileSync(join(home, 'spend.csv'), 'utf8')).toContain('demo-brain');

  await app.tab('Evaluation');
  await expect(page.getByRole('row', { name: /^submit_step_outcome 2 0%/ })).toBeVisible();
  await app.review('evaluation');

  await app.go('Public record');
  await expect(page.getByRole('row', { name: /Wren Yours 1 100%/ })).toBeVisible();
  await expect(page.getByText('Wren, by the odds it stated')).toBeVisible();
  await app.review('record');

  await app.go('Trace files');
  await app.chooseInDialogs(join(home, 'deal.proof.jsonl'));
  await button('Check an exported deal…').click();
  await expect(
    page.getByText(/^Wren’s deal “Find me three quiet cafés” was delivered/),
  ).toBeVisible();
  await expect(page.getByText(/^The hashes do not cover/)).toBeVisible();
  await app.review('proof-verdict');
  await app.chooseInDialogs(join(home, 'deal.html'));
  await button('Check an exported deal…').click();
  await expect(page.getByRole('alert')).toContainText('is not an exported deal');
  await expect(page.getByText('match their hashes')).toBeHidden();

  behindTheTriggers(dataDirectory, "UPDATE events SET time = 'never' WHERE seq = 5");
  await app.go('Wren');
  await app.tab('Timeline');
  await button('Chain broken').click();
  await expect(dialog).toContainText('Event 5 was changed');
});

test('two agents rehearse side by side, and files from elsewhere open', async ({
  launch,
  env,
  home,
}) => {
  await withHarness(env, async (harness) => {
    for (const name of ['Wren', 'Moth']) await addAgent(harness, name);
  });
  const app = await launch();
  const { page } = app;
  const button = (name: string) => page.getByRole('button', { name, exact: true });
  const open = async (name: string, content: string, label: string) => {
    writeFileSync(join(home, name), content);
    await app.chooseInDialogs(join(home, name));
    await button(label).click();
  };

  await app.go('Wren');
  await app.tab('Evaluation');
  await button('Rehearse…').click();
  await page.getByRole('checkbox', { checked: false }).click();
  await page.getByRole('combobox', { name: 'How many wants' }).click();
  await page.getByRole('option', { name: '1 want, unchecked', exact: true }).click();
  await expect(page.getByText('Likely spend: $0.00')).toBeVisible();
  await button('Start the rehearsal').click();
  await expect(page.getByRole('progressbar')).toBeVisible();
  // The page forgets all that it held.
  await page.reload();
  await app.go('Wren');
  await app.tab('Evaluation');
  await button('Rehearse…').click();
  await expect(page.getByRole('row', { name: 'Deals completed 1 of 1 1 of 1' })).toBeVisible({
    timeout: 90_000,
  });
  await app.review('rehearsal');

  await app.go('Public record');
  await expect(button('Fetch the record')).toBeVisible();
  await app.review('record-unasked');
  await open(
    'receipts.jsonl',
    jsonLines([...WORKED_ROWS, recordRow({ deal_id: 'old', schema_version: '' })]),
    'Open a file…',
  );
  await expect(page.getByRole('row', { name: '1. Moth 1 100% +0.25' })).toBeVisible();
  await expect(page.getByText('1 legacy row, 1 delivered')).toBeVisible();
  await expect(page.getByText(/^Cannot check the ledger/)).toBeVisible();
  await expect(page.getByRole('link', { name: /tollbench\.com/ })).toBeVisible();
  await app.review('record-file');

  await app.go('Trace files');
  await app.review('trace-empty');
  await open('bad.jsonl', '{not a trace}\n', 'Open a trace…');
  await expect(page.getByRole('alert')).toContainText('line 1');
  const poll: [string, object][] = [
    ['tool.call', { name: 'poll', arguments: { job: 7 } }],
    ['tool.result', { status: 'ok', result: 'busy' }],
  ];
  await open(
    'other.jsonl',
    bareTrace(['run.started', { prompt: 'Wait for job 7' }], ...poll, ...poll, ...poll),
    'Open a trace…',
  );
  await expect(page.getByRole('region', { name: 'Summary' })).toContainText('3 tool calls');
  await expect(page.getByText(/^Flagged: poll was called 3 times/)).toBeVisible();
  await page.getByText('Set out to use poll').first().click();
  await expect(page.getByRole('region', { name: 'Event detail' })).toContainText('"job": 7');
  await app.review('trace');
});
