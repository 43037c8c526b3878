import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { startStandInModel, type Turn } from '../support/stand-in-model.ts';
import { addAgent, withHarness } from './support/agents.ts';
import { type App, test as base, expect, repoRoot } from './support/app.ts';

/** A model that says nothing until the test gives it its next turn. */
async function startPuppet() {
  const turns: PromiseWithResolvers<Turn>[] = [];
  const turn = (index: number) => (turns[index] ??= Promise.withResolvers<Turn>());
  const model = await startStandInModel((_request, index) => turn(index).promise);
  let played = 0;
  const asked = async () => {
    await expect.poll(() => model.requests.length).toBeGreaterThan(played);
    return JSON.stringify(model.requests[played].body);
  };
  return {
    ...model,
    /** Waits for the next request, and returns its text. */
    asked,
    async calls(name: string, args: object) {
      await asked();
      turn(played++).resolve({ toolCalls: [{ name, arguments: args }] });
    },
  };
}

const test = base.extend<{ model: Awaited<ReturnType<typeof startPuppet>> }>({
  async model({ env }, use) {
    const model = await startPuppet();
    Object.assign(env, model.env);
    await use(model);
    await model.close();
  },
});

async function runGoal(app: App, goal: string) {
  await app.tab('Overview');
  await app.page.getByRole('textbox', { name: 'Goal' }).fill(goal);
  await app.page.getByRole('button', { name: 'Run', exact: true }).click();
}

test('the owner writes to a run, answers its question, and approves its call after a restart', async ({
  launch,
  env,
  model,
}) => {
  const config = { model: model.settings.anthropic, controls: { tools: { 'files.write': 'ask' } } };
  const agent = await withHarness(env, (harness) => addAgent(harness, 'Wren', { config }));
  let app = await launch();
  await app.review('overview-empty');
  await runGoal(app, 'Draft an invitation');
  await model.asked();
  await expect.poll(() => app.keepsMachineAwake()).toBe(true);

  await expect(app.page.getByText('reported as Supported. It cannot be taken back')).toBeVisible();
  await app.page.getByRole('textbox', { name: 'Message Wren' }).fill('Keep it short');
  await app.page.keyboard.press('Enter');
  await expect(app.page.getByText('Not read yet.')).toBeVisible();
  await model.calls('state.save', { checkpoint: { drafts: 0 } });
  expect(await model.asked()).toContain('Keep it short');
  await expect(app.page.getByText('Read by the model.')).toBeVisible();

  await model.calls('human.request', { question: 'Which day is the party?' });
  await app.page.getByRole('option', { name: /Asked you/ }).click();
  const detail = app.page.getByRole('region', { name: 'Event detail' });
  await detail.getByRole('button', { name: /The task/ }).click();
  await expect(detail).toContainText('Draft an invitation');
  await expect(detail).toContainText(/Cost\$0\.\d+/);
  await app.review('timeline-detail');
  await expect.poll(() => app.keepsMachineAwake()).toBe(false);

  await app.page.getByRole('textbox', { name: 'Message Wren' }).fill('Saturday');
  await app.page.getByRole('button', { name: 'Answer', exact: true }).click();
  expect(await model.asked()).toContain('Saturday');

  await model.calls('human.request', { question: 'At what time?' });
  await app.tab('Inbox');
  await app.page.getByRole('textbox', { name: 'Your answer' }).fill('At noon');
  await app.page.getByRole('button', { name: 'Answer', exact: true }).click();
  expect(await model.asked()).toContain('At noon');
  await model.calls('files.write', { path: 'invitation.txt', content: 'Come on Saturday' });
  await app.page.getByRole('button', { name: 'Approve' }).waitFor();
  await app.quit();

  app = await launch();
  await app.tab('Inbox');
  await expect(app.page.getByRole('article')).toContainText('"content": "Come on Saturday"');
  await app.review('inbox-approval');
  const written = () =>
    withHarness(env, async (harness) => {
      const { runs, artifacts } = (await harness.agent(agent.id)).store;
      return existsSync(join(artifacts.folder(runs.list()[0].folder), 'invitation.txt'));
    });
  expect(await written()).toBe(false);
  await app.page.getByRole('button', { name: 'Approve' }).click();
  await model.calls('result.complete', { summary: 'The invitation is drafted.' });
  expect(await written()).toBe(true);
  await expect(app.page.getByRole('heading', { name: 'Nothing needs you' })).toBeVisible();
  await app.tab('Overview');
  await expect(app.page.getByText('The invitation is drafted.')).toBeVisible();
});

test('a run of the command line shows live, and being Autonomous takes no message', async ({
  launch,
  env,
  model,
}) => {
  const config = { model: model.settings.anthropic };
  const agent = await withHarness(env, (harness) =>
    addAgent(harness, 'Moth', { mode: 'Autonomous', config }),
  );
  const cli = spawn(
    process.execPath,
    [join(repoRoot, 'bin/toll-harness.js'), 'run', agent.configPath, '--goal', 'Count to 42'],
    {
      env,
      stdio: 'ignore',
    },
  );
  const exited = once(cli, 'exit');
  try {
    await model.asked();
    const app = await launch();
    await expect(app.page.getByText('Run by the command line or a service')).toBeVisible();
    await app.tab('Timeline');
    await model.calls('state.save', { checkpoint: { number: 42 } });
    await expect(app.page.getByRole('option', { name: /Noted its progress/ })).toBeVisible();

    for (let number = 1; number <= 7; number++)
      await model.calls('state.save', { checkpoint: { number } });
    const detail = app.page.getByRole('region', { name: 'Event detail' });
    await expect(detail.getByText('Message 15', { exact: true })).toBeVisible();
    await expect(detail.getByText('Message 2', { exact: true })).toBeHidden();
    await detail.getByRole('button', { name: 'Show 8 more messages' }).click();
    await expect(detail.getByText('Message 2', { exact: true })).toBeVisible();

    await expect(app.page.getByRole('textbox', { name: 'Message Moth' })).toBeDisabled();
    await expect(app.page.getByText('Autonomous runs take no messages')).toBeVisible();
    const { run } = await app.call('operator.status', { agentId: agent.id });
    const message = { agentId: agent.id, runId: run!.id, message: 'Stop at 41' };
    await expect(app.call('operator.message', message)).rejects.toThrow('Autonomous');

    await model.calls('result.complete', { summary: 'It is 42.' });
    await expect(app.page.getByRole('option', { name: /Finished: It is 42/ })).toBeVisible();
    expect(await exited).toEqual([0, null]);
  } finally {
    cli.kill();
  }
});
