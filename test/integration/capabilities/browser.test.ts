import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, type TestContext, vi } from 'vitest';
import {
  browserTools,
  createAddressGuard,
  findBrowser,
  LocalBrowser,
  secretAccess,
} from '../../../src-main/capabilities/index.ts';
import { look } from '../../support/file-run.ts';
import { localSite, networkOf, redirectTo } from '../../support/local-site.ts';
import { requireSystemPart } from '../../support/system-part.ts';
import { scratchStorage, startToolRun } from '../../support/tool-run.ts';

interface Observed {
  url: string;
  text: string;
  elements: { ref: string; label: string; value?: string }[];
  notes?: string[];
}

const PATIENCE = { timeout: 40_000 };

vi.setConfig({ testTimeout: 180_000 });

async function start(context: TestContext, ...sites: { port: number }[]) {
  requireSystemPart(context, await findBrowser(process.env), 'no Chrome or Chromium');
  const { folder, store, secrets } = await scratchStorage();
  const network = networkOf(...sites);
  const browser = new LocalBrowser({
    profileDirectory: join(folder, 'browser'),
    guard: createAddressGuard(network),
    secrets: secretAccess({ secrets }),
    idleMs: 0,
  });
  onTestFinished(() => browser.close());
  const newRun = async (want?: string) => {
    const run = await startToolRun(store, browserTools(browser), undefined, { want });
    const observe = () => run.call<Observed>('browser.observe');
    const refs = async () =>
      Object.fromEntries((await observe()).elements.map(({ label, ref }) => [label, ref]));
    return { ...run, observe, refs };
  };
  const screenshots = () =>
    store.journal.read({ kinds: ['artifact.stored'] }).map(({ payload }) => payload);
  return { folder, store, secrets, network, browser, newRun, screenshots, run: await newRun() };
}

test('the open page is shown to the model when it asks', async (context) => {
  const site = await localSite('club.test', { '/': '<body style="background:#00f">' });
  const { run, store } = await start(context, site);
  await run.call('browser.open', { url: site.url });
  await run.call('browser.observe');
  await run.call('browser.observe', { view: true });
  const shown = store.journal
    .read({ kinds: ['tool.result'] })
    .flatMap(({ payload }) => payload.pictures ?? []);
  expect(shown).toMatchObject([{ width: 1280, height: 800 }]);
  expect((await look(readFileSync(shown[0].file))).colourAt(0.5, 0.5)).toBe('blue');
});

test("a deal starts from a copy of the owner's logins, which goes once the deal is over", async (context) => {
  const site = await localSite('club.test', {
    '/': (response, { url, headers }) => {
      const name = url.split('?')[1];
      response.writeHead(200, name ? { 'set-cookie': `${name}=1; Max-Age=999` } : {});
      response.end(headers.cookie);
    },
  });
  const { run: goal, newRun, browser, folder } = await start(context, site);
  const visit = async (run: typeof goal, name = '') => {
    await run.call('browser.open', { url: `${site.url}/?${name}` });
    return (await run.observe()).text;
  };
  await visit(goal, 'owner');
  const whileInUse = await newRun('ann');
  expect(await visit(whileInUse, 'ann')).toBe('owner=1');
  expect(await visit(whileInUse)).toBe('owner=1; ann=1');
  expect(await visit(goal)).toBe('owner=1');

  await Promise.all([goal.finish(), whileInUse.finish()]);
  await browser.close();
  browser.options.endedDeals = () => [{ want: 'ann', round: 1 }];
  expect(await visit(await newRun('ben'))).toBe('owner=1');
  expect(readdirSync(join(folder, 'browser-of-deals'))).toHaveLength(1);
});

test('a real Chromium fills in and submits a form, and keeps its login', async (context) => {
  const site = await localSite('club.test', {
    '/': `<title>Join</title><form method="post" action="/join">
      <label>Name <input name="name" value="old"></label>
      <input name="password" type="password" aria-label="Password">
      <select name="plan" aria-label="Plan"><option value="m">Monthly<option value="y">Yearly</select>
      <label><input type="checkbox" name="terms"> I agree</label>
      <input name="unseen" style="display:none"><input type="submit" value="Join now"></form>`,
    '/join': (response) =>
      response
        .writeHead(200, { 'content-type': 'text/html', 'set-cookie': 'member=1; Max-Age=600' })
        .end('<h1>Welcome</h1>'),
    '/me': (response, request) => response.end(`Cookie: ${request.headers.cookie}`),
  });
  const { run, secrets, store, network, browser, folder, newRun, screenshots } = await start(
    context,
    site,
  );
  await secrets.set('AGENT_CLUB', 'dummy-club-password');
  expect(await run.refusal('browser.observe')).toContain('browser.open');
  expect(await run.call('browser.open', { url: site.url })).toEqual({
    url: `${site.url}/`,
    status: 200,
    title: 'Join',
  });
  const refs = await run.refs();
  expect(Object.keys(refs)).toEqual(['Name', 'Password', 'Plan', 'I agree', 'Join now']);
  await run.call('browser.type', { ref: refs.Name, text: 'Kite' });
  await run.call('browser.type_secret', { ref: refs.Password, secret_name: 'AGENT_CLUB' });
  await run.call('browser.type', { ref: refs.Plan, text: 'Yearly' });
  await run.call('browser.click', { ref: refs['I agree'] });
  expect(await run.call('browser.click', { ref: refs['Join now'] })).toEqual({
    clicked: refs['Join now'],
    url: `${site.url}/join`,
  });
  expect(site.requests.find(({ method }) => method === 'POST')?.body).toBe(
    'name=Kite&password=dummy-club-password&plan=y&terms=on&unseen=',
  );
  expect(await run.refusal('browser.click', { ref: refs.Name })).toContain('browser.observe');
  expect((await run.observe()).text).toBe('Welcome');

  expect(screenshots().map(({ role }) => role)).toEqual(Array(9).fill('screenshot'));
  const picture = readFileSync(store.artifacts.pathOf(screenshots()[0]?.sha256 ?? ''));
  expect(picture.subarray(0, 2).toString('hex')).toBe('ffd8');
  if (process.platform !== 'win32') expect(statSync(join(folder, 'browser')).mode & 0o77).toBe(0);

  await run.finish();
  await vi.waitUntil(() => !browser.isRunning(), PATIENCE);
  const later = await newRun();
  await later.call('browser.open', { url: `${site.url}/me` });
  expect((await later.observe()).text).toBe('Cookie: member=1');
  // Whatever the browser wanted for itself did not get as far as a lookup.
  expect(new Set(network.lookups)).toEqual(new Set(['club.test']));
});

