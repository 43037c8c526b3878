import type { JsonObject } from '../../../src-shared/json.ts';
import {
  ATTEMPT_LIMIT,
  type LoopGuardReport,
  type LoopGuardState,
} from '../../../src-shared/market.ts';
import { type Clock, isoTime } from '../../system/clock.ts';
import type { Database } from '../../runtime/database.ts';
import { fingerprint } from '../fingerprint.ts';
import type { Work } from '../work.ts';

/** The agent's own writes can change a state, so the tries on a step without progress have a limit. */
export const STEP_DISPATCH_LIMIT = 12;
/** A bench and a model can make progress for ever, so only news from someone else resets this. */
export const DEAL_MOVE_LIMIT = 60;
/** How long a question may go unanswered before the model is asked to do what it can without. */
export const QUESTION_REST_MS = 6 * 3_600_000;

const LONGEST_REASON = 2000;

export type Guarded = Pick<Work, 'key' | 'state' | 'step'>;

export interface Tries {
  attempts: number;
  reason: string | null;
  refusal: string | null;
  parkedAt: string | null;
  /** 1 once the bench has been told that the work is parked. */
  told: number;
}

export interface ImportedTries {
  workKey: string;
  fingerprint: string;
  attempts: number;
  lastAttemptAt: string;
  reason?: string;
}

type ReportRow = Omit<LoopGuardState, 'parked' | 'done' | 'runs'> & {
  parkedAt: string | null;
  dispatches: string;
};

/** What the rest of the record knows of a dispatch. */
export interface DispatchFacts {
  runsOf(dispatch: string): string[];
  /** Undefined while it is open. */
  outcomeOf(dispatch: string): string | undefined;
}

/** One count of the moves on a step, which starts afresh when `input` changes. */
interface Tally {
  step: string;
  input: string;
  limit: number;
}

function ceilingOf({ step }: Guarded): Tally[] {
  if (step?.certainInput === undefined) return [];
  const input = `certain:${step.certainInput}`;
  return [{ step: step.deal ?? step.id, input, limit: DEAL_MOVE_LIMIT }];
}

function talliesOf(work: Guarded): Tally[] {
  if (!work.step) return [];
  const { id, outsideInput } = work.step;
  return [...ceilingOf(work), { step: id, input: outsideInput, limit: STEP_DISPATCH_LIMIT }];
}

const tooManyMoves = ({ limit }: Tally): string =>
  limit === DEAL_MOVE_LIMIT
    ? `The agent made ${limit} moves here with nothing new from anyone else.`
    : `The agent tried this step ${limit} times without progress.`;

const OF_STATE = 'work_key = ? AND fingerprint = ?';

/** Three tries for each state of each piece of work. Only the owner's reset gives any back. */
export class LoopGuard {
  readonly #database: Database;
  readonly #clock: Clock;

  constructor(database: Database, clock: Clock) {
    this.#database = database;
    this.#clock = clock;
  }

  tries({ key, state }: Guarded): Tries | undefined {
    const sql = `SELECT attempts, reason, refusal, parked_at AS parkedAt, told
                 FROM loop_guard WHERE ${OF_STATE}`;
    return this.#database.get<Tries>(sql, key, state);
  }

