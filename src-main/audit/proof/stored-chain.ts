import { join } from 'node:path';
import type { ChainHead } from '../../../src-shared/audit.ts';
import type { EventMark } from '../../../src-shared/events/index.ts';
import type { Progress } from '../../../src-shared/timeline.ts';
import type { StoredChain, StoredLink } from './chain.ts';
import { createArtifacts } from '../../store/artifacts.ts';
import type { EventRow } from '../../store/journal.ts';
import { whereAll } from '../../store/sqlite.ts';
import type { OpenJournal } from '../journal-reader.ts';

const BATCH = 200;
const REPORT_EVERY = 10_000;

/**
 * The journal up to its present head, read in short batches, so that a working agent is not held
 * up and its newer events are left out.
 */
export function storedChain(
  { dataDirectory, journal, database }: OpenJournal,
  report?: (progress: Progress) => void,
): StoredChain {
  // A lowered counter must not hide the rows above it.
  const [last] = database.all<ChainHead>('SELECT seq, hash FROM events ORDER BY seq DESC LIMIT 1');
  const { seq, hash } = journal.head();
  const head = last && last.seq > seq ? last : { seq, hash };

  function* links(want?: string, from?: number): Generator<StoredLink> {
    let read = 0;
    for (let after = from; ;) {
      const where = whereAll({ 'want = ?': want, 'seq > ?': after, 'seq <= ?': head.seq });
      const rows = database.all<EventRow>(
        `SELECT * FROM events ${where.sql} ORDER BY seq LIMIT ${BATCH}`,
        ...where.values,
      );
      if (rows.length === 0) return;
      for (const row of rows) {
        after = row.seq;
        if (++read % REPORT_EVERY === 0) report?.({ done: row.seq, total: head.seq });
        yield { ...row, marks: (row.marks ? row.marks.split(',') : []) as EventMark[] };
      }
    }
  }

  return {
    head,
    links,
    part: (partHash) => journal.part(partHash),
    pathOfFile: createArtifacts(dataDirectory).pathOf,
    pathOfWorkingCopy: (folder, path) => join(dataDirectory, 'artifacts', folder, path),
  };
}
