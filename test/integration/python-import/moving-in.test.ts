import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  copyFileSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  truncateSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, onTestFinished, test } from 'vitest';
import { backUpForMove } from '../../../src-main/backup/move.ts';
import { joinCommandLine } from '../../../src-main/config/command-line.ts';
import {
  importFromPython,
  previewImport,
  takeImportNews,
} from '../../../src-main/python-import/import.ts';
import { createDemoBrain } from '../../../src-main/rails/demo/index.ts';
import type { Rail } from '../../../src-main/runtime/rail.ts';
import { testAgent, testHarness } from '../../support/agent.ts';
import { requireKeychain } from '../../support/keychain.ts';
import { startTestBench } from '../../support/practice.ts';
import {
  DONE_RUN,
  PYTHON_ID,
  WAITING_RUN,
  WAKE_AT,
  addPythonEvents,
  fingerprints,
  pythonFolder0x,
  pythonFolder1x,
  pythonUnit,
  writePrivate,
} from '../../support/python-folder.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { CLI, testTerminal } from '../../support/terminal.ts';

function inPython(databasePath: string, work: (database: Sqlite.Database) => unknown) {
  const database = new Sqlite(databasePath);
  work(database);
  database.close();
}

describe('first use of a 0.x folder', () => {
  test('brings in its history and its place in the market', async () => {
    const { agent } = await testAgent({ configPath: pythonFolder0x(scratchFolder()).configPath });
    const { runs, journal } = agent.store;
    expect(takeImportNews(agent)?.report).toEqual({
      counts: {
        runs: 2,
        events: 7,
        checkpoints: 1,
        knowledge: 1,
        timers: 1,
        reviewedWants: 2,
        guardedWork: 1,
        itemCursor: 0,
        unsentAnswers: 0,
      },
      problems: [],
    });
    expect(runs.get(DONE_RUN)).toMatchObject({ status: 'completed', result: { summary: 'Ada' } });
    expect(runs.get(WAITING_RUN)).toMatchObject({
      status: 'waiting',
      dueAt: WAKE_AT * 1000,
      timerNote: 'Check fares',
    });
    expect(runs.knowledge(PYTHON_ID).data).toEqual({ tuner: 'Ada' });
    expect(agent.market.loopGuard().states).toMatchObject([
      { work_key: 'deal_step:t1:p1:d1:s1', parked: true, reason: 'The outcome was refused.' },
    ]);
    const events = journal.read({ run: DONE_RUN });
    expect(events).toMatchObject(
      Array(3).fill({ marks: ['imported'], time: expect.stringMatching(/^2026-09-01/) }),
    );
    expect(JSON.stringify(events)).not.toContain('dummy-python-token');
  });

  test('lets a waiting run go on from its checkpoint', async () => {
    const prompts: string[] = [];
    const brain = createDemoBrain();
    const rail: Rail = {
      ...brain,
      invoke: (request, signal) => (
        prompts.push(JSON.stringify(request.messages)),
        brain.invoke(request, signal)
      ),
    };
    const { agent } = await testAgent({
      configPath: pythonFolder0x(scratchFolder()).configPath,
      rail,
    });
    expect((await agent.goals.resume(WAITING_RUN)).status).toBe('completed');
    for (const carried of ['city', 'Ada', 'state.save']) expect(prompts[0]).toContain(carried);
    expect(prompts[0]).not.toContain('before the save');
  });

  test('can be repeated: only what Python added comes in, and a reset stays reset', async () => {
    const { configPath, databasePath } = pythonFolder0x(scratchFolder());
    const first = await testAgent({ configPath });
    takeImportNews(first.agent);
    first.agent.market.resetLoopGuard('deal_step:t1:p1:d1:s1');
    expect(Object.values((await importFromPython(first.agent)).counts)).toEqual(Array(9).fill(0));
    await first.harness.close();

    inPython(databasePath, (database) => {
      addPythonEvents(database, WAITING_RUN, [
        ['run.finished', { status: 'completed', result: { summary: 'Oslo' } }],
      ]);
      database.exec("UPDATE runs SET status = 'completed'");
    });
    const { agent } = await testAgent({ configPath });
    expect(takeImportNews(agent)?.report.counts).toMatchObject({
      runs: 0,
      events: 1,
      guardedWork: 0,
    });
    expect(agent.store.runs.get(WAITING_RUN)).toMatchObject({ status: 'completed', dueAt: null });
    expect(agent.market.loopGuard().states).toEqual([]);
  });
});

