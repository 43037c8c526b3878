import type { NewNotice } from '../../src-shared/notice.ts';
import { type Clock, isoTime } from '../system/clock.ts';
import type { Database } from '../runtime/database.ts';
import type { Journal } from '../runtime/journal.ts';
import type { Inbox, Redactor } from '../runtime/storage.ts';

interface InboxDeps {
  database: Database;
  journal: Journal;
  redactor: Redactor;
  clock: Clock;
}

/** What is asked about is for the owner's eyes; the run's events have what may be recorded of it. */
function forTheRecord(notice: NewNotice): NewNotice {
  if (notice.kind === 'approval')
    return { ...notice, title: `Allow this ${String(notice.data?.tool)} call?`, data: undefined };
  return notice.kind === 'review' ? { ...notice, data: undefined } : notice;
}

export function createInbox({ database, journal, redactor, clock }: InboxDeps): Inbox {
  const storedJson = (key: string): string | undefined =>
    database.get<{ notice: string }>('SELECT notice FROM notices WHERE key = ?', key)?.notice;

  const clear = (key: string): void => {
    const json = storedJson(key);
    if (json === undefined) return;
    const { title, want, round } = JSON.parse(json) as NewNotice;
    database.transaction(() => {
      if (database.run('DELETE FROM notices WHERE key = ?', key) === 0) return;
      journal.append({ kind: 'notice.cleared', payload: { key, title }, want, round });
    });
  };

  return {
    raise(notice) {
      const { key, want, round } = notice;
      const json = JSON.stringify(redactor.scrub(notice));
      if (json === storedJson(key)) return false;
      return database.transaction(() => {
        if (database.run('UPDATE notices SET notice = ? WHERE key = ?', json, key) > 0)
          return false;
        database.run(
          'INSERT INTO notices (key, notice, raised_at) VALUES (?, ?, ?)',
          key,
          json,
          isoTime(clock.now()),
        );
        journal.append({ kind: 'notice.raised', payload: forTheRecord(notice), want, round });
        return true;
      });
    },
    clear,
    clearAll(prefix, keep = []) {
      for (const { key } of database.all<{ key: string }>(
        'SELECT key FROM notices WHERE instr(key, ?) = 1',
        prefix,
      )) {
        if (!keep.includes(key)) clear(key);
      }
    },
    dismiss(key) {
      database.run('UPDATE notices SET dismissed = 1 WHERE key = ?', key);
    },
    list: () =>
      database
        .all<{ notice: string; raised_at: string }>(
          'SELECT notice, raised_at FROM notices WHERE NOT dismissed ORDER BY rowid DESC',
        )
        .map((row) => ({ ...(JSON.parse(row.notice) as NewNotice), raisedAt: row.raised_at })),
  };
}
