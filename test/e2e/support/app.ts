import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { AxeBuilder } from '@axe-core/playwright';
import {
  _electron,
  test as base,
  type ElectronApplication,
  expect,
  type Page,
} from '@playwright/test';
import type { ArgsOf, CommandName, ResultOf } from '../../../src-shared/ipc/index.ts';
import { electronFlags, requireElectron } from '../../support/electron-binary.ts';
import { scratchEnvironment } from '../../support/environment.ts';

export { expect };

export const repoRoot = fileURLToPath(new URL('../../..', import.meta.url));

const SIZES = { small: { width: 900, height: 600 }, full: { width: 1360, height: 860 } };

export interface LaunchOptions {
  env?: Record<string, string>;
  args?: string[];
}

/** The real app in real Electron, as its owner meets it. */
export class App {
  readonly electron: ElectronApplication;
  /** Uncaught errors of the page. A test that leaves any fails. */
  readonly errors: string[] = [];
  page!: Page;

  constructor(electron: ElectronApplication) {
    this.electron = electron;
  }

  /** Waits for a window, such as one that was opened again, and makes it `page`. */
  async attach() {
    this.page = this.electron.windows()[0] ?? (await this.electron.waitForEvent('window'));
    this.page.on('pageerror', (error) => this.errors.push(error.stack ?? error.message));
    await this.page.getByRole('navigation', { name: 'Main' }).waitFor();
    return this.page;
  }

  /** Sends a command as the window would, to set a scene. */
  async call<Name extends CommandName>(name: Name, args: ArgsOf<Name>): Promise<ResultOf<Name>> {
    const reply = await this.page.evaluate(
      ([name, args]) => window.toll.invoke(name, args),
      [name, args],
    );
    if (!reply.ok) throw new Error(reply.problem.message);
    return reply.value;
  }

  /** Clicks an entry of the sidebar. */
  async go(name: string) {
    await this.page.getByRole('navigation', { name: 'Main' }).getByRole('button', { name }).click();
  }

  async tab(name: string) {
    await this.page.getByRole('tab', { name: new RegExp(`^${name}`) }).click();
  }

