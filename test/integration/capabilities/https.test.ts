import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getCACertificates, setDefaultCACertificates } from 'node:tls';
import { expect, onTestFinished, test, type TestContext } from 'vitest';
import {
  browserTools,
  createAddressGuard,
  findBrowser,
  httpTools,
  LocalBrowser,
  secretAccess,
  webFetchTools,
} from '../../../src-main/capabilities/index.ts';
import { localSite, networkOf, redirectTo } from '../../support/local-site.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { requireSystemPart } from '../../support/system-part.ts';
import { scratchStorage, startToolRun } from '../../support/tool-run.ts';

const KEY = 'dummy-shop-key';

function certificateFor(context: TestContext, host: string) {
  const cwd = scratchFolder();
  const command = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -keyout key -out cert -subj /CN=${host} -addext subjectAltName=DNS:${host}`;
  const { status } = spawnSync('openssl', command.split(' '), { cwd });
  requireSystemPart(context, status === 0, 'no openssl to make a certificate with');
  const read = (name: string) => readFileSync(join(cwd, name), 'utf8');
  return { key: read('key'), cert: read('cert') };
}

async function secureShop(context: TestContext, { trusted }: { trusted: boolean }) {
  const tls = certificateFor(context, 'shop.test');
  if (trusted) {
    const usual = getCACertificates();
    setDefaultCACertificates([tls.cert]);
    onTestFinished(() => setDefaultCACertificates(usual));
  }
  const shop = await localSite('shop.test', { '/': '<h1>Kites</h1>' }, tls);
  const plain = await localSite('shop.test', { '/': redirectTo(`${shop.url}/`) });
  const guard = createAddressGuard(networkOf(shop, plain));
  const { folder, store, secrets } = await scratchStorage();
  await secrets.set('shop', KEY);
  const grants = { shop: [`shop.test:${shop.port}`] };
  const browser = new LocalBrowser({ profileDirectory: join(folder, 'browser'), guard });
  onTestFinished(() => browser.close());
  const run = await startToolRun(store, [
    ...webFetchTools({ guard }),
    ...httpTools({ guard, secrets: secretAccess({ secrets, grants }) }),
    ...browserTools(browser),
  ]);
  const withKey = (url: string) => ({
    method: 'GET',
    url,
    headers: { 'x-key': '{{secret:shop}}' },
  });
  return { shop, plain, run, withKey };
}

test('a page is read over HTTPS, also after a redirect from HTTP', async (context) => {
  const { shop, plain, run } = await secureShop(context, { trusted: true });
  expect(await run.call('web.fetch', { url: plain.url })).toMatchObject({
    url: `${shop.url}/`,
    content: expect.stringContaining('Kites'),
  });
});

test('a granted secret goes over HTTPS, and not on to the same host without it', async (context) => {
  const { shop, plain, run, withKey } = await secureShop(context, { trusted: true });
  shop.routes['/down'] = redirectTo(`${plain.url}/`, 307);
  expect(await run.call('http.request', withKey(`${shop.url}/down`))).toMatchObject({
    status: 307,
  });
  expect(shop.requests.map(({ headers }) => headers['x-key'])).toEqual([KEY]);
  expect(plain.requests).toEqual([]);
});

test('the certificate must be for the name, though the connection goes to the checked address', async (context) => {
  const { shop, run } = await secureShop(context, { trusted: true });
  const url = `https://other.test:${shop.port}/`;
  expect(await run.refusal('web.fetch', { url })).toContain('ERR_TLS_CERT_ALTNAME_INVALID');
  expect(shop.requests).toEqual([]);
});

test('a server with an untrusted certificate is sent nothing', async (context) => {
  const { shop, run, withKey } = await secureShop(context, { trusted: false });
  expect(await run.refusal('http.request', withKey(shop.url))).toContain('SELF_SIGNED');
  expect(shop.requests).toEqual([]);
});

test('the browser checks a certificate through its proxy', async (context) => {
  requireSystemPart(context, await findBrowser(process.env), 'no Chrome or Chromium');
  const { shop, run } = await secureShop(context, { trusted: false });
  expect(await run.refusal('browser.open', { url: shop.url })).toContain(
    'ERR_CERT_AUTHORITY_INVALID',
  );
  expect(shop.requests).toEqual([]);
}, 180_000);
