import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { serviceManager } from '../../../src-main/service/managers.ts';
import { AgentService } from '../../../src-main/service/service.ts';
import { windowsLines } from '../../../src-main/service/unit-text.ts';
import { pythonFolder0x, pythonFolder1x, pythonUnit } from '../../support/python-folder.ts';
import { requireSystemPart } from '../../support/system-part.ts';
import { testTerminal } from '../../support/terminal.ts';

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

  test('Windows gets PowerShell lines', () => {
    expect(serviceManager({}, 'win32')).toBeUndefined();
    expect(windowsLines('Wren', spec)[0]).toContain(
      `set "ELECTRON_RUN_AS_NODE=1" && "/opt/Toll Harness/app" "market" "watch" "/R&D/Jo''s/agent.yaml"`,
    );
  });
});
