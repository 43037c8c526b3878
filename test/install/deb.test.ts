import { existsSync, mkdtempSync, readFileSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { FuseState, FuseV1Options, getCurrentFuseWire } from '@electron/fuses';
import { chromium, expect as expectOnScreen } from '@playwright/test';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from 'vitest';
import { agentBehindProxy } from '../support/behind-proxy.ts';
import { electronFlags } from '../support/electron-binary.ts';
import { scratchEnvironment } from '../support/environment.ts';
import { scratchFolder } from '../support/scratch.ts';
import { requireSystemPart } from '../support/system-part.ts';
import { expectAgentToMakeFiles } from './making-files.ts';
import { asOwner, expectFinishedDeal } from './owner.ts';

const PACKAGE = 'toll-harness-desktop';
const APP = `/usr/bin/${PACKAGE}`;
const COMMAND = '/usr/bin/toll-harness';

const canInstall = existsSync('/usr/bin/dpkg') && process.getuid?.() === 0 && !existsSync(APP);

test('this machine can try the .deb', (context) => {
  requireSystemPart(context, canInstall, `needs dpkg, root, and ${PACKAGE} not yet installed`);
  expect(existsSync(COMMAND)).toBe(false);
});

/** The packaged app refuses Node's inspector, which Playwright's Electron driver needs. */
async function openInstalledApp(env: Record<string, string>) {
  const app = execa(APP, [...electronFlags, '--remote-debugging-port=0'], {
    env,
    extendEnv: false,
    reject: false,
  });
  onTestFinished(async () => {
    app.kill();
    await app;
  });
  let log = '';
  app.stderr.on('data', (chunk) => (log += chunk));
  await expect.poll(() => log, { timeout: 60_000 }).toMatch(/ws:\S+\s/);
  const browser = await chromium.connectOverCDP(log.match(/ws:\S+/)[0]);
  const [context] = browser.contexts();
  return context.pages()[0] ?? context.waitForEvent('page');
}

describe.runIf(canInstall)('the installed .deb', () => {
  // The app makes an agent here, which the command then reads and uninstalling must keep.
  let home: string;
  const agentFolder = () =>
    join(scratchEnvironment(home).TOLL_HARNESS_HOME, 'agents/practice-demo');

  beforeAll(async () => {
    home = mkdtempSync(join(tmpdir(), 'toll-owner-'));
    const clone = inject('builtClone');
    await execa('npm', ['run', 'dist'], { cwd: clone });
    const deb = readdirSync(join(clone, 'release')).find((file) => file.endsWith('.deb'));
    await execa('apt-get', [
      'install',
      '-y',
      '--no-install-recommends',
      join(clone, 'release', deb),
    ]);
  });

  afterAll(async () => {
    await execa('dpkg', ['--purge', PACKAGE]);
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });

  test('its command finishes a practice deal with no Node and no display', async () => {
    const { stdout } = await asOwner({ PATH: '/usr/bin' })('toll-harness', ['demo', '--json']);
    expectFinishedDeal(stdout);
  });

  test('its app runs a practice deal to the receipt on one click', async () => {
    const window = await openInstalledApp(scratchEnvironment(home));
    await window.getByRole('button', { name: 'Watch a practice deal' }).click({ timeout: 120_000 });
    await expectOnScreen(window.getByRole('region', { name: 'Receipt' })).toContainText(
      'Delivered',
      {
        timeout: 120_000,
      },
    );
  });

  test("its app delivers a deal through a proxy and the company's authority", async (context) => {
    const env = scratchEnvironment(scratchFolder());
    const { bench, network, agentId } = await agentBehindProxy(context, env, 'items');
    const want = await bench.postWant({ script: {} });
    const window = await openInstalledApp({ ...env, ...network.env });
    await window.getByRole('navigation', { name: 'Main' }).waitFor();
    await window.evaluate((agentId) => globalThis.toll.invoke('agent.start', { agentId }), agentId);
    await bench.untilDelivered(want.id);
    expect(new Set(network.tunnels)).toEqual(new Set(['bench.test:443', 'model.test:443']));
  });

  test("its command verifies the app's record, on a background thread", async () => {
    const owner = asOwner({ ...scratchEnvironment(home), PATH: '/usr/bin' });
    const { stdout } = await owner('toll-harness', ['verify', agentFolder(), '--json']);
    expect(JSON.parse(stdout)).toMatchObject({ ok: true });
  });

  test('its agent makes files from a logo and a spreadsheet, with no display and no browser', async () => {
    await expectAgentToMakeFiles(COMMAND);
  });

  test('its fuses are set', async () => {
    expect(await getCurrentFuseWire(realpathSync(APP))).toMatchObject({
      [FuseV1Options.RunAsNode]: FuseState.ENABLE,
      [FuseV1Options.EnableNodeOptionsEnvironmentVariable]: FuseState.DISABLE,
      [FuseV1Options.EnableNodeCliInspectArguments]: FuseState.DISABLE,
      [FuseV1Options.EnableEmbeddedAsarIntegrityValidation]: FuseState.ENABLE,
      [FuseV1Options.OnlyLoadAppFromAsar]: FuseState.ENABLE,
      [FuseV1Options.GrantFileProtocolExtraPrivileges]: FuseState.DISABLE,
    });
  });

  /** Runs a CommonJS script on the app's runtime, where its archive reads as the folder `app`. */
  async function insideApp(script: string) {
    const archive = join(dirname(realpathSync(APP)), 'resources/app.asar');
    const owner = asOwner({ ELECTRON_RUN_AS_NODE: '1' });
    return (await owner(APP, ['-e', `const app = process.argv[1]; ${script}`, archive])).stdout;
  }

  test('it holds no sources, tests or binaries of other platforms', async () => {
    const listing = await insideApp(`
      (function list(folder) {
        for (const entry of fs.readdirSync(app + folder, { withFileTypes: true })) {
          if (entry.isDirectory()) list(folder + '/' + entry.name);
          else fs.writeSync(1, folder + '/' + entry.name + '\\n');
        }
      })('');`);
    const files = listing.split('\n');
    const unwanted =
      /^\/(src-|scripts)|\/(tests?|__tests__)\/|\.([cm]?tsx?|map|c|cc|cpp|h|exe|dll)$/;
    expect(files.filter((file) => unwanted.test(file))).toEqual([]);
    expect(files.filter((file) => file.endsWith('.node')).sort()).toEqual([
      `/node_modules/@napi-rs/canvas-linux-${process.arch}-gnu/skia.linux-${process.arch}-gnu.node`,
      `/node_modules/better-sqlite3/prebuilds/linux-${process.arch}.node`,
      '/node_modules/keytar/build/Release/keytar.node',
    ]);
  });

  test('every package that loads on first use is whole', async () => {
    const manifest = JSON.parse(readFileSync(join(inject('builtClone'), 'package.json'), 'utf8'));
    const names = Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies })
      // It holds only fonts, which the PDF above is set in.
      .filter((name) => name !== '@expo-google-fonts/inter')
      .map((name) => (name === '@modelcontextprotocol/sdk' ? `${name}/client/index.js` : name));
    const loaded = await insideApp(`
      const load = vm.runInThisContext('(name) => import(name)', {
        filename: app + '/dist/cli.js',
        importModuleDynamically: vm.constants.USE_MAIN_CONTEXT_DEFAULT_LOADER,
      });
      Promise.all(${JSON.stringify(names)}.map(load)).then((all) => console.log(all.length));`);
    expect(Number(loaded)).toBe(names.length);
  });

  test("uninstalling removes the commands and keeps the owner's data", async () => {
    await execa('dpkg', ['--purge', PACKAGE], { env: { HOME: home } });
    const kept = join(agentFolder(), 'agent.yaml');
    expect([APP, COMMAND, kept].filter(existsSync)).toEqual([kept]);
  });
});
