import { hasTinyproxy, startCompanyNetwork } from '../support/company-network.ts';
import { requireSystemPart } from '../support/system-part.ts';
import { addAgent, withHarness } from './support/agents.ts';
import { expect, test } from './support/app.ts';

test("the app follows the system's proxy, and Settings keeps the owner's own hosts", async ({
  launch,
  env,
}) => {
  requireSystemPart(test, hasTinyproxy, 'no tinyproxy');
  const network = await startCompanyNetwork({ 'model.test': 'http://127.0.0.1:1' });
  try {
    const model = { adapter: 'openai', model_id: 'llama3', base_url: 'https://model.test/v1' };
    await withHarness(env, (harness) => addAgent(harness, 'Wren', { config: { model } }));
    // Chromium takes this flag in place of the desktop's setting.
    const app = await launch({ args: [`--proxy-server=${network.host}`] });
    const { page } = app;
    await app.go('Wren');
    await app.tab('Settings');
    await page.getByRole('button', { name: 'Doctor', exact: true }).click();
    await expect(page.getByText(`the proxy at ${network.host} asks for a password`)).toBeVisible();
    await app.review('doctor-proxy');

    await page.getByRole('button', { name: 'Connections', exact: true }).click();
    const hosts = page.getByLabel('Your own hosts that it may read');
    await hosts.fill('wiki.example.com, 10.0.0.0/99');
    await hosts.press('Enter');
    await expect(hosts).toHaveAccessibleDescription(/"10.0.0.0\/99" is not a host/);
    await hosts.fill('wiki.example.com 10.0.0.0/24');
    await hosts.press('Enter');
    await expect(hosts).toHaveValue('wiki.example.com, 10.0.0.0/24');
    const fakeIp = page.getByRole('switch', { name: 'My VPN uses fake IP addresses' });
    await fakeIp.click();
    await expect(fakeIp).toBeChecked();
    await app.review('settings-network');
  } finally {
    network.close();
  }
});
