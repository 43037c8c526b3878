import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { checkUpdates, checkUpdatesIfDue } from '../../../src-main/updates/updates.ts';
import { systemClock } from '../../../src-main/system/clock.ts';
import { testAgent, writeAgentFile } from '../../support/agent.ts';
import { startTestBench } from '../../support/practice.ts';
import { testTerminal } from '../../support/terminal.ts';

const HOUR_MS = 3_600_000;

/** A feed whose `body` is null keeps its callers `waiting`. */
async function startFeed(body: string | null) {
  const feed = { body, requests: 0, url: '', waiting: [] as ServerResponse[] };
  const server = createServer((_request, response) => {
    feed.requests += 1;
    if (feed.body === null) feed.waiting.push(response);
    else response.end(feed.body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  feed.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/latest`;
  return feed;
}

async function scene(variables = {}) {
  const [bench, feed] = await Promise.all([startTestBench(), startFeed('{"version":"0.0.1"}')]);
  let now = Date.now();
  const { agent, harness } = await testAgent({
    config: { toll_bench: { connected: true, base_url: bench.url } },
    env: {
      ...process.env,
      TOLL_HARNESS_UPDATE_CHECK: '',
      TOLL_HARNESS_UPDATE_URL: feed.url,
      ...variables,
    },
    clock: { ...systemClock, now: () => now },
  });
  const after = (ms: number, suggestService = false) => {
    now += ms;
    return checkUpdatesIfDue(agent, { suggestService });
  };
  return { bench, feed, agent, harness, after };
}

test('each change is reported once, at most hourly, two lines at a time, and in the inbox', async () => {
  const { bench, feed, agent, after } = await scene();
  expect(await after(0)).toEqual([]);
  feed.body = '{"tag_name":"v99.0.0"}';
  bench.stage.configure({ contractVersion: '5.0.0', rulesVersionHash: 'newer' });
  expect(await after(HOUR_MS - 1, true)).toEqual([]);
  expect(feed.requests).toBe(1);

  expect(await after(1, true)).toEqual([
    expect.stringContaining('99.0.0 is out'),
    expect.stringMatching(/contract \S+ to 5\.0\.0, rules \S+ to newer/),
  ]);
  expect(await after(HOUR_MS, true)).toEqual([expect.stringContaining('install-service')]);
  expect(await after(HOUR_MS, true)).toEqual([]);
  expect(agent.store.inbox.list()).toMatchObject(
    Array(3).fill({ kind: 'update', needsOwner: false }),
  );
});

test('both variables are obeyed', async () => {
  const off = await scene({ TOLL_HARNESS_UPDATE_CHECK: 'No' });
  await off.after(0);
  expect(await checkUpdates(off.harness.machine, off.agent)).toMatchObject({ enabled: false });
  expect([off.feed.requests, off.bench.requests.length]).toEqual([0, 0]);

  const often = await scene({ TOLL_HARNESS_UPDATE_CHECK_SECONDS: '10' });
  for (const ms of [0, 9_000, 1_000]) await often.after(ms);
  expect(often.feed.requests).toBe(2);
});

test.each([
  ['version: 99.1.0\nfiles: []', true],
  ['{"dist-tags":{"latest":"99.1.0"}}', true],
  ['{"version":"0.0.1"}', false],
  ['{"version":"soon"}', false],
  ['<html>', false],
])('a feed of %j offers an update: %s', async (body, offered) => {
  const { feed, harness } = await scene();
  feed.body = body;
  expect((await checkUpdates(harness.machine)).update_available).toBe(offered);
});

test('update-check exits 0 whatever happens, and says that there is no feed', async () => {
  const { run } = testTerminal({ TOLL_HARNESS_UPDATE_CHECK: '' });
  const { code, stdout } = await run(['update-check', '--config', 'nowhere.yaml']);
  expect({ code, stdout }).toEqual({
    code: 0,
    stdout: expect.stringContaining('The version check is off'),
  });
});

test('a command does not wait for a slow feed, and the next one tells its news, once', async () => {
  const feed = await startFeed(null);
  const { run } = testTerminal({
    TOLL_HARNESS_UPDATE_CHECK: '',
    TOLL_HARNESS_UPDATE_URL: feed.url,
  });
  const config = writeAgentFile();
  const status = async () => (await run(['status', config])).stderr;
  expect(await run(['status', config])).toMatchObject({ code: 0, stderr: '' });

  const stillAsking = () => feed.waiting.filter(({ closed }) => !closed);
  await expect.poll(stillAsking, { timeout: 20_000 }).toHaveLength(1);
  const requests = feed.requests;
  stillAsking()[0].end('{"version":"99.0.0"}');
  await expect.poll(status, { timeout: 20_000 }).toMatch(/^Toll Harness 99\.0\.0 is out.*\n$/);
  expect(await status()).toBe('');
  expect(feed.requests).toBe(requests);
});

test('doctor prints the news on stderr', async () => {
  const feed = await startFeed('{"version":"99.0.0"}');
  const { run } = testTerminal({
    TOLL_HARNESS_UPDATE_CHECK: '',
    TOLL_HARNESS_UPDATE_URL: feed.url,
  });
  expect(await run(['doctor', writeAgentFile()])).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/^Toll Harness 99\.0\.0 is out.*\n$/),
  });
});