describe('a damaged database', () => {
  function largeFolder() {
    const folder = pythonFolder0x(scratchFolder());
    const filler = Array<[string, object]>(400).fill([
      'human.message',
      { message: 'x'.repeat(500) },
    ]);
    inPython(folder.databasePath, (database) =>
      addPythonEvents(database, DONE_RUN, [...filler, ['human.message', { message: 'last' }]]),
    );
    return folder;
  }

  test('with a ruined page gives the rows on both sides of it, and says so', async () => {
    const { configPath, databasePath } = largeFolder();
    const bytes = readFileSync(databasePath);
    const page = Math.floor(bytes.indexOf('x'.repeat(500), bytes.length / 2) / 4096) * 4096;
    writeFileSync(databasePath, bytes.fill(0xff, page, page + 4096));
    const { agent } = await testAgent({ configPath });
    const { counts, problems } = await importFromPython(agent);
    expect(counts.events).toBeGreaterThan(390);
    expect(counts.events).toBeLessThan(408);
    expect(problems).toEqual([expect.stringContaining('part of its events is damaged')]);
    expect(agent.store.journal.read({ run: DONE_RUN }).at(-1)?.payload).toEqual({
      message: 'last',
    });
  });

  test('that is cut short in the middle of a page gives its beginning', async () => {
    const { configPath, databasePath } = largeFolder();
    truncateSync(databasePath, Math.floor(statSync(databasePath).size / 8192) * 4096 + 2048);
    const { counts, problems } = await importFromPython((await testAgent({ configPath })).agent);
    expect(counts).toMatchObject({ runs: 2, knowledge: 1 });
    expect(counts.events).toBeGreaterThan(100);
    expect(problems).toEqual([
      expect.stringContaining('part of its events is damaged'),
      expect.stringMatching(/\d of its events could not be understood/),
    ]);
  });

  test('that is no database at all costs only the history', async () => {
    const { configPath, databasePath } = pythonFolder0x(scratchFolder());
    writeFileSync(databasePath, 'not a database, '.repeat(100));
    const { agent } = await testAgent({ configPath });
    expect(agent.store.inbox.list()[0]?.body).toMatch(
      /reviewed wants: 2.*\nNothing could be read from/,
    );
  });
});

test.each([
  ['0.x', pythonFolder0x, 'attention'],
  ['1.x', pythonFolder1x, 'items'],
])(
  'a %s folder finishes a deal, and its files stay byte for byte',
  async (_version, layOut, line) => {
    const bench = await startTestBench();
    const { token } = await bench.registerAgent();
    const { folder, configPath } = layOut(scratchFolder(), { url: bench.url, token });
    const before = fingerprints(folder);
    const want = await bench.postWant({ script: {} });
    const { agent, harness } = await testAgent({ configPath, rail: createDemoBrain() });
    agent.start({ intervalSeconds: 0.05 });
    await bench.untilDelivered(want.id);
    await harness.close();
    expect(bench.requestsTo(`/me/${line}`).length).toBeGreaterThan(0);
    expect(fingerprints(folder)).toMatchObject(before);
  },
);

describe('a 1.x folder', () => {
  test('goes on from its cursor, and sends its unsent answer under the same key', async () => {
    const bench = await startTestBench();
    const { configPath, data } = pythonFolder1x(scratchFolder(), {
      url: bench.url,
      token: (await bench.registerAgent()).token,
    });
    const key = `ans-${'c'.repeat(40)}`;
    writePrivate(join(data, 'cursor.json'), '{"after":"41","done":["it_42"]}');
    writePrivate(
      join(data, 'outbox/it_42.json'),
      JSON.stringify({ key, answer: { reply: 'By noon.' } }),
    );
    writePrivate(join(data, 'outbox/it_43.json'), '{"cut');
    const { agent } = await testAgent({ configPath, rail: createDemoBrain() });
    expect(takeImportNews(agent)?.report.problems).toEqual([expect.stringContaining('it_43.json')]);
    await agent.asRunner(() => agent.market.once({ waitSeconds: 0 }, new AbortController().signal));
    expect(bench.requestsTo('/items/it_42/answer')).toMatchObject([
      { body: { reply: 'By noon.' }, headers: { 'idempotency-key': key } },
    ]);
    expect(bench.requestsTo('/me/items', 'GET')[0]?.query.after).toBe('41');
  });

  test('that was upgraded from 0.x gets the history that 1.x left behind', async () => {
    const { folder, configPath } = pythonFolder0x(scratchFolder());
    copyFileSync(configPath, join(folder, 'agent.0x.yaml'));
    pythonFolder1x(folder);
    const { agent } = await testAgent({ configPath });
    expect(agent.store.runs.knowledge(agent.config().runtime.knowledge_namespace!).data).toEqual({
      tuner: 'Ada',
    });
    expect(readdirSync(agent.store.artifacts.folder(DONE_RUN))).toEqual(['notes.txt']);
  });
});

