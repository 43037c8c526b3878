import { rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createProgram } from '../../../src-main/cli/program.ts';
import { printable } from '../../../src-main/cli/output.ts';
import { examineAgent } from '../../../src-main/doctor/doctor.ts';
import { VERSION } from '../../../src-shared/product.ts';
import { testAgent, writeAgentFile } from '../../support/agent.ts';
import { startTestBench } from '../../support/practice.ts';
import { testTerminal } from '../../support/terminal.ts';

const model = {
  adapter: 'external',
  command: [process.execPath, join(import.meta.dirname, '../../support/goal-model.ts')],
};

describe('the command line', () => {
  test('prints its version, and one line with exit 2 for bad usage or a broken file', async () => {
    const { run } = testTerminal();
    const broken = writeAgentFile({ runtime: { max_iterations: 'many' } });
    const [version, unknown, noGoal, badFile] = await Promise.all([
      run(['--version']),
      run(['stauts']),
      run(['run', broken]),
      run(['run', broken, '--goal', 'x']),
    ]);
    expect(version).toMatchObject({ code: 0, stdout: `${VERSION}\n` });
    for (const result of [unknown, noGoal, badFile]) {
      expect(result).toMatchObject({
        code: 2,
        stdout: '',
        stderr: expect.stringMatching(/^error: .*\n$/),
      });
    }
    expect(badFile.stderr).toContain(`${broken}, line 5: runtime.max_iterations`);
  });

  test('describes every command', () => {
    const undescribed = (command: ReturnType<typeof createProgram>): string[] => [
      ...(command.description() ? [] : [command.name()]),
      ...command.commands.flatMap(undescribed),
    ];
    expect(undescribed(createProgram())).toEqual([]);
  });

  test("lets no stranger's text steer the terminal", () => {
    expect(printable('a\u001b[2Jb\u001b]0;title\u0007c\u009b1m\r\u202ed\n\te')).toBe('abc1md\n\te');
  });
});

test('an owner with no screen answers a question through status, inbox, human message and resume', async () => {
  const { run } = testTerminal();
  const config = writeAgentFile({ model, runtime: { autonomy: 'supported' } });
  const waiting = await run(['run', config, '--goal', 'Please ask me where to go.']);
  expect(waiting.code).toBe(0);
  const { run_id: id, status } = waiting.json();
  expect(status).toBe('waiting');

  const [needed, inbox] = await Promise.all([
    run(['status', config, '--json']),
    run(['inbox', config]),
  ]);
  expect([needed.code, needed.json().needs_owner]).toEqual([1, true]);
  expect(inbox.stdout).toContain(`Which city?\n  $ toll-harness human message ${config} ${id}`);

  expect((await run(['human', 'message', config, id, 'Oslo'])).code).toBe(0);
  expect((await run(['operator', 'message', config, id, 'Be quick.'])).json()).toMatchObject({
    kind: 'operator.message',
  });
  const done = await run(['run', config, '--resume', id]);
  expect(done.json()).toMatchObject({
    status: 'completed',
    observed_mode: 'supported',
    checkpoint: { data: { number: 42 } },
  });
  const [observed, calm] = await Promise.all([
    run(['operator', 'observe', config, id]),
    run(['status', config]),
  ]);
  expect(observed.json().run).toMatchObject({ id, status: 'completed' });
  expect(calm).toMatchObject({ code: 0, stdout: expect.stringContaining('stopped') });
});

test('pause and resume reach every listed agent, and a broken folder is only its own problem', async () => {
  const terminal = testTerminal();
  const home = terminal.env.TOLL_HARNESS_HOME;
  const { agent } = await testAgent({ home });
  rmSync((await testAgent({ home })).configPath);

  await terminal.run(['pause', '--all']);
  expect(agent.isPaused()).toBe(true);
  const status = await terminal.run(['status', '--all', '--json']);
  expect(status.code).toBe(1);
  expect(status.json().agents).toMatchObject([
    { paused: true },
    { problem: { code: 'config_missing' } },
  ]);
  expect((await terminal.run(['resume', agent.configPath, '--json'])).json()).toMatchObject({
    paused: false,
  });
  expect(agent.isPaused()).toBe(false);
});

