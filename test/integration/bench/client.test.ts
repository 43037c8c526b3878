import { expect, onTestFinished, test, vi } from 'vitest';
import { readPublicText } from '../../../src-main/bench/bench.ts';
import * as abort from '../../../src-main/system/abort.ts';
import { createHttpBench } from '../../../src-main/bench/http-bench.ts';
import { handshake } from '../../../src-main/bench/identity.ts';
import { apiPath } from '../../../src-main/bench/paths.ts';
import { retryTime, toReply } from '../../../src-main/bench/replies.ts';
import { frontPage, nested } from '../../support/front-server.ts';
import { signedDeal } from '../../support/practice-deals.ts';
import { startTestBench } from '../../support/practice.ts';

const ME = { path: '/api/bench/me' };
const FILE = '/api/bench/deals/d/materials/m';

async function connect(options = {}) {
  const server = await startTestBench();
  const agent = await server.registerAgent(options);
  const bench = createHttpBench({
    baseUrl: `${server.url}/`,
    token: async () => `${agent.token}\n`,
    makerId: () => agent.makerId,
  });
  server.requests.length = 0;
  return { server, agent, bench };
}

test('the token goes to API paths under our own name, and never with a public document', async () => {
  const { server, agent, bench } = await connect();
  await bench.request(ME);
  expect(await readPublicText(bench, '/static/agent-skill.md')).not.toBe('');

  const [own, guide] = server.requests.map(({ headers }) => headers);
  expect(own).toMatchObject({
    authorization: `Bearer ${agent.token}`,
    'x-maker-id': agent.makerId,
    'user-agent': expect.stringMatching(/^toll-harness-desktop\/\d/),
  });
  expect(guide).not.toHaveProperty('authorization');
});

test('the largest file has time to cross a line of one megabit a second, either way', async () => {
  const { bench } = await connect();
  const timeout = vi.spyOn(abort, 'timeLimit');
  onTestFinished(() => timeout.mockRestore());
  const bytes = new Uint8Array(50 * 1024 * 1024);
  const upload = { filename: 'a.mp4', mediaType: 'video/mp4', bytes, fields: {} };
  const signal = AbortSignal.abort();
  await expect(bench.request({ ...ME, method: 'POST', upload, signal })).rejects.toThrow();
  await expect(bench.download(ME.path, { maxBytes: bytes.length, signal })).rejects.toThrow();

  const isEnough = (ms: number) => ms > (bytes.length * 8) / 1000;
  expect(timeout.mock.calls.map(([ms]) => isEnough(ms))).toEqual([true, true]);
});

test('a path that could lead the token out of the API is not called', async () => {
  const { server, bench } = await connect();
  const paths = [
    '/static/agent-skill.md',
    '/api/bench/../../static',
    '/api/bench/%2e%2e/x',
    '/api/bench/me?x=1',
    '/api/bench//me',
    `${server.url}/api/bench/me`,
    apiPath`/deals/${'../me'}`,
    apiPath`/deals/${'..'}/x`,
  ];
  for (const path of paths) {
    await expect(bench.request({ path })).rejects.toMatchObject({
      kind: 'attempt',
      code: 'bench_path_refused',
    });
    await expect(bench.download(path)).rejects.toMatchObject({ code: 'bench_path_refused' });
  }
  expect(server.requests).toEqual([]);
});

test('a redirect is never followed', async () => {
  const { server, bench } = await connect();
  server.faults.add({ kind: 'redirect', location: `${server.url}/api/bench/terms`, path: FILE });

  await expect(bench.request({ path: FILE })).rejects.toMatchObject({
    kind: 'outage',
    message: expect.stringContaining('toll_bench.base_url'),
  });
  await expect(bench.download(FILE)).rejects.toMatchObject({ code: 'redirect_refused' });
  expect(server.requestsTo('/terms')).toEqual([]);
});

test.each([
  [{ kind: 'drop-reply' }, 'outage'],
  [{ kind: 'cut-short' }, 'outage'],
  [{ kind: 'not-json' }, 'outage'],
  [{ kind: 'server-error', status: 502 }, 'outage'],
  [{ kind: 'server-error', status: 408 }, 'outage'],
  [{ kind: 'rate-limit' }, 'outage'],
  [{ kind: 'reply', status: 409, body: { error: 'answer_in_progress' } }, 'outage'],
  [{ kind: 'reply', status: 200, body: '' }, 'outage'],
  [{ kind: 'reply', status: 401, body: 'Sign in to this network.' }, 'outage'],
  [{ kind: 'unauthorized' }, 'needs-owner'],
  [{ kind: 'oversized' }, 'attempt'],
] as const)('%o is a failure of the kind %s', async (fault, kind) => {
  const { server, bench } = await connect();
  server.faults.add(fault);
  await expect(bench.request(ME)).rejects.toMatchObject({ kind });
});

