import { expect, onTestFinished, test } from 'vitest';
import type { Bench, BenchRequest } from '../../../src-main/bench/bench.ts';
import { Outbox, type PlacedWrite } from '../../../src-main/bench/outbox.ts';
import { toReply } from '../../../src-main/bench/replies.ts';
import { systemClock } from '../../../src-main/system/clock.ts';
import { openAgentStore } from '../../../src-main/store/agent-store.ts';
import { Failure } from '../../../src-shared/failure.ts';
import { scratchFolder } from '../../support/scratch.ts';

async function scene() {
  const store = await openAgentStore(scratchFolder(), { clock: systemClock });
  onTestFinished(() => store.close());
  const sent: BenchRequest[] = [];
  const line = { isDown: false };
  const bench: Bench = {
    baseUrl: 'http://127.0.0.1',
    download: () => Promise.reject(new Error('The outbox downloads nothing.')),
    async request(request) {
      sent.push(request);
      if (line.isDown) throw new Failure('outage', 'bench_unreachable', 'No answer.');
      return toReply(200, { nth: sent.length });
    },
  };
  // Each write meets a new outbox, as it would after a restart.
  const send = (origin: string, fields: Partial<PlacedWrite> = {}) =>
    new Outbox(store, bench).send({
      origin,
      lane: 'want:1',
      action: 'note',
      recovery: 'resend',
      path: `/api/bench/${origin}`,
      ...fields,
    });
  return { store, sent, line, send, paths: () => sent.map(({ path }) => path.split('/').at(-1)) };
}

test('one origin is one write: its first key and bytes are resent, and then its reply is replayed', async () => {
  const { sent, line, send, store } = await scene();
  line.isDown = true;
  await expect(send('a', { body: { words: 'first' } })).rejects.toMatchObject({ kind: 'outage' });
  line.isDown = false;
  const reply = await send('a', { body: { words: 'second' } });

  expect(await send('a')).toEqual(reply);
  expect(sent).toEqual([sent[0], sent[0]]);
  expect(sent[0]).toMatchObject({ body: { words: 'first' }, idempotencyKey: reply.key });
  expect(store.journal.read({}).map(({ kind }) => kind)).toEqual(['bench.write', 'bench.reply']);
});

test('a write waits for what its lane still owes, and another lane does not', async () => {
  const { line, send, paths } = await scene();
  line.isDown = true;
  await send('first').catch(() => undefined);
  line.isDown = false;
  await send('elsewhere', { lane: 'want:2' });
  await send('second');
  expect(paths()).toEqual(['first', 'elsewhere', 'first', 'second']);
});

test.each([true, false])(
  'a write with no key is repeated only if the bench lacks it (landed: %s)',
  async (hasLanded) => {
    const { sent, line, send } = await scene();
    const recovery = {
      landed: async () => (hasLanded ? toReply(200, { found: true }) : undefined),
    };
    line.isDown = true;
    await send('edit', { recovery }).catch(() => undefined);
    line.isDown = false;

    expect((await send('edit', { recovery })).body).toEqual(
      hasLanded ? { found: true } : { nth: 2 },
    );
    expect(sent.map(({ idempotencyKey }) => idempotencyKey)).toEqual(
      Array(hasLanded ? 1 : 2).fill(undefined),
    );
  },
);

test('a courtesy write that meets an outage is let go', async () => {
  const { line, send, paths } = await scene();
  line.isDown = true;
  expect(await send('seen', { recovery: 'drop' })).toMatchObject({ ok: false, status: 0 });
  line.isDown = false;
  await send('seen', { recovery: 'drop' });
  await send('next');
  expect(paths()).toEqual(['seen', 'next']);
});

test('a row holds a file by its hash and no secret, and a lost file fails that write alone', async () => {
  const { store, sent, send } = await scene();
  store.redactor.learn('token', 'dummy-secret-value');
  const bytes = Buffer.from('the whole report');
  const upload = {
    filename: 'report.txt',
    mediaType: 'text/plain',
    fields: {},
    sha256: await store.artifacts.keep(bytes),
  };
  await send('file', { upload });
  await send('words', { body: { note: 'It is dummy-secret-value.' } });

  expect(sent[0]?.upload?.bytes).toEqual(bytes);
  expect(JSON.stringify([store.database.all('SELECT * FROM outbox'), sent[1]])).not.toMatch(
    /whole report|dummy-secret-value/,
  );
  expect(await send('lost', { upload: { ...upload, sha256: '0'.repeat(64) } })).toMatchObject({
    ok: false,
    code: 'file_missing',
  });
  expect((await send('after')).ok).toBe(true);
});