  /** Why the work may not be dispatched again, or undefined while it may. */
  whyParked(work: Guarded): string | undefined {
    this.#claimImported(work);
    const tries = this.tries(work);
    if (tries && tries.attempts >= ATTEMPT_LIMIT)
      return tries.reason || `It was tried ${ATTEMPT_LIMIT} times and nothing changed.`;
    const full = this.#firstFull(talliesOf(work));
    return full && [tooManyMoves(full), this.#lastFailure(work)].filter(Boolean).join(' ');
  }

  /**
   * The state under which parked work is recorded. A step that is out of moves has one for all of
   * its states, so that the person is not told again each time it reads differently.
   */
  parkedState(work: Guarded): string {
    const isSpent = (this.tries(work)?.attempts ?? 0) >= ATTEMPT_LIMIT;
    const full = isSpent ? undefined : this.#firstFull(talliesOf(work));
    return full ? fingerprint(full) : work.state;
  }

  /** A run that keeps waiting spends no try, so each wait is a move. Says why, if it was the last. */
  countWait(work: Guarded): string | undefined {
    this.#add(work, ceilingOf(work), 1);
    const full = this.#firstFull(ceilingOf(work));
    return full && tooManyMoves(full);
  }

  /** Spends a try and returns its number, or undefined when none is left. */
  reserve(work: Guarded & Pick<Work, 'summary'>, dispatch: string): number | undefined {
    const database = this.#database;
    return database.transaction(() => {
      if (this.whyParked(work)) return undefined;
      this.#ensureRow(work);
      this.#update(work, 'attempts = attempts + 1, last_attempt_at = ?', this.#now());
      this.#update(work, `dispatches = json_insert(dispatches, '$[#]', ?)`, dispatch);
      this.#add(work, talliesOf(work), 1);
      return this.tries(work)?.attempts;
    });
  }

  noteFailure(work: Guarded, reason: string): void {
    this.#update(work, 'reason = ?', reason.slice(0, LONGEST_REASON).toWellFormed());
  }

  noteRefusal(work: Guarded, refusal: JsonObject): void {
    this.#update(work, 'refusal = ?', JSON.stringify(refusal));
  }

  markParked(work: Guarded & Pick<Work, 'summary'>, reason: string): void {
    this.#database.transaction(() => {
      this.#ensureRow(work);
      // Its key may never have been dispatched, and a reset finds the step by it.
      this.#add(work, talliesOf(work), 0);
      this.#update(work, 'parked_at = ?', this.#now());
      this.noteFailure(work, reason);
    });
  }

  /** The agent gave up by itself and has said so, which spends the tries that were left. */
  giveUp(work: Guarded & Pick<Work, 'summary'>, reason: string): void {
    this.#ensureRow(work);
    this.#update(work, 'told = 1, attempts = ?', ATTEMPT_LIMIT);
    this.noteFailure(work, reason);
  }

  markTold(work: Guarded): void {
    this.#update(work, 'told = ?', 1);
  }

  report({ runsOf, outcomeOf }: DispatchFacts): LoopGuardReport {
    const rows = this.#database.all<ReportRow>(
      `SELECT work_key, fingerprint, attempts, last_attempt_at, summary, reason,
         parked_at AS parkedAt, dispatches
       FROM loop_guard ORDER BY last_attempt_at DESC, work_key`,
    );
    const states = rows.map(({ dispatches, parkedAt, ...row }) => {
      const ids = JSON.parse(dispatches) as string[];
      // Tries that were imported have no dispatch.
      const outcome = ids.length > 0 ? outcomeOf(ids.at(-1) ?? '') : 'failed';
      const hasFailed = outcome !== undefined && outcome !== 'done';
      const parked = parkedAt !== null || (hasFailed && row.attempts >= ATTEMPT_LIMIT);
      return { ...row, parked, done: outcome === 'done' && !parked, runs: ids.flatMap(runsOf) };
    });
    return { attempt_limit: ATTEMPT_LIMIT, states };
  }

  /** Forgets every state of one key, and returns how many there were. */
  reset(workKey: string): number {
    const database = this.#database;
    return database.transaction(() => {
      database.run(
        `DELETE FROM step_dispatches
         WHERE step IN (SELECT step FROM step_dispatches WHERE work_key = ?)`,
        workKey,
      );
      return database.run('DELETE FROM loop_guard WHERE work_key = ?', workKey);
    });
  }

  /** False when the state is known already; what is counted here is never lowered. */
  adopt({ workKey, fingerprint, attempts, lastAttemptAt, reason }: ImportedTries): boolean {
    const sql = `INSERT OR IGNORE INTO loop_guard
                   (work_key, fingerprint, attempts, last_attempt_at, summary, reason, told, imported)
                 VALUES (?, ?, ?, ?, ?, ?, 1, 1)`;
    const values = [workKey, fingerprint, attempts, lastAttemptAt, workKey, reason ?? null];
    return this.#database.transaction(() => this.#database.run(sql, ...values) > 0);
  }

  /** The Python harness hashes states differently, so its newest count goes to the first state seen. */
  #claimImported({ key, state }: Guarded): void {
    const database = this.#database;
    const newest = database.get<{ fingerprint: string }>(
      'SELECT fingerprint FROM loop_guard WHERE work_key = ? AND imported ORDER BY last_attempt_at DESC',
      key,
    );
    if (!newest) return;
    database.transaction(() => {
      database.run(
        `UPDATE OR IGNORE loop_guard SET fingerprint = ? WHERE ${OF_STATE}`,
        state,
        key,
        newest.fingerprint,
      );
      database.run('UPDATE loop_guard SET imported = 0 WHERE work_key = ?', key);
    });
  }

  /** Why the newest try on the work's step failed, under whatever key and state. */
  #lastFailure({ step }: Guarded): string | null | undefined {
    const sql = `SELECT reason FROM loop_guard WHERE attempts > 0 AND work_key IN
                   (SELECT work_key FROM step_dispatches WHERE step = ?)
                 ORDER BY last_attempt_at DESC`;
    return this.#database.get<Pick<Tries, 'reason'>>(sql, step?.id ?? '')?.reason;
  }

  #firstFull(tallies: Tally[]): Tally | undefined {
    const sql = `SELECT 1 FROM step_dispatches WHERE step = ? AND outside_input = ?
                 GROUP BY step HAVING total(dispatches) >= ?`;
    return tallies.find(({ step, input, limit }) => this.#database.get(sql, step, input, limit));
  }

  #add({ key }: Guarded, tallies: Tally[], moves: number): void {
    const sql = `INSERT INTO step_dispatches VALUES (?, ?, ?, ?)
                 ON CONFLICT DO UPDATE SET dispatches = dispatches + excluded.dispatches`;
    this.#database.transaction(() => {
      for (const { step, input } of tallies) this.#database.run(sql, step, input, key, moves);
    });
  }

  #ensureRow({ key, state, summary }: Guarded & Pick<Work, 'summary'>): void {
    this.#database.run(
      `INSERT OR IGNORE INTO loop_guard (work_key, fingerprint, attempts, last_attempt_at, summary)
       VALUES (?, ?, 0, ?, ?)`,
      key,
      state,
      this.#now(),
      summary,
    );
  }

  #update({ key, state }: Guarded, assignment: string, value: string | number): void {
    const sql = `UPDATE loop_guard SET ${assignment} WHERE ${OF_STATE}`;
    this.#database.transaction(() => this.#database.run(sql, value, key, state));
  }

  #now(): string {
    return isoTime(this.#clock.now());
  }
}