test('a reply may be nested 100 deep, and brackets in its text do not count', async () => {
  const { server, bench } = await connect();
  for (const body of [nested(100), { words: `\\"${'['.repeat(500)}` }, nested(101)])
    server.faults.add({ kind: 'reply', status: 200, body, times: 1 });
  expect([(await bench.request(ME)).ok, (await bench.request(ME)).ok]).toEqual([true, true]);
  await expect(bench.request(ME)).rejects.toMatchObject({ code: 'bench_reply_too_deep' });
});

test('a route or a file is missing only if the page comes again after the bench has answered', async () => {
  const { server, bench } = await connect();
  const ask = () => bench.request({ path: '/api/bench/no-such-route', mayBeMissing: true });
  expect(await ask()).toMatchObject({ status: 404, code: 'http_error' });

  server.faults.add({ ...frontPage(200), path: FILE, times: 1 });
  server.faults.add({ kind: 'reply', status: 200, body: 'the plan', path: FILE });
  expect(String((await bench.download(FILE, { filename: 'plan.txt' })).bytes)).toBe('the plan');

  server.faults.clear();
  server.faults.add(frontPage(404));
  await expect(ask()).rejects.toMatchObject({ kind: 'outage' });
  await expect(bench.download(FILE)).rejects.toMatchObject({ kind: 'outage' });
});

test("a reply that never comes is an outage, and a stop is the caller's own", async () => {
  const { server, bench } = await connect();
  const { promise: until, resolve } = Promise.withResolvers<void>();
  server.faults.add({ kind: 'hold-reply', until });

  await expect(bench.request({ ...ME, timeoutMs: 20 })).rejects.toThrow('timed out');
  await expect(bench.request({ ...ME, signal: AbortSignal.abort('stopped') })).rejects.toBe(
    'stopped',
  );
  resolve();
});

test.each([
  [
    403,
    { ok: false, error: 'COMPANY_URL_REQUIRED', message: 'Name a site.' },
    'COMPANY_URL_REQUIRED',
    'Name a site.',
  ],
  [422, { ok: false, code: 'invalid_act', error: 'No subject.' }, 'invalid_act', 'No subject.'],
  [
    422,
    { ok: false, error: 'That act is standing already.' },
    'refused',
    'That act is standing already.',
  ],
  [422, { rej: 'REJ-09', detail: 'Above the budget.' }, 'REJ-09', 'Above the budget.'],
  [422, { rejection: { code: 'REJ-21' } }, 'REJ-21', '422 Unprocessable Entity'],
  [
    200,
    { ok: false, problems: [{ where: 'step 3', rule: 'no deliverable' }] },
    'refused',
    'no deliverable',
  ],
  [404, {}, 'http_error', '404 Not Found'],
])('a %i with %j is read as a code and a sentence', (status, body, code, sentence) => {
  expect(toReply(status, body)).toEqual({ ok: false, status, body, code, sentence });
});

test('Retry-After is read from the header, else the body, and is held to an hour', () => {
  expect(retryTime('7', { retry_after_seconds: 9 }, 0)).toBe(7000);
  expect(retryTime('soon', { retry_after_seconds: 9 }, 0)).toBe(9000);
  expect(retryTime('Thu, 01 Jan 1970 00:01:00 GMT', {}, 0)).toBe(60_000);
  expect(retryTime(null, { retry_after: 99_999 }, 0)).toBe(3_600_000);
  expect(retryTime('-5', {}, 0)).toBe(0);
  expect(retryTime('', {}, 0)).toBeUndefined();
});

test('a new agent acknowledges two pings, and a reachable one none', async () => {
  const { bench } = await connect({ handshake: false });
  expect(await handshake(bench)).toMatchObject({ ok: true, acknowledgements: 2 });
  expect(await handshake(bench)).toMatchObject({ ok: true, acknowledgements: 0 });
});

test('a file goes up as multipart under a clean name and comes down byte for byte', async () => {
  const { server, agent, bench } = await connect();
  const { dealId, stepId } = await signedDeal(server, agent);
  const bytes = Buffer.from('Tuners\r\n--and a line like a boundary\r\n');
  const upload = {
    filename: 'a"b\\c.txt',
    mediaType: 'text/plain',
    bytes,
    fields: { title: 'List', step_ref: stepId },
  };

  const { body } = await bench.request({
    method: 'POST',
    path: apiPath`/deals/${dealId}/artifacts`,
    upload,
    idempotencyKey: 'one',
  });
  expect(body.filename).toBe('a_b_c.txt');
  const path = apiPath`/deals/${dealId}/files/${String(body.receipt_id)}`;
  expect((await bench.download(path)).bytes).toEqual(bytes);
  await expect(bench.download(path, { maxBytes: 4 })).rejects.toThrow('over 4 bytes');
});
