import type { JournalEvent } from '../../../src-shared/events/index.ts';
import { codeOf, InputError } from '../../../src-shared/failure.ts';
import { isObject } from '../../../src-shared/json.ts';
import type { ModelRequest } from '../../../src-shared/model.ts';
import type {
  DealCommands,
  EventDetail,
  Progress,
  RunLabel,
  ShownEvent,
  TimelinePage,
  TimelineQuery,
} from '../../../src-shared/timeline.ts';
import { systemClock } from '../../system/clock.ts';
import { contextAt } from '../../runtime/context-at.ts';
import { isFinished } from '../../runtime/run-result.ts';
import type { JournalReader } from '../../store/journal.ts';
import { SqliteRunStore } from '../../store/runs.ts';
import { discardSearchIndex, SearchIndex } from '../../store/search-index.ts';
import type { SqliteDatabase } from '../../store/sqlite.ts';
import { withJournal } from '../journal-reader.ts';

const PAGE_EVENTS = 100;
const WANT_CHARACTERS = 300;
const LISTED_CHARACTERS = 600;
const LISTED_ITEMS = 20;
const MOST_TURN_EVENTS = 300;
const MOST_COMMANDS = 100;
const BRIEF_MESSAGES = 6;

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

function searchOnce(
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

/** Damage deep in the index shows only when it is read. If it is the journal's, it shows again. */
function search(...args: Parameters<typeof searchOnce>): number[] {
  try {
    return searchOnce(...args);
  } catch (error) {
    if (codeOf(error) !== 'database_damaged') throw error;
    discardSearchIndex(args[0]);
    return searchOnce(...args);
  }
}

function withCall(journal: JournalReader, event: JournalEvent): ShownEvent {
  if (event.kind !== 'tool.result') return event;
  const callArguments = shortened(journal.argumentsOf(event, event.payload.call_id));
  return isObject(callArguments) ? { ...event, callArguments } : event;
}

function labelOf(
  journal: JournalReader,
  database: SqliteDatabase,
  id: string,
): RunLabel | undefined {
  const run = new SqliteRunStore(database, systemClock).get(id);
  if (!run) return undefined;
  const { title, purpose, status, requestedMode, parentRun, suspension } = run;
  const label = { id, title, purpose, status, requestedMode, parentRun, suspension };
  if (requestedMode !== 'supported' || !isFinished(run)) return label;
  const [request] = journal.read({
    run: id,
    kinds: ['model.request'],
    newestFirst: true,
    limit: 1,
  });
  return { ...label, readThrough: request?.payload.read_through ?? 0 };
}

function runsOf(
  journal: JournalReader,
  database: SqliteDatabase,
  events: JournalEvent[],
): Record<string, RunLabel> {
  const ids = new Set(
    events.flatMap(({ run, parent_run }) => [run ?? [], parent_run ?? []].flat()),
  );
  const labels = [...ids].flatMap((id) => labelOf(journal, database, id) ?? []);
  return Object.fromEntries(labels.map((run) => [run.id, run]));
}

function wantsOf(journal: JournalReader, events: JournalEvent[]): Record<string, string> {
  const ids = new Set(events.flatMap(({ want }) => want ?? []));
  return Object.fromEntries(
    [...ids].flatMap((want) =>
      journal
        .read({ want, kinds: ['deal.want_read'], newestFirst: true, limit: 1 })
        .map(({ payload }) => [want, payload.want.slice(0, WANT_CHARACTERS).toWellFormed()]),
    ),
  );
}

/** The newest events that match, shortened for a list. */
export function page(
  { dataDirectory, query }: { dataDirectory: string; query: TimelineQuery },
  report: (progress: Progress) => void,
): Promise<TimelinePage> {
  return withJournal(dataDirectory, ({ journal, database }) => {
    const { text, kinds, problems, run, want, round, before, after, limit = PAGE_EVENTS } = query;
    const needsIndex = Boolean(text?.trim() || kinds?.length || problems) || run !== undefined;
    const found = needsIndex
      ? search(dataDirectory, journal, query, limit + 1, report).flatMap(
          (seq) => journal.get(seq) ?? [],
        )
      : journal.read({ want, round, before, after, newestFirst: true, limit: limit + 1 });
    const events = found.slice(0, limit);
    return {
      events: events.map(
        (event) =>
          ({ ...withCall(journal, event), payload: shortened(event.payload) }) as ShownEvent,
      ),
      runs: runsOf(journal, database, events),
      wants: wantsOf(journal, events),
      nextBefore: found.length > limit ? (events.at(-1)?.seq ?? null) : null,
    };
  });
}

/** The task and the newest messages. Thousands would stall each thread on the way to the window. */
function inBrief(context: ModelRequest): Pick<EventDetail, 'context' | 'messagesLeftOut'> {
  const messagesLeftOut = context.messages.length - 1 - BRIEF_MESSAGES;
  if (messagesLeftOut < BRIEF_MESSAGES) return { context };
  const messages = context.messages.toSpliced(1, messagesLeftOut);
  return { context: { ...context, messages }, messagesLeftOut };
}

export function detail({
  dataDirectory,
  seq,
  brief,
}: {
  dataDirectory: string;
  seq: number;
  brief: boolean;
}): Promise<EventDetail> {
  return withJournal(dataDirectory, ({ journal, database }) => {
    const event = journal.get(seq);
    if (!event) throw new InputError('unknown_event', `The journal has no event ${seq}.`);
    if (event.run === null) return { event, run: null, context: null, turn: [], checkpoint: null };
    const { run } = event;
    const about = { event: withCall(journal, event), run: labelOf(journal, database, run) ?? null };
    const upToHere = { run, before: (event.run_seq ?? 0) + 1, newestFirst: true, limit: 1 };
    const checkpoint =
      journal.read({ ...upToHere, kinds: ['checkpoint.saved'] })[0]?.payload ?? null;
    const [request] = journal.read({ ...upToHere, kinds: ['model.request'] });
    if (!request) return { ...about, context: null, turn: [], checkpoint };
    const after = request.run_seq ?? 0;
    const before =
      journal.read({ run, after, kinds: ['model.request'], limit: 1 })[0]?.run_seq ?? undefined;
    const turn = [request, ...journal.read({ run, after, before, limit: MOST_TURN_EVENTS })];
    const context = contextAt(journal, request);
    return { ...about, ...(brief ? inBrief(context) : { context }), turn, checkpoint };
  });
}

export function commands({
  dataDirectory,
  want,
  round,
}: {
  dataDirectory: string;
  want: string;
  round: number | null;
}): Promise<DealCommands> {
  return withJournal(dataDirectory, ({ journal, database }) => {
    const events = database
      .all<{ seq: number }>(
        `SELECT seq FROM events
         WHERE want = ? AND round IS ? AND kind IN ('tool.called', 'tool.result')
           AND payload ->> 'name' = 'shell.run'
         ORDER BY seq DESC LIMIT ?`,
        want,
        round,
        2 * (MOST_COMMANDS + 1),
      )
      .flatMap(({ seq }) => journal.get(seq) ?? [])
      .reverse();
    const results = events.filter((event) => event.kind === 'tool.result');
    const calls = events.filter((event) => event.kind === 'tool.called');
    return {
      commands: calls.slice(-MOST_COMMANDS).map(({ seq, time, run, payload }) => {
        // A model may use the same id again in a later turn.
        const result = results.find(
          (later) =>
            later.seq > seq && later.run === run && later.payload.call_id === payload.call_id,
        );
        const { command } = payload.arguments;
        const output = result?.payload.output ?? null;
        return { seq, time, command: typeof command === 'string' ? command : '', output };
      }),
      more: calls.length > MOST_COMMANDS,
    };
  });
}