test('a reached cap and a line that is gone are each mended by the command that the inbox names', async () => {
  const terminal = testTerminal();
  const config = { controls: { spend: { day_tokens: 0, deal_usd: 1 } } };
  const { agent, configPath } = await testAgent({ home: terminal.env.TOLL_HARNESS_HOME, config });
  const { run_id: id } = await agent.goals.run('Save a checkpoint, then complete.');
  const line = { line: 'items' };
  agent.store.inbox.raise({
    key: 'gone',
    kind: 'line',
    title: 'Gone',
    body: '',
    needsOwner: true,
    data: line,
  });
  const { notices } = (await terminal.run(['inbox', configPath, '--json'])).json();
  expect(notices.flatMap(({ commands }: { commands: string[] }) => commands).sort()).toEqual([
    `toll-harness caps ${configPath} --day-tokens AMOUNT`,
    `toll-harness market line ${configPath} items`,
  ]);

  const flags = [
    '--day-tokens',
    '900000',
    '--deal-usd',
    'none',
    '--all-agents-day-usd',
    '20',
    '--reserve-percent',
    '50',
    '--json',
  ];
  expect((await terminal.run(['caps', configPath, ...flags])).json()).toEqual({
    day_usd: null,
    deal_usd: null,
    day_tokens: 900_000,
    all_agents_day_usd: 20,
    reserve_percent: 50,
  });
  await terminal.run(['market', 'line', configPath, 'items']);
  await expect.poll(() => agent.config().toll_bench.line, { timeout: 30_000 }).toBe('items');
  expect((await agent.goals.resume(id)).status).toBe('completed');
});

test.each([
  ['model.module', { model: { adapter: 'module', module: './misfit.mjs' } }],
  ['providers.email_module', { providers: { email: 'module', email_module: './misfit.mjs' } }],
  ['toll_bench.module', { toll_bench: { module: './misfit.mjs' } }],
])('a %s that does not fit stops doctor, run and watch at the start', async (key, settings) => {
  const bench = await startTestBench();
  const { run } = testTerminal();
  const module = 'toll_bench' in settings ? settings.toll_bench : {};
  const toll_bench = { connected: true, base_url: bench.url, ...module };
  const config = writeAgentFile({ model, ...settings, toll_bench });
  writeFileSync(join(dirname(config), 'misfit.mjs'), 'export default () => ({});');
  for (const command of [['doctor'], ['run', '--goal', 'x'], ['market', 'watch']]) {
    expect(await run([...command, config])).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(new RegExp(`^error: ${key}.*misfit\\.mjs.*\n$`)),
    });
  }
  expect(bench.requests).toEqual([]);
});

describe('doctor', () => {
  test('passes an agent that uses no AWS, and names the fix for a missing key until it is stored', async () => {
    const { run } = testTerminal();
    const keyless = writeAgentFile({ model: { adapter: 'anthropic' } });
    const [healthy, ill] = await Promise.all([
      run(['doctor', writeAgentFile({ model })]),
      run(['doctor', keyless]),
    ]);
    expect([healthy.code, ill.code]).toEqual([0, 1]);
    expect(ill.json().checks).toContainEqual(
      expect.objectContaining({
        name: 'model',
        status: 'failed',
        fix: expect.stringContaining('secrets set'),
      }),
    );
    expect(
      (await run(['secrets', 'set', keyless, 'anthropic_api_key'], { stdin: 'dummy-key\n' })).code,
    ).toBe(0);
    expect((await run(['doctor', keyless])).code).toBe(0);
  });

  test('tells a refused token from a bench that is down, and writes nothing to the bench', async () => {
    const bench = await startTestBench();
    const { agent } = await testAgent({
      config: { toll_bench: { connected: true, base_url: bench.url } },
    });
    const failures = async () =>
      (await examineAgent(agent)).checks.filter(({ status }) => status === 'failed');
    await agent.secrets.set('book_of_houses_agent_token', 'not-a-real-token');
    expect(await failures()).toMatchObject([
      { name: 'token', fix: expect.stringContaining('--resume --registered') },
    ]);
    expect(bench.requests.filter(({ method }) => !/^(GET|HEAD)$/.test(method))).toEqual([]);
    await agent.secrets.set('book_of_houses_agent_token', (await bench.registerAgent()).token);
    expect(await failures()).toEqual([]);
    bench.faults.add({ kind: 'server-error' });
    expect((await failures())[0]).toMatchObject({
      name: 'bench',
      fix: expect.stringContaining('network'),
    });
  });
});
