import type { JournalEvent } from '../../src-shared/events/index.ts';
import type {
  EventDetail,
  RunLabel,
  TimelinePage,
  TimelineQuery,
} from '../../src-shared/timeline.ts';
import type { Storage } from '../runtime/storage.ts';
import type { ReportProgress } from './background-tasks.ts';
import type { BackgroundThread } from './background.ts';

const PAGE_EVENTS = 100;
const WANT_CHARACTERS = 300;

/** Pages and searches one agent's journal without stalling the process that asks. */
export class Timeline {
  readonly #store: Storage;
  readonly #dataDirectory: string;
  readonly #thread: BackgroundThread;

  constructor(store: Storage, dataDirectory: string, thread: BackgroundThread) {
    this.#store = store;
    this.#dataDirectory = dataDirectory;
    this.#thread = thread;
  }

  /** `onProgress` is called only while the search index has a long way to catch up. */
  async page(query: TimelineQuery = {}, onProgress?: ReportProgress): Promise<TimelinePage> {
    const limit = query.limit ?? PAGE_EVENTS;
    const found = await this.#thread.run(
      'timeline',
      'list',
      { dataDirectory: this.#dataDirectory, query, limit: limit + 1 },
      onProgress,
    );
    const events = found.slice(0, limit);
    const runIds = new Set(
      events.flatMap((event) => [event.run ?? [], event.parent_run ?? []].flat()),
    );
    return {
      events,
      runs: Object.fromEntries(
        [...runIds].flatMap((id) => this.#label(id) ?? []).map((run) => [run.id, run]),
      ),
      wants: this.#wants(events),
      nextBefore: found.length > limit ? (events.at(-1)?.seq ?? null) : null,
    };
  }

  async detail(seq: number): Promise<EventDetail> {
    const detail = await this.#thread.run('timeline', 'detail', {
      dataDirectory: this.#dataDirectory,
      seq,
    });
    return { ...detail, run: this.#label(detail.event.run ?? '') ?? null };
  }

  #label(id: string): RunLabel | undefined {
    const run = this.#store.runs.get(id);
    if (!run) return undefined;
    const { title, purpose, status, requestedMode, parentRun, suspension } = run;
    return { id, title, purpose, status, requestedMode, parentRun, suspension };
  }

  #wants(events: JournalEvent[]): Record<string, string> {
    const ids = new Set(events.flatMap(({ want }) => want ?? []));
    return Object.fromEntries(
      [...ids].flatMap((want) =>
        this.#store.journal
          .read({ want, kinds: ['deal.want_read'], newestFirst: true, limit: 1 })
          .map(({ payload }) => [want, payload.want.slice(0, WANT_CHARACTERS).toWellFormed()]),
      ),
    );
  }
}
