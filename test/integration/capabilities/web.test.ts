import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { writeXlsx } from 'hucre';
import { expect, test } from 'vitest';
import {
  braveSearch,
  createAddressGuard,
  type GuardOptions,
  railSearch,
  webFetchTools,
  webSearchTools,
} from '../../../src-main/capabilities/index.ts';
import { scriptedRail } from '../../../src-main/rails/scripted.ts';
import { NO_USAGE } from '../../../src-shared/model.ts';
import { localSite, networkOf, redirectTo, serve } from '../../support/local-site.ts';
import { twoColours } from '../../support/file-run.ts';
import { smallPdf } from '../../support/small-pdf.ts';
import { scratchStorage, startToolRun } from '../../support/tool-run.ts';

async function fetching(network: GuardOptions) {
  const { store } = await scratchStorage();
  return startToolRun(store, webFetchTools({ guard: createAddressGuard(network) }));
}

test('a page comes back as readable text with its links', async () => {
  const site = await localSite('shop.test', {
    '/old': redirectTo('/a/'),
    '/a/': `<html><head><title>Shop</title><style>p{}</style></head><body><h1>Kites</h1>
      <script>hidden()</script><p>See <a href="prices">our prices</a> &amp; more.</p>
      <table><tr><th>Kite</th><th>Cost</th></tr><tr><td>Red</td><td>9</td></tr></table></body></html>`,
  });
  const run = await fetching(networkOf(site));
  expect(await run.call('web.fetch', { url: `${site.url}/old` })).toEqual({
    url: `${site.url}/a/`,
    status: 200,
    content_type: 'text/html',
    title: 'Shop',
    content: `Kites\n\nSee our prices [${site.url}/a/prices] & more.\n\nKite | Cost\nRed | 9`,
  });
});

test('an article loses its menus unless the whole page is asked for', async () => {
  const paragraph = `<p>${'Kites rise against the wind, not with it. '.repeat(12)}</p>`;
  const site = await localSite('news.test', {
    '/': `<html><body><nav><a href="/">Menu</a></nav><article>${paragraph.repeat(4)}</article><footer>Imprint</footer></body></html>`,
  });
  const run = await fetching(networkOf(site));
  const article = await run.call('web.fetch', { url: site.url });
  expect(article).toMatchObject({ article_only: true, content: expect.stringMatching(/^Kites/) });
  expect(article.content).not.toContain('Imprint');
  const whole = await run.call('web.fetch', { url: site.url, whole_page: true });
  expect(whole.content).toContain('Imprint');
});

test('PDFs, other charsets and long texts are read', async () => {
  const site = await localSite('docs.test', {
    '/pdf': serve('application/pdf', smallPdf('First page', 'Second page')),
    '/latin': serve('text/plain; charset=iso-8859-1', Buffer.from('café', 'latin1')),
    '/long': serve('text/plain', `${'x'.repeat(30_000)}end`),
  });
  const run = await fetching(networkOf(site));
  const read = (path: string, offset?: unknown) =>
    run.call('web.fetch', { url: site.url + path, offset: offset ?? 0 });
  expect((await read('/pdf')).content).toBe('First page\n\nSecond page');
  expect((await read('/latin')).content).toBe('café');
  const first = await read('/long');
  expect(`${first.content}${(await read('/long', first.next_offset)).content}`).toHaveLength(
    30_003,
  );
});

test('a feed is read in the encoding that it declares, and a workbook as its sheets', async () => {
  const feed =
    '<?xml version="1.0" encoding="Shift_JIS"?><title>\x82\xa8\x92\x6d\x82\xe7\x82\xb9</title>';
  const workbook = await writeXlsx({ sheets: [{ name: 'Costs', rows: [['Kiln', 12]] }] });
  const site = await localSite('docs.test', {
    '/feed': serve('application/xml', Buffer.from(feed, 'latin1')),
    '/costs': serve('application/octet-stream', Buffer.from(workbook)),
  });
  const run = await fetching(networkOf(site));
  const read = async (path: string) =>
    (await run.call('web.fetch', { url: site.url + path })).content;
  expect(await read('/feed')).toContain('<title>お知らせ</title>');
  expect(await read('/costs')).toContain('1 | Kiln | 12');
});

