import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { electronFlags, requireElectron } from '../support/electron-binary.ts';
import { requireSystemPart } from '../support/system-part.ts';
import { addAgent, withHarness } from './support/agents.ts';
import { expect, repoRoot, test } from './support/app.ts';

test('the log takes an uncaught error without its key, and opens from the settings', async ({
  launch,
}) => {
  const app = await launch();
  const opened = await app.electron.evaluateHandle(({ shell }) => {
    const paths: string[] = [];
    shell.openPath = async (path) => (paths.push(path), '');
    return paths;
  });
  const { home } = await app.call('app.settings', {});
  await app.chooseInMenu('Settings…');
  const button = app.page.getByRole('button', { name: 'Open log' });
  await button.scrollIntoViewIfNeeded();
  await app.review('app-settings-log');
  await button.click();
  await expect(app.page.getByText('Nothing has been logged yet.').first()).toBeVisible();

  await app.electron.evaluate(() => {
    setTimeout(() => {
      throw new Error('Refused sk-abcdefghijklmnopqrstuv');
    });
  });
  const file = join(home, 'harness.log');
  await expect.poll(() => existsSync(file)).toBe(true);
  expect(readFileSync(file, 'utf8')).toContain('Uncaught in the app: Error: Refused [REDACTED]');
  await button.click();
  await expect.poll(() => opened.jsonValue()).toEqual([file]);
});

test('the window is locked down, keeps its settings and size, and survives a crash', async ({
  launch,
  env,
  home,
}) => {
  const agent = await withHarness(env, (harness) => addAgent(harness, 'Wren'));
  const app = await launch();
  const { page, electron } = app;

  await test.step('the page has no Node, no network, no permissions and no other window', async () => {
    const reach = await page.evaluate(async () => ({
      node: ['require', 'process'].filter((name) => name in globalThis),
      bridge: Object.keys(window.toll),
      fetch: await fetch('http://127.0.0.1:1/').then(
        () => 'allowed',
        () => 'refused',
      ),
      notifications: await Notification.requestPermission(),
      popup: window.open('http://127.0.0.1:1/'),
    }));
    expect(reach).toEqual({
      node: [],
      bridge: ['invoke', 'onPush'],
      fetch: 'refused',
      notifications: 'denied',
      popup: null,
    });
    const inlineScriptRan = await page.evaluate(() => {
      document.head.append(
        Object.assign(document.createElement('script'), { text: 'window.ran = true' }),
      );
      return 'ran' in window;
    });
    expect(inlineScriptRan).toBe(false);
    const preferences = await electron.evaluate(({ BrowserWindow }) => {
      const { webContents } = BrowserWindow.getAllWindows()[0];
      return {
        ...webContents.getLastWebPreferences(),
        spelling: webContents.session.spellCheckerEnabled,
      };
    });
    expect(preferences).toMatchObject({
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spelling: false,
    });
  });

  await test.step('commands are checked for their name, their arguments and their sender', async () => {
    await expect(app.call('constructor', {})).rejects.toThrow('no such command');
    await expect(app.call('agent.pause', { agentId: 7 })).rejects.toThrow('agentId');
    await expect(
      app.call('files.preview', { agentId: agent.id, sha256: '../agent.yaml' }),
    ).rejects.toThrow('no copy');
    const reply = await electron.evaluate(
      async ({ BrowserWindow }, [preload, url]) => {
        const other = new BrowserWindow({ show: false, webPreferences: { preload } });
        await other.loadURL(url.replace('index', 'absent')).catch(() => undefined);
        const reply = await other.webContents.executeJavaScript(`toll.invoke('agents.list', {})`);
        other.destroy();
        return reply;
      },
      [join(repoRoot, 'dist/preload.cjs'), page.url()],
    );
    expect(reply).toMatchObject({ ok: false, problem: { code: 'untrusted-sender' } });
  });

  await test.step('app settings take effect', async () => {
    await app.chooseInMenu('Settings…');
    const cap = page.getByRole('textbox', { name: /Daily cap/ });
    await cap.fill('-3');
    await cap.press('Enter');
    await expect(page.getByRole('alert')).toContainText('Type an amount in dollars');
    await cap.fill('12,50');
    await cap.press('Enter');
    await expect.poll(() => withHarness(env, async (harness) => harness.allAgentsCap())).toBe(12.5);
    await page.getByRole('switch', { name: 'Notify me: Delivered' }).click();
    await expect(page.getByRole('switch', { name: 'Notify me: Delivered' })).not.toBeChecked();
    await app.review('app-settings');

    if (process.platform !== 'linux') return;
    const autostart = join(home, '.config/autostart/toll-harness-desktop.desktop');
    const login = page.getByRole('switch', { name: 'Launch at login' });
    await login.click();
    await expect(login).toBeChecked();
    expect(readFileSync(autostart, 'utf8')).toMatch(/^Exec=.*"--hidden"$/m);
    await login.click();
    await expect(login).not.toBeChecked();
    expect(existsSync(autostart)).toBe(false);
  });

  await test.step('waking from sleep has the agents try again', async () => {
    await withHarness(env, async (harness) => {
      const watched = await harness.agent(agent.id);
      const nudged = new Promise<void>((resolve) => watched.onNudge(resolve));
      await electron.evaluate(({ powerMonitor }) => powerMonitor.emit('resume'));
      await nudged;
    });
  });

  await test.step('a second launch reopens the closed window at its size', async () => {
    const size = () =>
      electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getSize());
    await electron.evaluate(({ BrowserWindow }) =>
      BrowserWindow.getAllWindows()[0].setSize(1010, 707),
    );
    await expect.poll(size).toEqual([1010, 707]);
    await app.answerMessageBoxes(0);
    await app.closeWindow();
    const second = spawn(requireElectron(test), [repoRoot, ...electronFlags], {
      env,
      stdio: 'ignore',
    });
    expect(await once(second, 'exit')).toEqual([0, null]);
    await app.attach();
    expect(await size()).toEqual([1010, 707]);
    await expect(app.page.getByRole('switch', { name: 'Notify me: Delivered' })).not.toBeChecked();
  });

  await test.step('the page cannot leave for another address', async () => {
    const prevented = await electron.evaluate(({ BrowserWindow }) => {
      const { webContents } = BrowserWindow.getAllWindows()[0];
      void webContents.executeJavaScript(`location.href = 'http://127.0.0.1:1/'`);
      return new Promise((resolve) =>
        webContents.once('will-frame-navigate', (event) => resolve(event.defaultPrevented)),
      );
    });
    expect(prevented).toBe(true);
  });

  await test.step('a crashed page comes back, and the agent never stopped', async () => {
    const agents = await electron.evaluate(async ({ BrowserWindow }) => {
      const { webContents } = BrowserWindow.getAllWindows()[0];
      const reloaded = new Promise((resolve) => webContents.once('did-finish-load', resolve));
      process.kill(webContents.getOSProcessId(), 'SIGKILL');
      await reloaded;
      return webContents.executeJavaScript(`toll.invoke('agents.list', {})`);
    });
    expect(agents.value).toMatchObject([{ name: 'Wren', runner: 'here' }]);
  });

  await test.step('with nothing in flight, Quit asks nothing and ends the app', async () => {
    const exited = once(electron.process(), 'exit');
    // The app may be gone before it can answer.
    await app.chooseInMenu('Quit Toll Harness').catch(() => undefined);
    expect(await exited).toEqual([0, null]);
  });
});