test('the preview lists what will differ and what would run, and writes nothing', async () => {
  const { machine } = testHarness({ env: { ...process.env, TOLL_HARNESS_WAKES_DIR: '/wakes' } });
  const { folder } = pythonFolder0x(scratchFolder());
  const before = fingerprints(folder);
  expect(
    (await previewImport(machine, folder)).differences.map(({ key, fate }) => `${key} ${fate}`),
  ).toEqual([
    'model.adapter changed',
    'fleet.database changed',
    'fleet.stall_threshold ignored',
    'toll_bench.thinking ignored',
    'TOLL_HARNESS_WAKES_DIR ignored',
  ]);
  expect(fingerprints(folder)).toEqual(before);
  const newer = await previewImport(machine, pythonFolder1x(scratchFolder()).folder);
  expect(newer.differences.map(({ key }) => key)).toEqual([
    'agent.wake',
    'TOLL_ITEM_ID',
    'agent.wake.own_tools',
    'update',
    'TOLL_HARNESS_WAKES_DIR',
  ]);
});

test('import asks before it trusts a folder that names a command', async () => {
  const terminal = testTerminal();
  const folder = terminal.folder('stranger');
  writeFileSync(join(folder, 'agent.yaml'), 'version: 2\nagent: {command: [./answer, --now]}');
  expect(await terminal.run(['import', folder])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('would run ./answer --now'),
  });
  expect(readdirSync(folder)).toEqual(['agent.yaml']);
  expect((await terminal.run(['import', folder, '--yes'])).code).toBe(0);
});

describe.runIf(process.platform === 'linux')('while Python has the agent', () => {
  test('as a service, no second watcher starts until the owner has it stopped', async () => {
    const terminal = testTerminal();
    const bench = await startTestBench();
    const { configPath } = pythonFolder0x(terminal.folder('wren'), {
      url: bench.url,
      token: (await bench.registerAgent()).token,
    });
    const unit = join(terminal.units, 'toll-harness-renamed.service');
    mkdirSync(terminal.units, { recursive: true });
    writeFileSync(unit, pythonUnit(configPath));
    const watch = ['market', 'watch', configPath, '--once', '--wait', '0'];

    const refused = await terminal.run(watch);
    expect(refused.code).toBe(2);
    expect(refused.stderr).toMatch(
      /own tools.*toll-harness-renamed\.service is installed.*--stop-python/s,
    );
    expect(bench.requestsTo('/me/attention')).toEqual([]);
    const imported = await terminal.run(['import', configPath, '--stop-python', '--json']);
    expect(imported.json().unit_backups).toEqual([`${unit}.python-backup`]);
    expect((await terminal.run(watch)).code).toBe(0);
  });

  test('in a terminal, it is found by its command line, and only for its own agent', async () => {
    const { folder, configPath } = pythonFolder0x(scratchFolder());
    const words = ['--', '-m', 'toll_harness.cli', 'market', 'watch', 'agent.yaml'];
    const watcher = spawn(process.execPath, ['-e', 'process.stdin.resume()', ...words], {
      cwd: folder,
    });
    onTestFinished(() => void watcher.kill());
    await once(watcher, 'spawn');
    const { agent } = await testAgent({ configPath });
    const other = await testAgent({ configPath: pythonFolder0x(scratchFolder()).configPath });
    const work = async () => 'worked';

    await expect(agent.asRunner(work)).rejects.toThrow(`process ${watcher.pid}`);
    const move = backUpForMove(agent, join(scratchFolder(), 'a.tollbackup'), 'four dummy words');
    await expect(move).rejects.toThrow(`process ${watcher.pid}`);
    expect(agent.summary().needsOwner).toBeGreaterThan(0);
    expect(await other.agent.asRunner(work)).toBe('worked');
    watcher.kill();
    await once(watcher, 'exit');
    expect(await agent.asRunner(work)).toBe('worked');
  });
});

describe('moving the secrets', () => {
  test('leaves the files alone when there is no keychain', async () => {
    const terminal = testTerminal();
    const { folder } = pythonFolder0x(terminal.folder('wren'));
    const before = fingerprints(folder);
    expect(await terminal.run(['import', folder, '--move-secrets'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('No keychain'),
    });
    expect(fingerprints(folder)).toMatchObject(before);
  });

  test('puts them in a real keychain and removes the files', async (context) => {
    requireKeychain(context);
    const terminal = testTerminal();
    const { folder, data } = pythonFolder0x(terminal.folder('wren'));
    const cli = (...args: string[]) => joinCommandLine([process.execPath, CLI, ...args]);
    const script = [
      'printf pw | gnome-keyring-daemon --unlock --components=secrets >/dev/null 2>&1',
      `${cli('import', folder, '--move-secrets')} >&2`,
      cli('secrets', 'list', folder, '--json'),
    ].join(' && ');
    const env = { XDG_RUNTIME_DIR: terminal.folder('runtime') };
    const { json } = await terminal.start(['--', 'sh', '-c', script], {
      program: ['dbus-run-session'],
      env,
    }).ended;
    expect(json()).toEqual({ location: 'keychain', names: ['book_of_houses_agent_token'] });
    expect(readdirSync(join(data, 'secrets'))).toEqual([]);
  });
});
