import type {
  DealCommands,
  EventDetail,
  ReportProgress,
  TimelinePage,
  TimelineQuery,
} from '../../src-shared/timeline.ts';
import type { BackgroundThread } from './background/background.ts';

/** Pages and searches one agent's journal without stalling the process that asks. */
export class Timeline {
  readonly #dataDirectory: string;
  readonly #thread: BackgroundThread;

  constructor(dataDirectory: string, thread: BackgroundThread) {
    this.#dataDirectory = dataDirectory;
    this.#thread = thread;
  }

  /** `onProgress` is called only while the search index has a long way to catch up. */
  page(query: TimelineQuery = {}, onProgress?: ReportProgress): Promise<TimelinePage> {
    const args = { dataDirectory: this.#dataDirectory, query };
    return this.#thread.run('timeline', 'page', args, onProgress);
  }

  commands(want: string, round: number | null): Promise<DealCommands> {
    const args = { dataDirectory: this.#dataDirectory, want, round };
    return this.#thread.run('timeline', 'commands', args);
  }

  /** A brief one leaves out the middle of a long conversation. */
  detail(seq: number, { brief = false } = {}): Promise<EventDetail> {
    const args = { dataDirectory: this.#dataDirectory, seq, brief };
    return this.#thread.run('timeline', 'detail', args);
  }
}
