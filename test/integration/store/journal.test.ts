import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import canonicalize from 'canonicalize';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { systemClock as clock } from '../../../src-main/system/clock.ts';
import { openAgentStore, setJournalAside } from '../../../src-main/store/agent-store.ts';
import { takeLease, tryLease } from '../../../src-main/store/lease.ts';
import { SqliteDatabase } from '../../../src-main/store/sqlite.ts';
import { openTestStore } from '../../support/runtime.ts';
import { scratchFolder } from '../../support/scratch.ts';

const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');
const message = (text: string) =>
  ({
    kind: 'human.message',
    run: 'r',
    want: 'wänt',
    round: 2,
    payload: { message: text },
  }) as const;
const source = (file: string) =>
  JSON.stringify(new URL(`../../../src-main/${file}`, import.meta.url).href);
const inChild = (code: string) =>
  execa(process.execPath, ['--experimental-strip-types', '--input-type=module', '-e', code]);

function expectWholeChain(events) {
  let previous = '0'.repeat(64);
  for (const [index, { payload, salt, hash, ...header }] of events.entries()) {
    expect(header).toMatchObject({
      seq: index + 1,
      prev_hash: previous,
      payload_hash: sha256(salt + JSON.stringify(payload)),
    });
    expect(hash).toBe(sha256(canonicalize(header)!));
    previous = hash;
  }
}

test('events are chained over the RFC 8785 form of their headers', async () => {
  const { journal } = await openTestStore();
  for (const text of ['one', 'twø 🎹', '\ud800']) journal.append(message(text));
  expect(journal.read({})).toHaveLength(3);
  expectWholeChain(journal.read({}));
});

test('the database refuses to change or delete an event', async () => {
  const { journal, database } = await openTestStore();
  journal.append(message('one'));
  expect(() => database.run("UPDATE events SET kind = 'x'")).toThrow('append-only');
  expect(() => database.run('DELETE FROM events')).toThrow('append-only');
});

test('processes that create and append at once extend one chain', async () => {
  const directory = scratchFolder();
  const writer = `
    import { openAgentStore } from ${source('store/agent-store.ts')};
    import { systemClock as clock } from ${source('system/clock.ts')};
    const store = await openAgentStore(${JSON.stringify(directory)}, { clock });
    for (let n = 0; n < 100; n++) store.journal.append(${JSON.stringify(message('hello'))});
    store.close();`;
  await Promise.all([writer, writer, writer].map(inChild));
  const events = (await openTestStore({ directory })).journal.read({});
  expect(events.map(({ run_seq }) => run_seq)).toEqual(
    Array.from({ length: 300 }, (_, index) => index + 1),
  );
  expectWholeChain(events);
});

test("another connection's commit is noticed", async () => {
  const store = await openTestStore();
  const changed = new Promise<void>((resolve) => store.onChange(resolve));
  (await openTestStore({ directory: store.directory })).journal.append(message('hello'));
  await changed;
  expect(store.journal.head().seq).toBe(1);
});

test('a failed inner transaction undoes only its own writes', async () => {
  const { database, state } = await openTestStore();
  database.transaction(
    () => {
      state.set('outer', 1);
      expect(() => database.transaction(() => (state.set('inner', 1), JSON.parse('{')))).toThrow(
        SyntaxError,
      );
    },
    { durable: true },
  );
  expect([state.get('outer'), state.get('inner')]).toEqual([1, undefined]);
});

test('an event that is undone leaves no gap in the chain', async () => {
  const { database, journal } = await openTestStore();
  const undone = () =>
    database.transaction(() => (journal.append(message('undone')), JSON.parse('{')));
  database.transaction(() => {
    journal.append(message('one'));
    expect(undone).toThrow(SyntaxError);
    journal.append(message('two'));
    journal.append({ ...message('three'), run: 'another' });
    journal.append(message('four'));
  });
  expect(journal.read({}).map(({ run_seq }) => run_seq)).toEqual([1, 2, 1, 3]);
  expectWholeChain(journal.read({}));
});