test('the guard holds for subrequests, frames, sockets, redirects and popups', async (context) => {
  const inside = await localSite('inside.test', { '/': 'Private' });
  const partner = await localSite('partner.test', {
    '/': '<p>Partner</p><button onclick="window.close()">Close</button>',
  });
  const live = await localSite('live.test');
  live.server.on('upgrade', (request, socket) => {
    const accept = createHash('sha1')
      .update(`${request.headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`)
      .digest('base64');
    socket.on('error', () => undefined);
    socket.write(
      `HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
    );
  });
  const moved = await localSite('moved.test', { '/': 'Moved here' });
  const framed = await localSite('framed.test', { '/': '<button>In a frame</button>' });
  const literal = `http://127.0.0.1:${inside.port}`;
  const site = await localSite('site.test', {
    '/': `<body><a href="${inside.url}" target="_blank">Inside</a>
      <a href="${partner.url}" target="_blank">Partner</a><iframe src="${inside.url}"></iframe>
      <iframe src="${framed.url}"></iframe>
      <script>
        const image = (src) => new Promise((onload, onerror) => Object.assign(new Image(), { onload, onerror, src }));
        const socket = (url) => new Promise((onopen, onclose) => Object.assign(new WebSocket(url), { onopen, onclose }));
        Promise.allSettled([
          image('${inside.url}/a.png'),
          fetch('${literal}', { mode: 'no-cors' }),
          fetch('/hop', { mode: 'no-cors' }),
          socket('ws://127.0.0.1:${inside.port}'),
          socket('ws://live.test:${live.port}'),
        ]).then((all) => document.body.append(all.map((one) => one.status).join()));
      </script>`,
    '/hop': redirectTo(literal),
    '/moved': redirectTo(moved.url),
  });
  const { run } = await start(context, site, partner, live, moved, framed);
  const untilText = (text: string) =>
    vi.waitFor(async () => expect((await run.observe()).text).toContain(text), PATIENCE);

  expect(await run.refusal('browser.open', { url: literal })).toContain('not on the public');
  expect(await run.refusal('browser.open', { url: 'file:///notes.txt' })).toContain('Only a full');
  await run.call('browser.open', { url: `${site.url}/moved` });
  await untilText('Moved here');
  expect(await run.refusal('browser.open', { url: `${site.url}/hop` })).toContain(
    'not on the public',
  );

  await run.call('browser.open', { url: site.url });
  await untilText('rejected,rejected,rejected,rejected,fulfilled');
  await untilText('In a frame');
  await run.call('browser.click', { ref: (await run.refs())['In a frame'] });
  await run.call('browser.click', { ref: (await run.refs()).Partner });
  await untilText('Close');
  await run.call('browser.click', { ref: (await run.refs()).Close });
  await untilText('Inside');
  await run.call('browser.click', { ref: (await run.refs()).Inside });
  await vi.waitFor(
    async () => expect((await run.observe()).url).toMatch(/^chrome-error/),
    PATIENCE,
  );
  expect(inside.connections).toEqual([]);
});

test('a typed secret shows in no result and no screenshot, and each run has its own page', async (context) => {
  const site = await localSite('site.test', {
    '/': '<form action="/echo"><input name="key" aria-label="Key" spellcheck="false"></form>',
    '/echo': (response, request) => response.end(`You sent ${request.url}`),
  });
  const { run, secrets, newRun, screenshots } = await start(context, site);
  const pictures = [];
  for (const name of ['AGENT_ONE', 'AGENT_TWO']) {
    await secrets.set(name, `dummy-${name}`);
    await run.call('browser.open', { url: site.url });
    await run.call('browser.type_secret', { ref: (await run.refs()).Key, secret_name: name });
    const inField = screenshots().at(-1)?.sha256;
    expect((await run.observe()).elements[0]?.value).toBe(`[secret:${name}]`);
    await run.call('browser.type_secret', { ref: 'e1', secret_name: name, submit: true });
    expect(await run.observe()).toMatchObject({
      url: `${site.url}/echo?key=[secret:${name}]`,
      text: `You sent /echo?key=[secret:${name}]`,
    });
    pictures.push([inField, screenshots().at(-1)?.sha256]);
  }
  // Pictures that are the same for two different secrets can show neither.
  expect(pictures[0]).toEqual(pictures[1]);
  expect(new Set(pictures[0]).size).toBe(2);

  await secrets.set('shop', 'dummy-owners-key');
  expect(await run.refusal('browser.type_secret', { ref: 'e1', secret_name: 'shop' })).toContain(
    'AGENT_',
  );
  const second = await newRun();
  await second.call('browser.open', { url: site.url });
  await second.finish();
  expect((await run.observe()).url).toContain('/echo');
});
