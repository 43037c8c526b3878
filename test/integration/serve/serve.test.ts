import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { newSignInLink } from '../../../src-main/api/operations/dashboard.ts';
import { checkAddress, isOurHost } from '../../../src-main/serve/address.ts';
import { serveDashboard } from '../../../src-main/serve/index.ts';
import { createRoutes } from '../../../src-main/serve/routes.ts';
import type { Site } from '../../../src-main/serve/site.ts';
import type { CommandLine, DashboardOptions } from '../../../src-shared/dashboard.ts';
import { commands } from '../../../src-shared/ipc/index.ts';
import { routeFragment, routeOfFragment } from '../../../src-shared/ipc/route-link.ts';
import { writeAgentFile } from '../../support/agent.ts';
import { openApi } from '../../support/api.ts';
import { scriptedClock } from '../../support/clock.ts';
import { dashboardClient } from '../../support/dashboard.ts';

const DIST = join(import.meta.dirname, '../../../dist');
const MINUTE = 60_000;
const PASSPHRASE = 'correct horse battery staple';

async function scene(options: DashboardOptions = {}) {
  const clock = scriptedClock();
  const api = openApi({ clock });
  const dashboard = await serveDashboard(api, { port: 0, ...options });
  onTestFinished(() => dashboard.close());
  const browser = () => dashboardClient(`http://127.0.0.1:${dashboard.port}`);
  const link = () => newSignInLink(api.harness);
  async function owner() {
    const client = browser();
    expect((await client.signIn(link())).status).toBe(204);
    return client;
  }
  return { api, clock, dashboard, browser, link, owner };
}

/** Every route that the server declares, with each command and built file, and some that it does not. */
function everyRoute(api: Site['api']) {
  const site = { api, address: checkAddress({}), builtFolder: DIST } as Site;
  const declared = createRoutes(site).routes.filter(({ method }) => method !== 'ALL');
  const routes = [
    ...declared.map(({ method, path }) => `${method} ${path.replace(/:\w+/, 'x')}`),
    ...Object.keys(commands).map((name) => `POST /commands/${name}`),
    ...readdirSync(join(DIST, 'renderer/assets')).map((file) => `GET /assets/${file}`),
    ...['GET /index.html', 'DELETE /', 'OPTIONS /commands/agents.list', 'PUT /sign-in'],
  ];
  return [...new Set(routes)].map((route) => route.split(' '));
}