test('save_as keeps the bytes in the folder and the journal, unless they hold a secret', async () => {
  const logo = twoColours(4, 2);
  const site = await localSite('art.test', {
    '/logo': serve('image/png', logo),
    '/echo': serve('text/plain', 'The key is dummy-secret-value.'),
  });
  const { store } = await scratchStorage();
  store.redactor.learn('shop_key', 'dummy-secret-value');
  const guard = createAddressGuard(networkOf(site));
  const run = await startToolRun(store, webFetchTools({ guard, scrub: store.redactor.scrub }));
  const saving = (path: string, name: string) => ({ url: site.url + path, save_as: name });

  expect(await run.refusal('web.fetch', saving('/logo', '../a.png'))).toContain('leads outside');
  expect(site.connections).toEqual([]);
  const saved = await run.call('web.fetch', saving('/logo', 'art/logo.png'));
  expect(saved).toMatchObject({ status: 200, path: 'art/logo.png', type: 'png' });
  expect(readFileSync(join(run.folder, 'art/logo.png'))).toEqual(logo);
  expect(await run.refusal('web.fetch', saving('/echo', 'a.txt'))).toContain('holds a secret');
  expect(await run.refusal('web.fetch', saving('/missing', 'a.txt'))).toContain('404');
  expect(store.journal.read({ kinds: ['artifact.stored'] })).toMatchObject([
    { payload: { sha256: saved.sha256 } },
  ]);
});

test('a bad page is an error result and the run goes on', async () => {
  const site = await localSite('bad.test', {
    '/huge': (response) =>
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('x'.repeat(6e6))),
    '/loop': redirectTo('/loop'),
    '/file': redirectTo('file:///notes.txt'),
    '/image': serve('image/png', Buffer.from([0x89, 0, 1])),
    '/cut': (response) => response.destroy(),
  });
  const run = await fetching(networkOf(site));
  const refusal = (path: string) => run.refusal('web.fetch', { url: site.url + path });
  expect(await refusal('/huge')).toContain('over the limit of 5,000,000 bytes');
  expect(await refusal('/loop')).toContain('redirected more than');
  expect(await refusal('/file')).toContain('Only a full http');
  expect(await refusal('/image')).toContain('not text');
  expect(await refusal('/cut')).toContain('failed');
  expect(await refusal('/missing')).toContain('404');
  expect((await run.finish()).status).toBe('completed');
});

test('a private address is never contacted, directly or through a redirect', async () => {
  const inside = await localSite('inside.test');
  const site = await localSite('site.test', { '/': redirectTo(inside.url) });
  const run = await fetching(networkOf(site));
  for (const url of [inside.url, `http://127.0.0.1:${inside.port}`, site.url])
    expect(await run.refusal('web.fetch', { url })).toContain('not on the public internet');
  expect(inside.connections).toEqual([]);
});

test('the connection goes to the address that was checked, with no second lookup', async () => {
  const site = await localSite('once.test', { '/': serve('text/plain', 'Hello') });
  const network = networkOf(site);
  const run = await fetching(network);
  await run.call('web.fetch', { url: site.url });
  expect(network.lookups).toEqual(['once.test']);
  expect(site.requests[0]?.headers.host).toBe(`once.test:${site.port}`);
});

test("the rail's search is one metered call in the journal", async () => {
  const { store } = await scratchStorage();
  const results = ['a', 'b', 'c'].map((title) => ({
    title,
    url: 'https://a.test/',
    unverified: true,
  }));
  const cost = { usd: 0.01, basis: 'metered' as const };
  const reply = { text: '', toolCalls: [], stopReason: 'end', usage: NO_USAGE, cost, results };
  const backend = railSearch({ ...scriptedRail([]), search: async () => reply });
  const run = await startToolRun(store, backend ? webSearchTools(backend) : []);
  expect(await run.call('web.search', { query: 'kites', limit: 2 })).toEqual({
    results: results.slice(0, 2),
  });
  expect(store.journal.read({ kinds: ['model.side_call'] })).toMatchObject([
    { payload: { purpose: 'web.search', prompt: 'kites', cost } },
  ]);
});

test('Brave is asked with its key, and its refusal is explained', async () => {
  const found = {
    web: { results: [{ title: 'Kites', url: 'https://a.test/', description: 'Fly' }] },
  };
  const brave = await localSite('brave.test', {
    '/': serve('application/json', JSON.stringify(found)),
  });
  const guard = createAddressGuard(networkOf(brave));
  const backend = braveSearch({ apiKey: async () => 'dummy-key', guard, endpoint: brave.url });
  const run = await startToolRun((await scratchStorage()).store, webSearchTools(backend));
  expect(await run.call('web.search', { query: 'red kites' })).toEqual({
    results: [{ title: 'Kites', url: 'https://a.test/', snippet: 'Fly' }],
  });
  expect(brave.requests[0]).toMatchObject({
    url: expect.stringContaining('q=red+kites&count=5'),
    headers: { 'x-subscription-token': 'dummy-key' },
  });
  brave.routes['/'] = (response) => response.writeHead(401).end();
  expect(await run.refusal('web.search', { query: 'kites' })).toContain('refused the key');
});
