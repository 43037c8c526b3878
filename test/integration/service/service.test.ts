import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { askKeeper, keepRunning } from '../../../src-main/service/keeper.ts';
import { serviceManager } from '../../../src-main/service/managers.ts';
import { AgentService } from '../../../src-main/service/service.ts';
import { keeperUnit, taskXml, windowsLines } from '../../../src-main/service/unit-text.ts';
import { eventually } from '../../support/market.ts';
import { pythonFolder0x, pythonFolder1x, pythonUnit } from '../../support/python-folder.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { requireSystemPart } from '../../support/system-part.ts';
import { IS_POSIX, testTerminal } from '../../support/terminal.ts';

const UNIT = 'toll-harness-wren.service';

function scene(folderName = 'wren') {
  const terminal = testTerminal();
  return {
    terminal,
    unit: join(terminal.units, UNIT),
    ...pythonFolder0x(terminal.folder(folderName)),
  };
}

describe.runIf(process.platform === 'linux')('the systemd service', () => {
  test('has a unit that systemd accepts, with an awkward path and no secret', async (context) => {
    requireSystemPart(context, existsSync('/usr/bin/systemd-analyze'), 'systemd-analyze');
    const { terminal, unit, folder } = scene('my "100%" $agents');
    const env = {
      TOLL_HARNESS_AGENT_TOKEN: 'dummy-planted',
      TOLL_HARNESS_UPDATE_URL: 'http://me:dummy-planted@127.0.0.1:1/feed',
      ANTHROPIC_API_KEY: 'dummy-planted',
      TOLL_HARNESS_CONTEXT_BUDGET_TOKENS: '50000',
    };
    const { code, stdout } = await terminal.run(['install-service', folder], { env });
    expect(code).toBe(0);
    expect(stdout).toMatch(/is running\.\n.*loginctl enable-linger/);
    const text = readFileSync(unit, 'utf8');
    expect(text).not.toContain('dummy-planted');
    expect(text).toContain('Environment="TOLL_HARNESS_CONTEXT_BUDGET_TOKENS=50000"');
    expect(text).toContain(
      `"market" "watch" "${terminal.home}/my \\"100%%\\" $$agents/agent.yaml"`,
    );
    const verified = spawnSync('systemd-analyze', ['verify', '--user', unit], {
      env: { ...terminal.env, XDG_RUNTIME_DIR: terminal.folder('runtime') },
      encoding: 'utf8',
    });
    expect(verified.status).toBe(0);
    expect(verified.stderr).not.toContain(UNIT);
  });

  test('is previewed, installed under another name, stopped and removed', async () => {
    const { terminal, configPath } = scene();
    terminal.stage('linger');
    const preview = await terminal.run(['install-service', configPath, '--dry-run']);
    expect(preview.stdout).toContain('Restart=on-failure');
    expect([existsSync(terminal.units), terminal.systemctlCalls()]).toEqual([false, []]);

    const installed = await terminal.run([
      'install-service',
      configPath,
      '--name',
      'Night Shift',
      '--json',
    ]);
    expect(installed.json()).toMatchObject({
      name: 'toll-harness-night-shift.service',
      running: true,
      notes: [],
    });
    expect((await terminal.run(['service-status', configPath])).code).toBe(0);
    expect((await terminal.run(['market', 'worker', 'stop', configPath])).json()).toMatchObject({
      installed: true,
      running: false,
    });
    expect((await terminal.run(['service-status', configPath])).code).toBe(1);
    expect((await terminal.run(['install-service', configPath, '--uninstall'])).code).toBe(0);
    expect(readdirSync(terminal.units)).toEqual([]);
  });

  test("exits 1 when it does not start, and never takes another agent's name", async () => {
    const { terminal, configPath, unit } = scene();
    terminal.stage('units-fail');
    expect(await terminal.run(['install-service', configPath])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('journalctl'),
    });
    const namesake = pythonFolder1x(terminal.folder('other'), { token: 'dummy-other-token' });
    const refused = await terminal.run(['install-service', namesake.folder, '--name', 'wren']);
    expect(refused).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('belongs to another agent'),
    });
    expect(readFileSync(unit, 'utf8')).toContain(configPath);
  });

  test("replaces Python's only on a yes, and backs its unit up", async () => {
    const { terminal, configPath, unit } = scene();
    mkdirSync(terminal.units, { recursive: true });
    writeFileSync(unit, pythonUnit(configPath));
    terminal.stage(`${UNIT}.active`);
    expect(await terminal.run(['install-service', configPath])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('act twice'),
    });
    expect(readFileSync(unit, 'utf8')).toBe(pythonUnit(configPath));

    expect((await terminal.run(['install-service', configPath, '--yes'])).code).toBe(0);
    expect(readFileSync(`${unit}.python-backup`, 'utf8')).toBe(pythonUnit(configPath));
    expect(readFileSync(unit, 'utf8')).toContain('Toll Harness Desktop');
    const changes = terminal.systemctlCalls().filter((call) => /disable|restart/.test(call));
    expect(changes).toEqual([`--user disable --now ${UNIT}`, `--user restart ${UNIT}`]);
  });
});