describe('admission', () => {
  test('every route refuses no session, a revoked one and a foreign Origin', async () => {
    const { api, browser, owner } = await scene();
    const revoked = await owner();
    api.harness.signIns.revoke(api.harness.signIns.list()[0].id);
    const [stranger, signedIn] = [browser(), await owner()];
    const routes = everyRoute(api);
    expect(routes.length).toBeGreaterThan(100);
    const open: string[] = [];
    for (const [method, path] of routes) {
      const foreign = await signedIn.send(path, { method, headers: { origin: 'https://a.test' } });
      expect([method, path, foreign.status]).toEqual([method, path, 403]);
      const [none, ended] = await Promise.all(
        [stranger, revoked].map((it) => it.send(path, { method })),
      );
      expect(ended.status).toBe(none.status);
      if (none.status !== 401) open.push(`${method} ${path}`);
    }
    expect(open).toEqual(['GET /sign-in']);
    expect((await signedIn.send('/')).body).toContain('<div id="root">');
  });

  test('the sign-in page brings its own files, and none of the app', async () => {
    const stranger = (await scene()).browser();
    const page = await stranger.send('/', { headers: { accept: 'text/html' } });
    expect(page).toMatchObject({ status: 401, body: expect.stringContaining('serve link') });
    const files = [...page.body.matchAll(/(?:src|href)="(.+?)"/g)].map(([, path]) => path);
    expect(files.length).toBeGreaterThan(2);
    for (const path of files) expect((await stranger.send(path)).status).toBe(200);
    for (const path of ['..%2f..%2fcli.js', '%2e%2e/%2e%2e/cli.js', '..%5c..%5ccli.js'])
      expect((await stranger.send(`/sign-in/assets/${path}`)).status).toBe(401);
  });

  test.each([
    [{ host: 'rebound.test' }, 'foreign_host'],
    [{ host: '10.1.2.3' }, 'foreign_host'],
    [{ origin: undefined }, 'foreign_origin'],
    [{ origin: 'null' }, 'foreign_origin'],
    [{ origin: 'http://127.0.0.1:1' }, 'foreign_origin'],
    [{ 'sec-fetch-site': 'same-site', 'sec-fetch-dest': 'empty' }, 'foreign_origin'],
  ])('a signed-in command with %o is refused', async (headers, code) => {
    const client = await (await scene()).owner();
    const sent = { method: 'POST', headers, body: '[{}]' };
    const { status, body } = await client.send('/commands/agents.list', sent);
    expect([status, JSON.parse(body).code]).toEqual([403, code]);
  });

  test('a link works once and not for long, and only hashes are stored', async () => {
    const { api, browser, link, clock } = await scene();
    const [first, late] = [link(), link()];
    const client = browser();
    const userAgent = 'Mozilla/5.0 (iPhone; like Mac OS X) Safari/604.1';
    const { headers } = await client.signIn(first, { 'user-agent': userAgent });
    expect(headers['set-cookie']?.[0]).toMatch(/^toll-\w+=[\w-]{43};.* HttpOnly; SameSite=Lax$/);
    expect((await browser().signIn(first)).status).toBe(401);
    // Neither kind of secret does the other's work.
    const [name, session] = client.own.cookie!.split('=');
    expect((await browser().signIn(`${first.split('#')[0]}#${session}`)).status).toBe(401);
    const cookie = `${name}=${late.split('#')[1]}`;
    expect((await browser().send('/session', { headers: { cookie } })).status).toBe(401);
    await clock.advance(16 * MINUTE);
    expect((await browser().signIn(late)).status).toBe(401);

    expect(await client.command('dashboard.sessions')).toMatchObject({
      value: [{ device: 'Safari on iPhone', isThisOne: true }],
    });
    expect(await client.command('dashboard.link')).toMatchObject({ ok: false });
    const { home } = api.harness.machine;
    for (const file of readdirSync(home).filter((each) => each.startsWith('machine.sqlite3-wal')))
      expect(readFileSync(join(home, file), 'latin1')).not.toContain(session);
    await clock.advance(30 * 24 * 60 * MINUTE);
    expect((await client.send('/session')).status).toBe(401);
  });

  test("one sender's failed sign-ins hold back that sender alone, for a minute", async () => {
    const publicUrl = 'https://agents.example.test';
    const { browser, link, clock } = await scene({ publicUrl, behindProxy: true });
    const from = (sender: string) => ({ origin: publicUrl, 'x-forwarded-for': sender });
    for (let each = 0; each < 10; each++)
      await browser().signIn(`${publicUrl}/#wrong`, from(`10.0.0.${each}, 192.0.2.1`));
    const good = link();
    expect(good).toMatch(/^https:\/\/agents\.example\.test\/sign-in#/);
    expect((await browser().signIn(good, from('192.0.2.1'))).status).toBe(429);
    const other = await browser().signIn(link(), from('192.0.2.2'));
    expect(other.headers['set-cookie']?.[0]).toMatch(/^__Host-.*; Secure/);
    await clock.advance(MINUTE);
    expect((await browser().signIn(good, from('192.0.2.1'))).status).toBe(204);
  });

  test('a body past its limit is refused before it is read', async () => {
    const { browser, owner } = await scene();
    const client = await owner();
    const of = (bytes: number) => ({ 'content-length': String(bytes) });
    const answers = await Promise.all([
      browser().open('/sign-in', { method: 'POST', headers: of(9000) }),
      client.open('/commands/agents.list', { method: 'POST', headers: of(2 ** 26 + 1) }),
      client.open('/picks/x', { method: 'PUT', headers: of(2 ** 32 + 1) }),
      client.open('/picks/x', { method: 'PUT', headers: { 'transfer-encoding': 'chunked' } }),
      client.open('/commands/agents.list', { method: 'POST', body: '{' }),
    ]);
    expect(answers.map((answer) => answer.statusCode)).toEqual([413, 413, 413, 411, 400]);
  });

  test.each([
    [{ host: '0.0.0.0' }, 'needs_https'],
    [{ host: '0.0.0.0', publicUrl: 'https://a.test' }, 'needs_https'],
    [{ host: '0.0.0.0', behindProxy: true }, 'no_public_url'],
    [{ publicUrl: 'http://a.test' }, 'bad_public_url'],
    [{ publicUrl: 'https://a.test/agents' }, 'bad_public_url'],
    [{ tls: { certFile: import.meta.filename, keyFile: import.meta.filename } }, 'bad_certificate'],
  ])('it does not start with %o', async (options, code) => {
    await expect(serveDashboard(openApi(), { port: 0, ...options })).rejects.toMatchObject({
      code,
    });
  });

  test('beyond loopback it answers to addresses and its own names only', () => {
    const address = checkAddress({ host: '0.0.0.0', tls: 'self-signed', publicUrl: 'A.test/' });
    const hosts = [
      '192.168.1.4:8655',
      '[fe80::1]',
      'a.test',
      'b.test',
      '127.0.0.1.b.test',
      undefined,
    ];
    expect(hosts.map((host) => isOurHost(address, host))).toEqual([
      true,
      true,
      true,
      false,
      false,
      false,
    ]);
  });

  test('its own certificate is trusted by whoever holds it, and outlives a restart', async () => {
    const { api, dashboard, link } = await scene({ tls: 'self-signed' });
    const pem = readFileSync(join(api.harness.machine.home, 'dashboard-certificate.pem'), 'utf8');
    const client = dashboardClient(dashboard.url, pem);
    expect((await client.signIn(link())).headers['set-cookie']?.[0]).toContain('Secure');
    expect(await client.command('agents.list')).toEqual({ ok: true, value: [] });
    await expect(serveDashboard(api, { port: dashboard.port })).rejects.toThrow(/has that port/);
    const again = await serveDashboard(api, { port: 0, tls: 'self-signed' });
    await again.close();
    expect(again.fingerprint).toBe(dashboard.fingerprint);
  });
});

describe('a session', () => {
  test('hears of changes until it is revoked', async () => {
    const { api, owner } = await scene();
    const client = await owner();
    const events = await client.open('/events');
    let heard = '';
    events.on('data', (chunk) => (heard += chunk));
    await client.command('app.setDayCap', { usd: 3 });
    await vi.waitFor(() => expect(heard).toMatch(/event: hello[^]*"changed".*"app"/), 10_000);
    api.harness.signIns.revoke();
    await finished(events);
  });

  test('downloads a backup and uploads it to another server', async () => {
    const [laptop, server] = [await scene(), await scene()];
    const { id: agentId } = await laptop.api.harness.add(writeAgentFile());
    const [from, neighbour, to] = [
      await laptop.owner(),
      await laptop.owner(),
      await server.owner(),
    ];
    let backup = Buffer.alloc(0);
    const args = { agentId, passphrase: PASSPHRASE, jobId: 'j' };
    const saved = await from.command('settings.backUp', args, async (line) => {
      if (line.type !== 'download') return;
      expect((await neighbour.send(line.url)).status).toBe(404);
      const response = await from.open(line.url);
      expect(response.headers).toMatchObject({
        'content-type': 'application/octet-stream',
        'content-disposition': expect.stringMatching(/^attachment; .*\.tollbackup$/),
        'x-content-type-options': 'nosniff',
      });
      backup = Buffer.concat(await response.toArray());
    });
    expect(saved).toEqual({ ok: true, value: true });

    const chosen = await to.command('restore.choose', {}, async (line) => {
      if (line.type !== 'pick') return;
      const path = `/picks/${line.request.id}`;
      await to.send(`${path}?name=..%2Fwren.tollbackup`, { method: 'PUT', body: backup });
      await to.send(path, { method: 'POST', body: '{}' });
    });
    expect(chosen).toMatchObject({ value: { name: '_wren.tollbackup' } });
    const { id } = (chosen as { value: { id: string } }).value;
    const { value: restored } = await to.command('restore.run', {
      id,
      passphrase: PASSPHRASE,
      jobId: 'j',
    });
    expect(await to.command('agents.list')).toMatchObject({ value: [{ id: restored, ok: true }] });
  });

  test('may cancel a choice, and is told of a folder that the server lacks', async () => {
    const client = await (await scene()).owner();
    const refusals: string[] = [];
    const answer = async (line: CommandLine) => {
      const path = `/picks/${line.type === 'pick' && line.request.id}`;
      refusals.push((await client.send(path, { method: 'POST', body: '{"folder":"wren"}' })).body);
      await client.send(path, { method: 'POST', body: '{"cancelled":true}' });
    };
    expect(await client.command('import.choose', {}, answer)).toEqual({ ok: true, value: null });
    expect(refusals).toEqual([expect.stringContaining('no such folder')]);
  });
});

test('a place survives its link, and a link starts no setup', () => {
  const deal = {
    screen: 'agent',
    agentId: 'a&b',
    tab: 'deals',
    want: 'w #1',
    round: null,
  } as const;
  expect(routeOfFragment(routeFragment(deal))).toEqual(deal);
  expect(routeOfFragment('#/agent?agentId=a&tab=x&seq=4')).toMatchObject({
    tab: 'overview',
    seq: 4,
  });
  expect(routeOfFragment('#/wizard?path=restore')).toEqual({ screen: 'wizard' });
  expect(['', '#secret', '#/agent', '#/nowhere'].map(routeOfFragment)).toEqual(Array(4).fill(null));
});
