import type { JournalEvent } from '../../src-shared/events/index.ts';
import { InputError } from '../../src-shared/failure.ts';
import { isObject } from '../../src-shared/json.ts';
import type { EventDetail, Progress, TimelineQuery } from '../../src-shared/timeline.ts';
import { contextAt } from '../runtime/context-at.ts';
import type { JournalReader } from '../store/journal.ts';
import { SearchIndex } from '../store/search-index.ts';
import { withJournal } from './journal-reader.ts';

const LISTED_CHARACTERS = 600;
const LISTED_ITEMS = 20;
const MOST_TURN_EVENTS = 300;

function shortened(value: unknown): unknown {
  if (typeof value === 'string') {
    return value.length > LISTED_CHARACTERS
      ? `${value.slice(0, LISTED_CHARACTERS).toWellFormed()}…`
      : value;
  }
  if (Array.isArray(value)) return value.slice(0, LISTED_ITEMS).map(shortened);
  return isObject(value)
    ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, shortened(inner)]))
    : value;
}

function search(
  dataDirectory: string,
  journal: JournalReader,
  query: TimelineQuery,
  limit: number,
  report: (progress: Progress) => void,
): number[] {
  const index = new SearchIndex(dataDirectory, journal);
  try {
    // An agent that keeps writing must not keep this from ever finishing.
    const total = journal.head().seq;
    for (
      let done = index.catchUpOnce();
      done !== undefined && done < total;
      done = index.catchUpOnce()
    )
      report({ done, total });
    return index.find(query, limit);
  } finally {
    index.close();
  }
}

/** Up to `limit` events, newest first, shortened for a list. */
export function list(
  { dataDirectory, query, limit }: { dataDirectory: string; query: TimelineQuery; limit: number },
  report: (progress: Progress) => void,
): Promise<JournalEvent[]> {
  return withJournal(dataDirectory, ({ journal }) => {
    const { text, kinds, problems, run, want, round, before, after } = query;
    const needsIndex = Boolean(text?.trim() || kinds?.length || problems) || run !== undefined;
    const events = needsIndex
      ? search(dataDirectory, journal, query, limit, report).flatMap(
          (seq) => journal.get(seq) ?? [],
        )
      : journal.read({ want, round, before, after, newestFirst: true, limit });
    return events.map((event) => ({ ...event, payload: shortened(event.payload) }) as JournalEvent);
  });
}

export function detail({
  dataDirectory,
  seq,
}: {
  dataDirectory: string;
  seq: number;
}): Promise<Omit<EventDetail, 'run'>> {
  return withJournal(dataDirectory, ({ journal }) => {
    const event = journal.get(seq);
    if (!event) throw new InputError('unknown_event', `The journal has no event ${seq}.`);
    if (event.run === null) return { event, context: null, turn: [], checkpoint: null };
    const { run } = event;
    const upToHere = { run, before: (event.run_seq ?? 0) + 1, newestFirst: true, limit: 1 };
    const checkpoint =
      journal.read({ ...upToHere, kinds: ['checkpoint.saved'] })[0]?.payload ?? null;
    const [request] = journal.read({ ...upToHere, kinds: ['model.request'] });
    if (!request) return { event, context: null, turn: [], checkpoint };
    const after = request.run_seq ?? 0;
    const before =
      journal.read({ run, after, kinds: ['model.request'], limit: 1 })[0]?.run_seq ?? undefined;
    const turn = [request, ...journal.read({ run, after, before, limit: MOST_TURN_EVENTS })];
    return { event, context: contextAt(journal, request), turn, checkpoint };
  });
}
