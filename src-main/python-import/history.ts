import { isObject, type JsonObject } from '../../src-shared/json.ts';
import type { ImportCounts } from '../../src-shared/onboarding.ts';
import type { Storage } from '../runtime/storage.ts';
import type { OldDatabase } from './old-database.ts';
import { titleOf, toJournalEvent, wakeUsageOf } from './old-events.ts';
import {
  oldCheckpoint,
  oldEvent,
  type OldEvent,
  oldKnowledge,
  oldRun,
  type OldRun,
  oldTimer,
} from './old-rows.ts';
import { inSlices } from './slices.ts';

const TIMERS_NAMESPACE = '__wake_timers__';

/** How far one run's events are in. It commits with them, so a repeat or a crash doubles none. */
interface RunProgress {
  through: number;
  /** Ranges of Python's sequence numbers that were lost, which ours do not skip. */
  gaps: [first: number, last: number][];
}

export interface HistoryOptions {
  /** Renames a knowledge namespace. */
  namespaceFor(namespace: string): string;
  signal?: AbortSignal;
}

/** Brings runs, events, checkpoints, knowledge and timers in. Our own later work always wins. */
export class HistoryImport {
  readonly #store: Storage;
  readonly #counts: ImportCounts;
  readonly #options: HistoryOptions;
  readonly #runs = new Map<string, OldRun>();

  constructor(store: Storage, counts: ImportCounts, options: HistoryOptions) {
    this.#store = store;
    this.#counts = counts;
    this.#options = options;
  }

  async from(database: OldDatabase): Promise<void> {
    await this.#each(database.rows('runs', oldRun), (run) => this.#addRun(run));
    await this.#each(database.rows('events', oldEvent), (event) => this.#addEvent(event));
    await this.#each(database.rows('checkpoints', oldCheckpoint), (row) =>
      this.#addCheckpoint(row.run_id, row.data_json, row.event_cursor, row.revision),
    );
    await this.#each(database.rows('knowledge', oldKnowledge), ({ namespace, data_json: data }) => {
      if (namespace === TIMERS_NAMESPACE) this.#addTimers(data);
      else this.#addKnowledge(this.#options.namespaceFor(namespace), data);
    });
  }

  #each<Row>(rows: Iterable<Row>, add: (row: Row) => void): Promise<void> {
    const { database } = this.#store;
    return inSlices(rows, add, this.#options.signal, (slice) => database.transaction(slice));
  }

  #addRun(run: OldRun): void {
    const { runs, redactor } = this.#store;
    this.#runs.set(run.id, run);
    const known = runs.get(run.id);
    if (known) {
      if (known.status !== run.status && !this.#wentOnHere(run.id)) {
        runs.update(run.id, { status: run.status, dueAt: null });
      }
      return;
    }
    runs.create({
      id: run.id,
      purpose: 'goal',
      title: titleOf(redactor.redact(run.goal)),
      goal: redactor.scrub(run.goal),
      status: run.status,
      requestedMode: run.requested_mode,
      model: run.model,
      subject: {},
      parentRun: null,
      folder: run.id,
      result: null,
      usage: null,
      iterations: 0,
      suspension: null,
      dueAt: null,
      timerNote: null,
      createdAt: run.created_at,
      updatedAt: run.updated_at,
    });
    this.#counts.runs += 1;
  }

  #addEvent(event: OldEvent): void {
    const { journal, runs, state, redactor } = this.#store;
    const { run_id: id, sequence, kind, payload_json: payload } = event;
    const { through, gaps } = this.#progress(id);
    if (sequence <= through || this.#wentOnHere(id)) return;
    if (sequence > through + 1) gaps.push([through + 1, sequence - 1]);
    journal.append(toJournalEvent(event, this.#runs.get(id)));
    state.set(`import.run.${id}`, { through: sequence, gaps } satisfies RunProgress);
    if ((kind === 'run.finished' || kind === 'run.waiting') && isObject(payload.result)) {
      runs.update(id, {
        result: redactor.scrub(payload.result),
        usage: wakeUsageOf(payload.usage),
      });
    }
    this.#counts.events += 1;
  }

  #addCheckpoint(id: string, data: JsonObject, cursor: number, revision: number): void {
    const { runs, redactor } = this.#store;
    if (!runs.get(id) || runs.checkpoint(id).revision >= revision || this.#wentOnHere(id)) return;
    const { through, gaps } = this.#progress(id);
    const reached = Math.min(cursor, through);
    const lost = gaps.reduce(
      (sum, [first, last]) => sum + Math.max(0, Math.min(last, reached) - first + 1),
      0,
    );
    runs.saveCheckpoint(id, redactor.scrub(data), reached - lost, revision);
    this.#counts.checkpoints += 1;
  }

  #addKnowledge(namespace: string, data: JsonObject): void {
    const { runs, state, redactor } = this.#store;
    const key = `import.knowledge.${namespace}`;
    const importedRevision = state.get<number>(key) ?? 0;
    const scrubbed = redactor.scrub(data);
    if (JSON.stringify(runs.knowledge(namespace).data) === JSON.stringify(scrubbed)) return;
    if (!runs.saveKnowledge(namespace, scrubbed, importedRevision)) return;
    state.set(key, importedRevision + 1);
    this.#counts.knowledge += 1;
  }

  #addTimers(timers: JsonObject): void {
    for (const [id, value] of Object.entries(timers)) {
      const timer = oldTimer.safeParse(value).data;
      const run = this.#store.runs.get(id);
      if (!timer || run?.status !== 'waiting' || this.#wentOnHere(id)) continue;
      const dueAt = Math.round(timer.wake_at * 1000);
      if (run.dueAt === dueAt) continue;
      this.#store.runs.update(id, { dueAt, timerNote: timer.note ?? null });
      this.#counts.timers += 1;
    }
  }

  #progress(id: string): RunProgress {
    return this.#store.state.get<RunProgress>(`import.run.${id}`) ?? { through: 0, gaps: [] };
  }

  #wentOnHere(id: string): boolean {
    const [last] = this.#store.journal.read({ run: id, newestFirst: true, limit: 1 });
    return last !== undefined && !last.marks.includes('imported');
  }
}
