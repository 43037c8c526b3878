import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { AxeBuilder } from '@axe-core/playwright';
import { chromium, type Page } from '@playwright/test';
import which from 'which';
import { dashboardClient } from '../support/dashboard.ts';
import { freePort, NGINX, startNginx } from '../support/servers.ts';
import { requireSystemPart } from '../support/system-part.ts';
import { withHarness } from './support/agents.ts';
import { type App, repoRoot } from './support/app.ts';
import { BRAIN_COMMAND, controlsOf, expect, test } from './support/setup.ts';

const CHROMIUM = which.sync('chromium', { nothrow: true });
const PHONE = { width: 390, height: 844 };
const PASSPHRASE = 'four dummy words here';

const cleanUps: (() => unknown)[] = [];
test.afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

/** Nothing is cut off at the side and axe finds nothing serious. Keeps a picture if they are wanted. */
async function review(page: Page, name: string) {
  await expect(page.getByRole('status', { name: 'Loading' })).toHaveCount(0);
  const folder = process.env.TOLL_TEST_SHOTS;
  if (folder) mkdirSync(folder, { recursive: true });
  await page.screenshot({ path: folder && join(folder, `${name}.png`), animations: 'disabled' });
  const tooWide = await page
    .locator('html, .main, .title-bar, .page, .card')
    .evaluateAll((all) =>
      all
        .filter((each) => each.scrollWidth > each.clientWidth + 1)
        .map((each) => each.textContent!.slice(0, 60)),
    );
  expect.soft(tooWide, name).toEqual([]);
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ resultTypes: ['violations'], preload: false })
    .analyze();
  expect
    .soft(
      violations.filter(({ impact }) => impact === 'serious' || impact === 'critical'),
      name,
    )
    .toEqual([]);
}