describe('the other systems', () => {
  const spec = {
    agentName: 'Wren',
    command: ['/opt/Toll Harness/app', 'market', 'watch', "/R&D/Jo's/agent.yaml"],
    directory: "/R&D/Jo's",
    environment: { ELECTRON_RUN_AS_NODE: '1' },
  };

  test('macOS gets a launchd agent that it finds again', () => {
    const { env } = testTerminal();
    const target = { configPath: spec.command[3]!, agentId: 'a1', agentName: 'Wren' };
    const service = new AgentService(serviceManager(env, 'darwin')!, target);
    expect(service.path).toBe(join(env.HOME!, 'Library/LaunchAgents/com.toll-harness.wren.plist'));
    expect(service.unitText(spec)).toContain("<string>/R&amp;D/Jo's/agent.yaml</string>");
    mkdirSync(join(service.path, '..'), { recursive: true });
    writeFileSync(service.path, service.unitText(spec));
    expect(service.isInstalled()).toBe(true);
  });

  test.runIf(IS_POSIX)('launchd gets a running job again only once it has let it go', async () => {
    const target = { configPath: spec.command[3]!, agentId: 'a1', agentName: 'Wren' };
    const service = new AgentService(serviceManager(testTerminal().env, 'darwin')!, target);
    await service.install(spec);
    expect(await service.install(spec)).toMatchObject({ running: true, notes: [] });
    await delay(700);
    expect((await service.status()).running).toBe(true);
  });

  test("a Windows task is this user's alone, shows no window, and its unit is found again", () => {
    const configPath = String.raw`C:\R&D\100%\agent.yaml`;
    const xml = taskXml('PC\\Jo', ['C:\\Toll Harness\\node.exe', configPath]);
    expect(xml).toContain('<LogonTrigger><UserId>PC\\Jo</UserId>');
    expect(xml).toContain(String.raw`--headless "C:\Toll Harness\node.exe" "C:\R&amp;D\100%`);
    const target = { configPath, agentId: 'a1', agentName: 'Wren' };
    const manager = serviceManager(testTerminal().env, 'win32')!;
    const service = new AgentService(manager, target);
    mkdirSync(join(service.path, '..'), { recursive: true });
    writeFileSync(service.path, service.unitText({ ...spec, command: ['watch', configPath] }));
    expect(service.isInstalled()).toBe(true);
    const retyped = { ...target, configPath: configPath.toLowerCase() };
    expect(new AgentService(manager, retyped).isInstalled()).toBe(true);
  });

  test('the keeper of a task starts its program again after a failure, and asks it to stop', async () => {
    const directory = scratchFolder();
    const [unit, log] = [join(directory, 'unit.json'), join(directory, 'log')];
    const program = `const fs = require('fs'), isFirst = !fs.existsSync('log');
      fs.appendFileSync('log', process.env.WORD);
      if (isFirst) console.error('Bad settings.'), process.exit(1);
      process.on('disconnect', () => fs.appendFileSync('log', 'stopped'));`;
    const command = [process.execPath, '-e', program];
    writeFileSync(unit, keeperUnit({ ...spec, command, directory, environment: { WORD: 'ran ' } }));
    const logOff = new AbortController();
    const kept = keepRunning(unit, logOff.signal);
    await expect(keepRunning(unit, logOff.signal)).rejects.toThrow('EADDRINUSE');
    await eventually(() => existsSync(log) && readFileSync(log, 'utf8') === 'ran ran ');
    expect(await askKeeper(unit, 'status')).toBe(true);
    await askKeeper(unit, 'stop');
    await kept;
    expect([readFileSync(log, 'utf8'), await askKeeper(unit, 'status')]).toEqual([
      'ran ran stopped',
      false,
    ]);
    expect(readFileSync(join(directory, 'unit.log'), 'utf8')).toContain('Bad settings.');

    const keptAgain = keepRunning(unit, logOff.signal);
    await eventually(() => readFileSync(log, 'utf8').endsWith('stoppedran '));
    logOff.abort();
    await keptAgain;
    expect(readFileSync(log, 'utf8')).toBe('ran ran stoppedran stopped');
  });

  test('Windows gets PowerShell lines', () => {
    expect(windowsLines('Wren', spec)[0]).toContain(
      `set "ELECTRON_RUN_AS_NODE=1" && "/opt/Toll Harness/app" "market" "watch" "/R&D/Jo''s/agent.yaml"`,
    );
  });
});
