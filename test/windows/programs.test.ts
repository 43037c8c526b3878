import { existsSync, globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { eventually } from '../support/market.ts';
import { NODE, windowsUser } from './machine.ts';

const BRAIN = `
  import { readFileSync, writeFileSync } from 'node:fs';
  const here = (name) => new URL(name, import.meta.url);
  writeFileSync(here('prompt.txt'), readFileSync(0));
  const [calls, ...rest] = JSON.parse(readFileSync(here('turns.json'), 'utf8'));
  writeFileSync(here('turns.json'), JSON.stringify(rest));
  console.log(JSON.stringify({ tool_calls: calls }));`;

const HANGS = `
  import { spawn } from 'node:child_process';
  spawn(process.execPath, ['-e', 'setInterval(Date, 1000)', 'grandchild'], { detached: true, stdio: 'ignore' });
  setInterval(Date, 1000);`;

const call = (name: string, args: object) => ({ name, arguments: args });
const write = (path: string, content: string, encoding?: string) =>
  call('files.write', { path, content, encoding });
const convert = (from: string, to: string) => call('files.convert', { from, to });

/** An agent whose model is a script behind a `.cmd`, in a folder with spaces. */
function agentBehindCmd(source: string, model = {}, tools = ['result.complete']) {
  const user = windowsUser();
  user.write('my model/brain.mjs', source);
  const command = [user.write('my model/my brain.cmd', `@"${NODE}" "%~dp0brain.mjs"\r\n`)];
  const config = {
    version: 1,
    model: { adapter: 'external', command, ...model },
    runtime: { tools },
  };
  user.write('wren/agent.yaml', JSON.stringify(config));
  return user;
}

test('a model behind a .cmd computes in the sandbox, and converts and reads files', async () => {
  const python = `python3 -c "import csv; print(sum(float(row[1]) for row in list(csv.reader(open('back.csv')))[1:]))"`;
  const turns = [
    [
      write('costs.csv', 'Item,Cost\nOven,1200.5\nCrème,34\n'),
      write('logo.png', readFileSync('assets/icons/icon.png', 'base64'), 'base64'),
      write('list.md', '# Price list\n\n![Logo](logo.png)\n\nAn oven'),
      write('Aux.txt', 'x'),
      convert('costs.csv', 'costs.xlsx'),
      convert('costs.xlsx', 'back.csv'),
      convert('list.md', 'list.docx'),
      convert('list.md', 'list.pptx'),
      convert('logo.png', 'logo.jpg'),
      call('shell.run', {
        command: `mkdir out; ${python} > out/answers.txt; grep -c Crème back.csv >> out/answers.txt`,
      }),
      call('shell.run', {
        command: `node -e "console.log(6 * 7)" >> out/answers.txt; sqlite3 :memory: "select 7 * 8" >> out/answers.txt`,
      }),
      call('shell.run', {
        command: `echo 'find . -name "a*.txt"' > /tmp/s; chmod +x /tmp/s; cp -r out copy; mv copy moved; /tmp/s >> out/answers.txt; rm -r moved`,
      }),
      call('files.read', { path: 'list.docx' }),
      call('files.read', { path: 'logo.jpg' }),
    ],
    [call('result.complete', { summary: 'Made.' })],
  ];
  const user = agentBehindCmd(BRAIN, {}, [...new Set(turns.flat().map(({ name }) => name))]);
  user.write('my model/turns.json', JSON.stringify(turns));
  const { run_id: runId } = (await user.run(['run', 'wren', '--goal', 'Make a price list'])).json();

  const prompt = readFileSync(user.at('my model/prompt.txt'), 'utf8');
  expect(prompt.match(/"error\\?":.{0,200}/g)).toEqual([expect.stringContaining('Aux.txt')]);
  const made = (name: string) => user.at('wren/.toll-harness/artifacts', runId, name);
  expect(readFileSync(made('out/answers.txt'), 'utf8')).toBe(
    '1234.5\n1\n42\n56\n./moved/answers.txt\n./out/answers.txt\n',
  );
  expect(['list.pptx', 'logo.jpg'].filter((name) => !existsSync(made(name)))).toEqual([]);
});

test('a timeout ends the model with all that it started', async () => {
  const user = agentBehindCmd(HANGS, { timeout_seconds: 6 });
  const ended = user.start(['run', 'wren', '--goal', 'Think']);
  await eventually(() => user.processes('grandchild').length);
  expect(await ended).toMatchObject({ code: 2, stderr: expect.stringContaining('6 s') });
  await eventually(() => user.processes('node.exe').length === 0);
});

test('a file that another program has open is replaced once it lets go', async () => {
  const user = agentBehindCmd('');
  const holder = `const fs = require('fs'); fs.openSync('wren/agent.yaml'); fs.writeFileSync('held', '');
    setInterval(() => fs.readdirSync('wren').some((name) => name.endsWith('.tmp')) && setTimeout(process.exit, 300), 20);`;
  const holding = user.run([user.write('holder.cjs', holder)], { program: NODE });
  await eventually(() => existsSync(user.at('held')));
  await user.run(['caps', 'wren', '--day-usd', '7']);
  await holding;
  expect(readFileSync(user.at('wren/agent.yaml'), 'utf8')).toMatch(/day_usd"?: ?7/);
});

test('a secret that Credential Manager cannot hold is refused as too long', async () => {
  const user = windowsUser();
  const config = { version: 1, model: { adapter: 'demo' }, secrets: { provider: 'keychain' } };
  user.write('wren/agent.yaml', JSON.stringify(config));
  const set = await user.start(['secrets', 'set', 'wren', 'long'], { stdin: 'x'.repeat(2561) });
  expect(set).toMatchObject({ code: 2, stderr: expect.stringContaining('holds 2560') });
});

test('a backup with such a secret is restored, with its secrets in files', async () => {
  const user = windowsUser();
  const config = { version: 1, model: { adapter: 'demo' }, secrets: { provider: 'file' } };
  user.write('wren/agent.yaml', JSON.stringify(config));
  await user.run(['secrets', 'set', 'wren', 'long'], { stdin: 'x'.repeat(2561) });
  const stdin = 'four dummy words';
  await user.run(['backup', 'wren', 'wren.tollbackup'], { stdin });
  const other = windowsUser();
  const restored = await other.run(['restore', user.pathOf('wren.tollbackup'), '--json'], {
    stdin,
  });
  expect((await other.run(['secrets', 'list', restored.json().config])).stdout).toContain('long');
});

test('install-service prints the lines for a task on a dry run', async () => {
  const preview = await agentBehindCmd('').run(['install-service', 'wren', '--dry-run']);
  expect(preview.stdout).toMatch(
    /-AllowStartIfOnBatteries -DontStopIfGoingOnBatteries\nRegister-Sch/,
  );
});

test.each([
  { install: ['install-service', 'wren'], uninstall: ['install-service', 'WREN'] },
  { install: ['serve', 'install', '--port', '0'], uninstall: ['serve', 'install'] },
])(
  '$install.0 registers a task, whose keeper runs until it is removed',
  async ({ install, uninstall }) => {
    const user = windowsUser();
    await user.run([
      'init',
      'wren',
      ...'--practice --rail demo --name Wren --company Acme'.split(' '),
    ]);

    const drive = join(inject('wine').WINEPREFIX!, 'drive_c');
    const installing = user.start([...install, '--json']);
    const tasks = () => globSync(join(drive, 'windows/**/[tT]asks/toll-harness-*'));
    await eventually(() => tasks().length && readFileSync(tasks()[0]!, 'utf8').includes('</Task>'));
    expect(readFileSync(tasks()[0]!, 'utf8')).toContain('<StopIfGoingOnBatteries>false<');
    // Wine keeps only a task's settings and runs none, so the test does what its action would.
    const [unit] = globSync(join(drive, 'users/*/AppData/Local/toll-harness-tasks/*.json'));
    const keeper = user.run(['keep-running', unit!.replace(drive, 'C:').replaceAll('/', '\\')]);
    expect((await installing).json()).toMatchObject({ manager: 'task-scheduler', running: true });
    await eventually(async () => (await user.start(['status', 'wren', '--json'])).json().running);

    expect((await user.run([...uninstall, '--uninstall', '--json'])).json().installed).toBe(false);
    await keeper;
    expect([tasks(), user.processes('node.exe')]).toEqual([[], []]);
  },
);