test('behind nginx, an owner sets up an agent and sees a deal through from a phone', async ({
  env,
}) => {
  requireSystemPart(test, NGINX && CHROMIUM, 'no nginx or Chromium');
  const port = await freePort();
  const nginx = await startNginx(port);
  cleanUps.push(nginx.close);
  async function serve() {
    const args = [
      join(repoRoot, 'bin/toll-harness.js'),
      'serve',
      '--port',
      `${port}`,
      '--public-url',
      nginx.url,
    ];
    const child = spawn(process.execPath, args, { env: { ...env, DISPLAY: '' } });
    const ended = once(child, 'exit');
    const stop = async () => void (child.kill(), await ended);
    cleanUps.push(stop);
    return { stop, link: String((await once(child.stdout, 'data'))[0]).trim() };
  }
  const server = await serve();
  const args = [
    '--host-resolver-rules=MAP agents.test 127.0.0.1, MAP * ~NOTFOUND',
    '--no-proxy-server',
  ];
  const browser = await chromium.launch({ executablePath: CHROMIUM!, args, env });
  cleanUps.push(() => browser.close());
  const context = await browser.newContext({ ignoreHTTPSErrors: true });
  context.setDefaultTimeout(30_000);
  const page = await context.newPage();
  const errors: Error[] = [];
  page.on('pageerror', (error) => errors.push(error));
  const { button, field, choice, heading, text, section, agree } = controlsOf({ page } as App);
  const tab = (name: string) => page.getByRole('tab', { name: new RegExp(`^${name}`) }).click();
  const go = (name: string) =>
    page.getByRole('navigation', { name: 'Main' }).getByRole('button', { name }).click();
  // A second session sets the scene.
  const stage = dashboardClient(`http://127.0.0.1:${port}`);
  await stage.signIn(
    `${nginx.url}#${await withHarness(env, ({ signIns }) => signIns.newLinkSecret())}`,
  );
  const call = stage.command;

  await test.step('sign in', async () => {
    expect((await page.goto(nginx.url))!.status()).toBe(401);
    await review(page, 'served-sign-in');
    await page.goto(server.link);
    await heading('Put an AI agent to work').waitFor();
    expect(await context.cookies()).toMatchObject([{ httpOnly: true, secure: true }]);
  });

  await test.step('set up an agent', async () => {
    for (const { id: wantId } of (await call('practice.board', {})).value.wants)
      await call('practice.act', { action: { type: 'close-want', wantId } });
    await page.getByRole('button', { name: 'Set up an agent' }).click();
    await choice('Any command').click();
    await field('Command').fill(BRAIN_COMMAND);
    await field('Model').fill('gemini-3');
    await button('Continue').click();
    await expect(field('Brand')).toHaveValue('Gemini');
    await button('Continue').click();
    await field('Name').fill('Wren');
    await field('Company or person').fill('Acme');
    await button('Continue').click();
    await expect(choice('Practice Bench')).toBeChecked();
    await button('Continue').click();
    await button('Check with the bench').click();
    await page.getByRole('checkbox').check();
    await page.locator('form').getByRole('button', { name: 'Register' }).click();
    await button('Start Wren').click();
    await tab('Settings');
    await section('Behaviour');
    await choice('Supported').click();
    await page.getByRole('switch', { name: 'Hand-ins' }).click();
    await expect(page.getByRole('switch', { name: 'Hand-ins' })).toBeChecked();
  });

  await test.step('the page recovers from a restart of the server', async () => {
    await server.stop();
    await expect(text('The server does not answer')).toBeVisible();
    await tab('Inbox');
    await expect(text('This screen could not be loaded')).toBeVisible();
    await serve();
    await expect(text('The server does not answer')).toBeHidden();
    await expect(text('This screen could not be loaded')).toBeHidden();
  });

  await test.step('review a hand-in on a phone, and read the receipt', async () => {
    await page.setViewportSize(PHONE);
    const want = { text: 'Find me a piano tuner', budgetCents: 0, script: { delayMs: 0 } };
    await call('practice.act', { action: { type: 'post-want', want } });
    const card = page.getByRole('article', { name: /^Review the/ });
    await card.waitFor();
    await review(page, 'phone-review');
    await tab('Overview');
    await review(page, 'phone-overview');
    await tab('Inbox');
    const [{ id: agentId }] = (await call('agents.list', {})).value;
    await expect(async () => {
      if (await card.isVisible()) await button('Send').click({ timeout: 2000 });
      const { value } = await call('deals.list', { agentId, groups: ['ended'], limit: 1 });
      expect(value.deals).toHaveLength(1);
    }).toPass({ intervals: [300] });
    await tab('Deals');
    await page
      .getByRole('region', { name: 'Deals' })
      .getByRole('button', { name: /Delivered/ })
      .click();
    await expect(page.getByRole('region', { name: 'Receipt' })).toContainText('Delivered');
    await review(page, 'phone-deal');
    await page.reload();
    await expect(page.getByRole('region', { name: 'Receipt' })).toBeVisible();
  });

  await test.step('raise a cap, add an alert and pause', async () => {
    await tab('Settings');
    await section('Spend');
    await field('Dollars a day').fill('25');
    await review(page, 'phone-caps');
    await page.getByRole('button', { name: /^Save/ }).click();
    await button('Pause').click();
    await expect(button('Resume')).toBeVisible();

    const hook = createServer((_request, response) => response.end());
    cleanUps.push(() => void hook.close().closeAllConnections());
    await once(hook.listen(0, '127.0.0.1'), 'listening');
    await go('App settings');
    await field('Address for alerts').fill(
      `http://127.0.0.1:${(hook.address() as AddressInfo).port}/dummy-topic`,
    );
    await button('Test and add').click();
    await button('Test ntfy').scrollIntoViewIfNeeded();
    await review(page, 'phone-alerts');
    await page.setViewportSize({ width: 1280, height: 1250 });
    await review(page, 'served-app-settings');
  });

  await test.step('move the agent away, and bring it back', async () => {
    await go('Wren');
    await tab('Settings');
    await section('Backup');
    await field('Passphrase').fill(PASSPHRASE);
    await field('The same again').fill(PASSPHRASE);
    await page.getByRole('checkbox', { name: /moving it/ }).check();
    const download = page.waitForEvent('download');
    await button('Save backup').click();
    expect((await download).suggestedFilename()).toMatch(/^Wren .*\.tollbackup$/);
    await button('Bring back').waitFor();
    await review(page, 'served-moved');
    await button('Bring back').click();
    await agree('Bring it back');
    await expect(button('Pause')).toBeVisible();
  });

  const caps = await withHarness(
    env,
    async (harness) => (await harness.agent(harness.registry.list()[0].id)).config().controls.spend,
  );
  expect(caps.day_usd).toBe(25);
  expect(errors).toEqual([]);
});

test('the app switches the dashboard on, and shows its link as a QR code', async ({ launch }) => {
  const app = await launch();
  const { button, field, pick } = controlsOf(app);
  const port = await freePort();
  await app.go('App settings');
  await pick('Dashboard in a browser', 'On this computer');
  await field('Port').fill(`${port}`);
  await button('Apply').click();
  await button('Show a sign-in link').click();
  await app.page
    .getByRole('img', { name: 'The sign-in link as a QR code' })
    .scrollIntoViewIfNeeded();
  await app.review('dashboard-link');

  const link = new URL(await app.call('dashboard.link', {}));
  const headers = { origin: link.origin };
  const signIn = () => fetch(link, { method: 'POST', headers, body: link.hash.slice(1) });
  expect((await signIn()).ok).toBe(true);
  await pick('Dashboard in a browser', 'Off');
  await button('Apply').click();
  await expect.poll(() => signIn().catch(() => 'closed')).toBe('closed');
});