  /** The next system dialogs for opening or saving answer with this path. */
  async chooseInDialogs(path: string) {
    await this.electron.evaluate(({ dialog }, path) => {
      dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [path] });
      dialog.showSaveDialog = async () => ({ canceled: false, filePath: path });
    }, path);
  }

  /** Message boxes answer with this button. Returns the way to read what they said. */
  async answerMessageBoxes(response: number) {
    const said = await this.electron.evaluateHandle(({ dialog }, response) => {
      const said: string[] = [];
      dialog.showMessageBox = async (_window, { message, detail }) => {
        said.push(`${message}\n${detail}`);
        return { response, checkboxChecked: false };
      };
      return said;
    }, response);
    return () => said.jsonValue();
  }

  /** Links are recorded in place of being opened. Returns the way to read them. */
  async recordOpenedLinks() {
    const opened = await this.electron.evaluateHandle(({ shell }) => {
      const opened: string[] = [];
      shell.openExternal = async (url) => void opened.push(url);
      return opened;
    });
    return () => opened.jsonValue();
  }

  /** Notifications are recorded in place of being shown. */
  async recordNotifications() {
    const all = await this.electron.evaluateHandle(({ Notification }) => {
      const all: Electron.Notification[] = [];
      Notification.prototype.show = function () {
        all.push(this);
      };
      return all;
    });
    return {
      shown: () => all.evaluate((all) => all.map(({ title, body }) => `${title}: ${body}`)),
      click: (title: string) =>
        all.evaluate((all, title) => all.find((one) => one.title === title)!.emit('click'), title),
    };
  }

  /** Electron numbers its blockers from 0, and a test never starts many. */
  keepsMachineAwake() {
    return this.electron.evaluate(({ powerSaveBlocker }) =>
      Array.from({ length: 50 }).some((_, id) => powerSaveBlocker.isStarted(id)),
    );
  }

  async chooseInMenu(label: string) {
    await this.electron.evaluate(({ Menu }, label) => {
      const items = Menu.getApplicationMenu()!.items.flatMap((menu) => menu.submenu!.items);
      items.find((item) => item.label === label)!.click();
    }, label);
  }

  /** Closes the window as its own button does. The first time, the app answers with a message box. */
  async closeWindow() {
    const closed = this.page.waitForEvent('close');
    await this.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close());
    await closed;
  }

  async look(colorScheme: 'light' | 'dark', size: keyof typeof SIZES) {
    await this.page.setViewportSize(SIZES[size]);
    await this.page.emulateMedia({ colorScheme });
    await this.page.locator(`.radix-themes.${colorScheme}`).first().waitFor();
  }

  /** Fails on anything serious that axe finds on the current screen. */
  async expectAccessible() {
    await expect(this.page.getByRole('status', { name: 'Loading' })).toHaveCount(0);
    // Colours are measured as they end up, not half-way through a fade.
    await this.page.evaluate(() => {
      for (const animation of document.getAnimations()) {
        if (animation.effect?.getComputedTiming().endTime !== Infinity) animation.finish();
      }
    });
    // Legacy mode runs in the page itself: Electron cannot open the blank page that axe would use.
    const { violations } = await new AxeBuilder({ page: this.page })
      .setLegacyMode()
      .options({ resultTypes: ['violations'], preload: false })
      .analyze();
    const serious = violations.filter(
      ({ impact }) => impact === 'serious' || impact === 'critical',
    );
    const found = serious.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html.slice(0, 160)} ${node.any[0]?.message ?? ''}`),
    );
    expect(found).toEqual([]);
  }

  /** Where TOLL_TEST_SHOTS names a folder, saves the screen there in both schemes and sizes. */
  async shoot(name: string) {
    const folder = process.env.TOLL_TEST_SHOTS;
    if (!folder) return;
    mkdirSync(folder, { recursive: true });
    for (const [colorScheme, size] of [
      ['dark', 'small'],
      ['dark', 'full'],
      ['light', 'small'],
      ['light', 'full'],
    ] as const) {
      await this.look(colorScheme, size);
      const path = join(folder, `${name}-${colorScheme}-${size}.png`);
      await this.page.screenshot({ path, animations: 'disabled' });
    }
  }

  /** Saves the whole display beside the other pictures, for what lies outside the window. */
  async shootDisplay(name: string) {
    const png = await this.electron.evaluate(async ({ desktopCapturer, screen }) => {
      const thumbnailSize = screen.getPrimaryDisplay().size;
      const [display] = await desktopCapturer.getSources({ types: ['screen'], thumbnailSize });
      return display.thumbnail.toPNG().toString('base64');
    });
    writeFileSync(join(process.env.TOLL_TEST_SHOTS!, `${name}.png`), png, 'base64');
  }

  /** Checks the current screen with axe, and if pictures are wanted, checks it in the dark too and keeps them. */
  async review(name: string) {
    await expect(this.page.getByRole('status', { name: 'Loading' })).toHaveCount(0);
    if (process.env.TOLL_TEST_SHOTS) {
      await this.look('dark', 'small');
      await this.expectAccessible();
    }
    await this.shoot(name);
    await this.expectAccessible();
  }

  async quit() {
    await this.electron.close();
  }
}

interface Fixtures {
  /** A scratch HOME. The app's own data is in `env.TOLL_HARNESS_HOME`, inside it. */
  home: string;
  env: Record<string, string>;
  /** Starts the app on this test's home; call it again after `quit` for a restart. */
  launch(options?: LaunchOptions): Promise<App>;
}

export const test = base.extend<Fixtures>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  async home({}, use) {
    const home = realpathSync(mkdtempSync(join(tmpdir(), 'toll-e2e-')));
    await use(home);
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  },

  env: ({ home }, use) => use(scratchEnvironment(home)),

  async launch({ env }, use) {
    const executablePath = requireElectron(test);
    const launched: App[] = [];
    await use(async ({ args = [], env: more } = {}) => {
      const electron = await _electron.launch({
        executablePath,
        args: [repoRoot, ...electronFlags, ...args],
        env: { ...env, ...more },
      });
      electron.context().setDefaultTimeout(30_000);
      const app = new App(electron);
      launched.push(app);
      if (!args.includes('--hidden')) await app.attach();
      return app;
    });
    for (const app of launched) await app.quit();
    expect(launched.flatMap((app) => app.errors)).toEqual([]);
  },
});
