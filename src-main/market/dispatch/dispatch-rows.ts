import { randomBytes } from 'node:crypto';
import type { Line } from '../../../src-shared/market.ts';
import type { Subject, Suspension } from '../../../src-shared/run.ts';
import { msUntilRunIsDue } from '../../runtime/run-result.ts';
import type { Storage } from '../../runtime/storage.ts';
import type { LoopGuard } from './loop-guard.ts';
import type { Wait } from '../../system/wait.ts';
import { noticePrefix } from '../review/reviews.ts';
import type { Settlement, Work } from '../work.ts';

export const CRASH_LIMIT = 3;
/** A timer that is nearer than this counts as due. */
const SOON_MS = 60_000;

/** Why an open dispatch is not being worked. */
export type Stop =
  | (Omit<Suspension, 'retry_at'> & { run?: string; namedWait?: Wait })
  /** Its run chose to wait. `wakeCause` is set once something other than its timer wakes it. */
  | { kind: 'waiting'; run: string; wakeCause?: string };

export interface DispatchRow {
  id: string;
  line: Line;
  work: Work;
  attempt: number;
  /** Set while a process works it, so one that is found set at start was cut off by a crash. */
  running: boolean;
  stop: Stop | null;
  /** Fingerprints of the outside input that has already woken it, so that none wakes it twice. */
  heard: string[];
  /** Crashes in a row without progress, and how much had been done at the last one. */
  crashes: number;
  progress: number;
}

export function subjectOf({ id, work }: Pick<DispatchRow, 'id' | 'work'>): Subject {
  return { want: work.want, round: work.round, dispatch: id };
}

/** The open dispatches. A settled one lives on only in the journal. */
export class DispatchRows {
  readonly #store: Storage;
  readonly #guard: LoopGuard;

  constructor(store: Storage, guard: LoopGuard) {
    this.#store = store;
    this.#guard = guard;
  }

  /** Oldest first. */
  all(): DispatchRow[] {
    return this.#store.database
      .all<{ row: string }>('SELECT row FROM dispatches ORDER BY rowid')
      .map(({ row }) => JSON.parse(row) as DispatchRow);
  }

  /** True while only the owner, news or a distant timer can move it, which may take days. */
  isDormant({ running, stop }: DispatchRow, now: number): boolean {
    if (running || !stop) return false;
    if (stop.kind !== 'waiting') return stop.kind === 'needs-owner' && stop.scope === 'run';
    const run = this.#store.runs.get(stop.run);
    return !stop.wakeCause && run?.status === 'waiting' && msUntilRunIsDue(run, now) > SOON_MS;
  }

  /** Reserves the loop guard's try in the same commit. Undefined when none is left. */
  open(line: Line, given: Work): DispatchRow | undefined {
    const { database, journal, redactor } = this.#store;
    const work = { ...given, summary: redactor.redact(given.summary) };
    return database.transaction(() => {
      const id = randomBytes(16).toString('hex');
      const attempt = this.#guard.reserve(work, id);
      if (attempt === undefined) return undefined;
      const row = {
        id,
        line,
        work,
        attempt,
        running: true,
        stop: null,
        heard: [],
        crashes: 0,
        progress: 0,
      };
      database.run('INSERT INTO dispatches (id, row) VALUES (?, ?)', id, JSON.stringify(row));
      const payload = { work_key: work.key, state: work.state, attempt, summary: work.summary };
      journal.append({ ...subjectOf(row), kind: 'dispatch.started', payload });
      return row;
    });
  }

  update(row: DispatchRow, change: Partial<DispatchRow>): void {
    const { database } = this.#store;
    const json = JSON.stringify({ ...row, ...change });
    database.transaction(() =>
      database.run('UPDATE dispatches SET row = ? WHERE id = ?', json, row.id),
    );
    Object.assign(row, change);
  }

  countCrash(row: DispatchRow): void {
    const progress = this.#progressOf(row);
    const crashes = progress > row.progress ? 0 : row.crashes + 1;
    this.update(row, { running: false, crashes, progress });
  }

  /** Keyed writes that it still owes stay in the outbox, and are sent without it. */
  close(
    row: DispatchRow,
    { outcome, summary, unfinished, state = row.work.state }: Settlement,
  ): void {
    const { database, journal, inbox, redactor } = this.#store;
    database.transaction(() => {
      inbox.clearAll(noticePrefix(row.id));
      if (outcome === 'failed') this.#guard.noteFailure(row.work, redactor.redact(summary));
      if (outcome === 'parked')
        this.#guard.giveUp({ ...row.work, state }, redactor.redact(summary));
      database.run('DELETE FROM dispatches WHERE id = ?', row.id);
      database.run('DELETE FROM dispatch_memos WHERE dispatch = ?', row.id);
      database.run(
        `DELETE FROM outbox WHERE dispatch = ? AND (reply IS NOT NULL OR recovery != 'resend')`,
        row.id,
      );
      const payload = {
        work_key: row.work.key,
        outcome,
        summary,
        ...(row.work.isReply && { reply: true as const }),
        ...(unfinished && { unfinished }),
      };
      journal.append({ ...subjectOf(row), kind: 'dispatch.settled', payload });
    });
  }

  /** A count that rises with every read, reply and result that a replay will not have to repeat. */
  #progressOf({ id }: DispatchRow): number {
    const { database, runs, journal } = this.#store;
    const kept = database.get<{ count: number }>(
      `SELECT (SELECT count(*) FROM dispatch_memos WHERE dispatch = ?)
            + (SELECT count(reply) FROM outbox WHERE dispatch = ?) AS count`,
      id,
      id,
    );
    const kinds = ['model.response', 'tool.result', 'run.finished'] as const;
    return runs
      .list({ dispatch: id })
      .reduce((sum, run) => sum + journal.read({ run: run.id, kinds }).length, kept?.count ?? 0);
  }
}
