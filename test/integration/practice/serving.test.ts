import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import {
  openPracticeBench,
  PracticeClient,
  startPracticeBench,
} from '../../../src-main/practice/index.ts';
import { signedDeal } from '../../support/practice-deals.ts';
import { benchCaller, sampleOutcome, startTestBench, untilWant } from '../../support/practice.ts';
import { scratchFolder } from '../../support/scratch.ts';

async function open(directory: string) {
  const bench = await openPracticeBench({ directory, seedWants: false });
  onTestFinished(() => bench.close());
  return bench;
}

test('a restart keeps the market and the keys, and the scripted person carries on', async () => {
  const first = await startTestBench({ seedWants: true, personDelayMs: 600_000 });
  const agent = await first.registerAgent();
  const { wantId, stepId, handIn } = await signedDeal(first, agent);
  const key = { 'idempotency-key': 'k' };
  const { body } = await handIn(sampleOutcome(stepId), key);
  await first.person.act({ type: 'set-script', wantId, script: {} });
  await first.close();

  const second = await startTestBench({ directory: first.directory, seedWants: true });
  await second.untilDelivered(wantId);
  expect(second.url).toBe(first.url);
  expect(
    (
      await benchCaller(second.url, agent.token)(
        'POST',
        `targets/${wantId}/outcomes`,
        sampleOutcome(stepId),
        key,
      )
    ).body,
  ).toEqual(body);
  expect((await second.person.board()).wants).toHaveLength(20);
});

test('a second opener attaches, sees changes, and takes over when the first ends', async () => {
  const directory = scratchFolder();
  const [first, second] = await Promise.all([open(directory), open(directory)]);
  expect([first.serving, second.serving, second.url]).toEqual([true, false, first.url]);
  await expect(startPracticeBench({ directory })).rejects.toThrow(
    `already running at ${first.url}`,
  );

  const { id: wantId } = await second.person.act({
    type: 'post-want',
    want: { text: 'Plan my week' },
  });
  const closed = untilWant(second.person, wantId, ({ status }) => status === 'closed');
  await first.person.act({ type: 'close-want', wantId });
  await closed;

  await first.close();
  await expect.poll(() => second.serving).toBe(true);
  expect((await second.person.board()).wants).toMatchObject([{ id: wantId }]);
});

test('the person is told why an action is refused, over HTTP too', async () => {
  const bench = await startTestBench();
  const client = new PracticeClient(bench.directory);
  const { id: wantId, can } = await bench.postWant();
  expect(can).toEqual(['repost', 'close-want', 'set-script']);
  await expect(client.act({ type: 'approve', wantId })).rejects.toThrow(
    'That is not possible now. Waiting for proposals.',
  );
  await expect(client.act({ type: 'post-want', want: { text: ' ' } })).rejects.toThrow(
    'Say what you want.',
  );
  await bench.close();
  await expect(client.board()).rejects.toThrow('The Practice Bench is not running.');
});

test("other origins, other host names and agents cannot reach the person's side", async () => {
  const bench = await startTestBench();
  const { secret } = JSON.parse(readFileSync(join(bench.directory, 'address.json'), 'utf8'));
  const asPerson = benchCaller(bench.url, secret);
  expect((await asPerson('POST', '/practice/board', {})).status).toBe(200);
  expect(
    (await asPerson('POST', '/practice/board', {}, { origin: 'https://page.example' })).status,
  ).toBe(403);
  expect((await (await bench.registerAgent()).call('POST', '/practice/board', {})).status).toBe(
    401,
  );
  const [response] = await once(
    get(`${bench.url}/api/bench/protocol`, { headers: { host: 'page.example' } }),
    'response',
  );
  expect(response.resume().statusCode).toBe(403);
});

test('a body that is not one JSON object is refused', async () => {
  const { call } = await (await startTestBench()).registerAgent();
  expect((await call('POST', 'me/pings/ack', [])).body.error).toBe('invalid_json');
  expect((await call('POST', 'me/pings/ack')).body.error).toBe('json_required');
});

test('a port in use is named, and leaves the folder free', async () => {
  const port = Number(new URL((await startTestBench()).url).port);
  const directory = scratchFolder();
  await expect(startPracticeBench({ directory, port })).rejects.toThrow(
    `cannot listen on port ${port}`,
  );
  writeFileSync(join(directory, 'address.json'), JSON.stringify({ port, secret: 's' }));
  expect((await open(directory)).url).not.toContain(`:${port}`);
});

test('a newer or damaged database is refused untouched', async () => {
  const directory = scratchFolder();
  const file = join(directory, 'practice.sqlite3');
  new Database(file).exec('PRAGMA user_version = 99').close();
  const before = readFileSync(file);
  await expect(startPracticeBench({ directory })).rejects.toThrow('newer Toll Harness');
  expect(readFileSync(file)).toEqual(before);
  writeFileSync(file, 'This is not a database.'.repeat(20));
  await expect(startPracticeBench({ directory })).rejects.toThrow('Move that file away');
});