test('the lease has one holder, and a killed one gives it up at once', async () => {
  const directory = scratchFolder();
  const holder = inChild(`
    import { tryLease } from ${source('store/lease.ts')};
    console.log(Boolean(tryLease(${JSON.stringify(directory)})));
    setInterval(() => {}, 1000);`);
  onTestFinished(() => void holder.kill('SIGKILL'));
  expect(String(await once(holder.stdout, 'data'))).toBe('true\n');
  expect(await takeLease(directory, 50)).toBeUndefined();
  holder.kill('SIGKILL');
  await holder.catch(() => undefined);
  const lease = tryLease(directory);
  expect(lease).toBeDefined();
  expect(tryLease(directory)).toBeUndefined();
  lease?.release();
});

async function usedJournal() {
  const store = await openTestStore();
  store.journal.append(message('one'));
  store.close();
  return { directory: store.directory, path: join(store.directory, 'journal.sqlite3') };
}

test('the journal is readable by its owner alone', async () => {
  const { path } = await usedJournal();
  expect(process.platform === 'win32' || (statSync(path).mode & 0o077) === 0).toBe(true);
});

test('a newer database is refused untouched', async () => {
  const { directory, path } = await usedJournal();
  const newer = new SqliteDatabase(path);
  newer.exec('PRAGMA user_version = 999');
  newer.close();
  const bytes = readFileSync(path);
  await expect(openAgentStore(directory, { clock })).rejects.toMatchObject({
    code: 'database_too_new',
  });
  expect(readFileSync(path).equals(bytes)).toBe(true);
});

test.for([
  ['overwritten', (path: string) => writeFileSync(path, 'not a database'.repeat(500))],
  ['emptied', (path: string) => truncateSync(path)],
] as const)('an %s journal is reported and kept, never replaced in silence', async ([, damage]) => {
  const { directory, path } = await usedJournal();
  damage(path);
  const bytes = readFileSync(path);
  await expect(openAgentStore(directory, { clock })).rejects.toMatchObject({
    code: 'database_damaged',
  });
  expect(readFileSync(await setJournalAside(directory, 0)).equals(bytes)).toBe(true);
  expect((await openTestStore({ directory })).journal.head().seq).toBe(0);
  expect(readdirSync(directory).filter((name) => name.includes('damaged'))).toHaveLength(1);
});

test('a locked database is an outage, and works again once it is let go', async () => {
  const store = await openTestStore();
  const other = new SqliteDatabase(store.database.path);
  other.exec('BEGIN IMMEDIATE');
  expect(() => store.journal.append(message('one'))).toThrow(
    expect.objectContaining({ kind: 'outage', code: 'database_locked' }),
  );
  other.close();
  expect(store.journal.append(message('one')).seq).toBe(1);
});

test('a notice is raised once, stays dismissed, and can come back after it is cleared', async () => {
  const { inbox } = await openTestStore();
  const notice = {
    key: 'k',
    kind: 'limit',
    title: 'Title',
    body: 'Body',
    needsOwner: true,
  } as const;
  expect([inbox.raise(notice), inbox.raise({ ...notice, body: 'Newer' })]).toEqual([true, false]);
  expect(inbox.list()).toMatchObject([{ body: 'Newer' }]);
  inbox.dismiss('k');
  inbox.raise(notice);
  expect(inbox.list()).toEqual([]);
  inbox.clear('k');
  expect(inbox.raise(notice)).toBe(true);
});

test("a run's messages are read apart from its other events and from other runs'", async () => {
  const { journal } = await openTestStore();
  journal.append(message('first'));
  journal.append({ kind: 'checkpoint.saved', run: 'r', payload: { revision: 1, data: {} } });
  journal.append({ ...message('elsewhere'), run: 'other' });
  journal.append({ ...message('second'), kind: 'operator.message' });
  const said = (after?: number) =>
    journal.messagesTo('r', after).map(({ payload }) => payload.message);
  expect([said(), said(1), said(3)]).toEqual([['first', 'second'], ['second'], []]);
});

test('every event has a salt of its own, through many commits', async () => {
  const { journal } = await openTestStore();
  for (let count = 0; count < 600; count++) journal.append(message('same'));
  const events = journal.read({});
  expectWholeChain(events);
  expect(events.filter(({ salt }) => !/^[0-9a-f]{32}$/.test(salt))).toEqual([]);
  expect(new Set(events.map(({ salt }) => salt)).size).toBe(600);
});