test('started hidden, the app sits in a real tray whose menu pauses the agents and opens the window', async ({
  launch,
  env,
}) => {
  const programs = ['openbox', 'trayer', 'xdotool'];
  const present = programs.every((name) => !spawnSync('which', [name]).status);
  requireSystemPart(
    test,
    process.platform === 'linux' && present,
    `a tray needs ${programs.join(', ')}`,
  );
  const xdotool = (...args: string[]) => execFileSync('xdotool', args, { env, encoding: 'utf8' });
  const visible = (...by: string[]) =>
    spawnSync('xdotool', ['search', '--onlyvisible', ...by], { env, encoding: 'utf8' })
      .stdout.split('\n')
      .filter(Boolean);
  const agent = await withHarness(env, (harness) => addAgent(harness, 'Wren'));
  const desktop = [
    spawn('openbox', [], { env, stdio: 'ignore' }),
    spawn(
      'trayer',
      [
        '--edge',
        'top',
        '--align',
        'left',
        '--widthtype',
        'pixel',
        '--width',
        '64',
        '--height',
        '32',
      ],
      { env, stdio: 'ignore' },
    ),
  ];
  try {
    await expect.poll(() => visible('--class', 'trayer')).not.toEqual([]);
    const app = await launch({ args: ['--hidden'] });
    const windows = () =>
      app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows().length);

    /** Opens the menu with a right click, and chooses the enabled item that many places down. */
    async function choose(place: number) {
      await expect(async () => {
        xdotool('key', 'Escape');
        const before = visible('--name', '.*').length;
        xdotool('mousemove', '14', '16', 'click', '3');
        await expect
          .poll(() => visible('--name', '.*').length, { timeout: 3000 })
          .toBeGreaterThan(before);
      }).toPass();
      if (process.env.TOLL_TEST_SHOTS) await app.shootDisplay('tray');
      xdotool('key', 'Home', ...Array(place - 1).fill('Down'), 'Return');
    }

    await withHarness(env, async (harness) => {
      const watched = await harness.agent(agent.id);
      await expect.poll(() => watched.summary().runner).toBe('elsewhere');
      expect(await windows()).toBe(0);
      // The menu closes when an agent's state changes under it, and is then opened again.
      await expect(async () => {
        if (!watched.isPaused()) await choose(3);
        await expect.poll(() => watched.isPaused(), { timeout: 5000 }).toBe(true);
      }).toPass();
    });
    await expect(async () => {
      await choose(1);
      await expect.poll(windows, { timeout: 5000 }).toBe(1);
    }).toPass();
    const page = await app.attach();
    await expect(page.getByRole('button', { name: 'Resume' })).toBeVisible();
    await app.quit();
  } finally {
    for (const program of desktop) program.kill();
  }
});
