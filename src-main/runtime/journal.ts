import type {
  EventKind,
  EventMark,
  EventPayloads,
  EventSource,
  JournalEvent,
} from '../../src-shared/events/index.ts';
import type { Subject } from '../../src-shared/run.ts';

export type NewEvent<Kind extends EventKind = EventKind> = {
  [K in Kind]: Subject & {
    kind: K;
    payload: EventPayloads[K];
    /** Defaults to `harness`. */
    source?: EventSource;
    run?: string;
    parentRun?: string | null;
    marks?: readonly EventMark[];
    /** Only an import gives an event a time other than now. */
    time?: string;
  };
}[Kind];

export interface EventQuery<Kind extends EventKind> {
  run?: string;
  want?: string;
  round?: number;
  kinds?: readonly Kind[];
  /** A run sequence when `run` is given, else an agent sequence. So is `before`. */
  after?: number;
  before?: number;
  newestFirst?: boolean;
  limit?: number;
}

export type MessageToRun = JournalEvent<'human.message' | 'operator.message'>;

/** The append-only, hash-chained record. Everything is redacted before it is written. */
export interface Journal {
  /** Joins the open transaction, or commits by itself. */
  append(event: NewEvent): JournalEvent;
  /** Quick by run, by want, by a range of sequences, and for `deal.*` kinds. */
  read<Kind extends EventKind = EventKind>(query: EventQuery<Kind>): JournalEvent<Kind>[];
  /** What people wrote to a run after that run sequence. Quick however long the run is. */
  messagesTo(run: string, after?: number): MessageToRun[];
  get(seq: number): JournalEvent | undefined;
  head(): { seq: number; hash: string };
  /** Stores a prompt part once and returns its SHA-256. */
  putPart(text: string): string;
  part(hash: string): string | undefined;
}
