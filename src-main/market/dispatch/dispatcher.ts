import { messageOf, suspends } from '../../../src-shared/failure.ts';
import { msUntilRunIsDue } from '../../runtime/run-result.ts';
import { backOffMs } from '../../system/clock.ts';
import type { DealBook } from '../deals/deal-book.ts';
import { CRASH_LIMIT, type DispatchRow, DispatchRows, type Stop } from './dispatch-rows.ts';
import { carryOverFiles } from './folders.ts';
import type { FleetLedger } from '../../core/fleet/ledger.ts';
import { type DispatchDeps, OpenDispatch, RunStopped } from './open-dispatch.ts';
import type { Pace } from '../worker/pace.ts';
import { NEWS_FROM_THE_BENCH } from '../prompts/wake.ts';
import { RETRIED_AT_KEY } from '../../runtime/long-wait.ts';
import { isPastSaving } from './stalls.ts';
import { isLong, remainingMs, type Wait, waitFor, withCeiling } from '../../system/wait.ts';
import { failed, type Settlement, type Stall, type Work, type WorkSource } from '../work.ts';
import { logFault } from '../../system/log.ts';

/** How one pass over a dispatch ended. */
export type Pass = { row: DispatchRow } & ({ settlement: Settlement } | { stop: Stop });

export interface DispatcherDeps extends DispatchDeps {
  deals: DealBook;
  fleet: FleetLedger;
  pace: Pace;
  /** False for a single cycle, which leaves whatever has to wait for the next one. */
  retries: boolean;
  onPass(pass: Pass): void;
}

export interface Capacity {
  slots: number;
  /** Further slots that only replies to a person may take. */
  replySlots: number;
}

interface Running {
  row: DispatchRow;
  stopper: AbortController;
  /** The journal's head when this pass began. */
  since: number;
  done: Promise<void>;
}

const newsOf = ({ step, state }: Work): string => step?.outsideInput ?? state;

/** Starts, resumes and settles dispatches: one at a time in a lane, and lanes side by side. */
export class Dispatcher {
  readonly #deps: DispatcherDeps;
  readonly #table: DispatchRows;
  readonly #running = new Map<string, Running>();
  /** Back-offs are not stored: a new process tries at once unless a time was named. */
  readonly #backOffs = new Map<string, { stops: number; wait: Wait | undefined }>();
  #rows: DispatchRow[];

  constructor(deps: DispatcherDeps) {
    this.#deps = deps;
    this.#table = new DispatchRows(deps.store, deps.guard);
    this.#rows = this.#table.all();
    const retriedAt = deps.store.state.get<number>(RETRIED_AT_KEY) ?? 0;
    // The owner may have raised a cap or signed in while no process ran the agent.
    this.#endWaits(
      (wait, { kind }) => kind === 'needs-owner' || (isLong(wait) && wait.from < retriedAt),
    );
  }

  get open(): readonly DispatchRow[] {
    return this.#rows;
  }

  get running(): DispatchRow[] {
    return [...this.#running.values()].map(({ row }) => row);
  }

  /** A dispatch that waits by its run's own choice leaves its lane free for a person's message. */
  busyLanes(): Set<string> {
    const holding = this.#rows.filter((row) => row.running || row.stop?.kind !== 'waiting');
    return new Set(holding.map(({ work }) => work.lane));
  }

  /** The dispatches that wait for the owner. Each is listed until a retry gets an answer. */
  held(): DispatchRow[] {
    return this.#rows.filter(
      ({ id, stop }) => stop?.kind === 'needs-owner' && !this.#isAnsweredAgain(id),
    );
  }

  /** Why the whole agent is held up, if it is. */
  hold(): string | undefined {
    for (const { stop } of this.held())
      if (stop?.kind === 'needs-owner' && stop.scope === 'agent') return stop.message;
    return undefined;
  }

  /** The work that an outage holds up. Each is listed until a retry gets an answer on its want. */
  stalls(): Stall[] {
    return this.#rows.flatMap(({ id, stop, work: { want } }) =>
      stop?.kind === 'outage' && !this.#isAnsweredAgain(id, want)
        ? [{ want, code: stop.code, message: stop.message }]
        : [],
    );
  }

  hasSlotFor(work: Work, { slots, replySlots }: Capacity): boolean {
    const together = [work, ...this.running.map((row) => row.work)];
    const replies = together.filter(({ isReply }) => isReply).length;
    return together.length <= slots + Math.min(replies, replySlots);
  }

  /** Does nothing when the loop guard has no try left for it. */
  start(work: Work, source: WorkSource): void {
    const row = this.#table.open(source.line, work);
    if (!row) return;
    this.#rows.push(row);
    this.#work(row, source);
  }

  resumeDue(source: WorkSource, capacity: Capacity): void {
    const idle = this.#rows.filter(({ id }) => !this.#running.has(id));
    for (const row of idle.toSorted((a, b) => a.work.rank - b.work.rank)) {
      if (row.running) this.#table.countCrash(row);
      const verdict = this.#whyAbandoned(row, source);
      if (verdict) {
        // `onPass` calls this method again, which handles the remaining rows.
        return this.#deps.onPass(this.#settle(row, verdict, source));
      }
      if (
        this.msUntilDue(row) === 0 &&
        this.#isNextInLane(row) &&
        this.hasSlotFor(row.work, capacity)
      ) {
        this.#table.update(row, { running: true });
        this.#work(row, source);
      }
    }
  }

  /** Infinity for a dispatch that only news can wake. */
  msUntilDue({ id, stop }: DispatchRow): number {
    const { clock, store } = this.#deps;
    const now = clock.now();
    const backOff = remainingMs(this.#backOffs.get(id)?.wait, now);
    if (!stop) return backOff;
    if (stop.kind !== 'waiting')
      return Math.max(backOff, remainingMs(withCeiling(stop.namedWait), now));
    const run = store.runs.get(stop.run);
    if (stop.wakeCause || run?.status !== 'waiting') return backOff;
    return Math.max(backOff, msUntilRunIsDue(run, now));
  }

  /** Wakes each waiting dispatch whose work is listed with new outside input, once for each change. */
  wakeForNews(listed: readonly Work[]): void {
    for (const row of this.#rows) {
      const ofLane = listed.filter(({ lane }) => lane === row.work.lane);
      const current = ofLane.find(({ key }) => key === row.work.key);
      // A reply goes first, and wakes its lane when it is done.
      if (!current || ofLane.some(({ isReply }) => isReply)) continue;
      const heard = [newsOf(row.work), ...row.heard];
      if (!heard.includes(newsOf(current))) this.#wake(row, [...row.heard, newsOf(current)]);
    }
  }

  wakeLane(lane: string): void {
    for (const row of this.#rows) if (row.work.lane === lane) this.#wake(row, row.heard);
  }

  /** The owner fixed something. A short wait that was named for an outage still holds. */
  nudge(): void {
    this.#backOffs.clear();
    this.#endWaits((wait, { kind }) => kind === 'needs-owner' || isLong(wait));
  }

  suspendAll(): void {
    for (const { stopper } of this.#running.values()) stopper.abort();
  }

  /** Resolves when nothing runs, what was started meanwhile included. */
  async drained(): Promise<void> {
    while (this.#running.size > 0)
      await Promise.all([...this.#running.values()].map(({ done }) => done));
  }

  #endWaits(isOver: (wait: Wait, stop: Stop) => boolean): void {
    for (const row of this.#rows) {
      const { stop } = row;
      if (stop && stop.kind !== 'waiting' && stop.namedWait && isOver(stop.namedWait, stop))
        row.stop = { ...stop, namedWait: undefined };
    }
  }

  #isAnsweredAgain(id: string, want?: string): boolean {
    const after = this.#running.get(id)?.since;
    if (after === undefined) return false;
    const kinds = ['model.response', 'bench.reply'] as const;
    return this.#deps.store.journal.read({ after, want, kinds, limit: 1 }).length > 0;
  }

  #wake(row: DispatchRow, heard: string[]): void {
    if (row.running || row.stop?.kind !== 'waiting') return;
    this.#table.update(row, { heard, stop: { ...row.stop, wakeCause: NEWS_FROM_THE_BENCH } });
  }

  #isNextInLane(row: DispatchRow): boolean {
    const others = this.#rows.filter((other) => other !== row && other.work.lane === row.work.lane);
    if (others.some(({ id }) => this.#running.has(id))) return false;
    return row.stop?.kind !== 'waiting' || others.every(({ stop }) => stop?.kind === 'waiting');
  }

  #whyAbandoned(
    { id, crashes, line, stop, work }: DispatchRow,
    source: WorkSource,
  ): Settlement | undefined {
    if (crashes >= CRASH_LIMIT && !this.#deps.outbox.isOwedBy(id))
      return failed(`The harness stopped ${CRASH_LIMIT} times at the same point of this work.`);
    if (line !== source.line) return failed(`The agent has left the ${line} line.`);
    // A want that is posted again may come with no round, and then looks like the one that closed.
    if (work.isBid) return undefined;
    // Never abandoned: a reply that waits for its model, and work that this process has not retried.
    if (
      stop?.kind === 'outage' &&
      !(work.isReply && stop.run) &&
      this.#backOffs.has(id) &&
      isPastSaving(work, this.#deps)
    )
      return failed(`The deal is over, so the agent has stopped trying. ${stop.message}`);
    const isWaiting = stop?.kind === 'waiting' || stop?.kind === 'needs-owner';
    const isOver = isWaiting && this.#deps.deals.isOver(work);
    return isOver ? failed('The deal ended while the agent was waiting.') : undefined;
  }

  #work(row: DispatchRow, source: WorkSource): void {
    const stopper = new AbortController();
    const since = this.#deps.store.journal.head().seq;
    // Begun on the next tick, so that the dispatch counts as running before any of it does.
    const done = Promise.resolve().then(async () => {
      const pass = await this.#pass(row, source, stopper.signal);
      this.#running.delete(row.id);
      this.#deps.onPass(pass);
    });
    this.#running.set(row.id, { row, stopper, since, done });
  }

  async #pass(row: DispatchRow, source: WorkSource, signal: AbortSignal): Promise<Pass> {
    let settlement: Settlement;
    try {
      if (row.crashes >= CRASH_LIMIT) await this.#finishSending(row, signal);
      await carryOverFiles(this.#deps.store, row);
      settlement = await source.perform(new OpenDispatch(row, this.#deps, signal));
    } catch (error) {
      if (signal.aborted || suspends(error)) return this.#suspend(row, error, signal.aborted);
      settlement = failed(messageOf(error));
    }
    try {
      return this.#settle(row, settlement, source);
    } catch (error) {
      return this.#suspend(row, error, false);
    }
  }

  /**
   * An owed write would be sent even if its dispatch failed, and then nothing would record what it
   * did. So it goes out before any replay, and its reply is progress.
   */
  async #finishSending(row: DispatchRow, signal: AbortSignal): Promise<void> {
    await this.#deps.outbox.flush(row.work.lane, signal);
    this.#table.update(row, { crashes: 0 });
  }

  #settle(row: DispatchRow, settlement: Settlement, source: WorkSource): Pass {
    const { work } = row;
    const { store, runner, outbox } = this.#deps;
    store.database.transaction(() => {
      for (const { id } of store.runs.list({ dispatch: row.id, statuses: ['running', 'waiting'] }))
        runner.abandon(id, settlement.summary);
      this.#table.close(row, settlement);
      outbox.giveUp(work.lane, (subject) => isPastSaving(subject, this.#deps));
      if (row.line === source.line) source.settled?.(work, settlement);
    });
    this.#rows = this.#rows.filter((other) => other !== row);
    this.#backOffs.delete(row.id);
    if (settlement.outcome === 'failed') this.#releaseSlot(work);
    return { row, settlement };
  }

  #releaseSlot({ isBid, want, round = 1, lane }: Work): void {
    // A proposal that is still in the outbox will be filed, so its slot stays taken.
    if (!isBid || !want || this.#deps.outbox.lanesLeftBehind().includes(lane)) return;
    try {
      this.#deps.fleet.release({ want, round });
    } catch (error) {
      // A slot that stays taken only errs on the side of the cap, and the next scan reports the ledger.
      logFault('Releasing a fleet slot', error);
    }
  }

  #suspend(row: DispatchRow, error: unknown, wasStopped: boolean): Pass {
    const stop = this.#stopFor(error, wasStopped);
    if (!wasStopped) this.#backOff(row, stop);
    try {
      this.#table.update(row, { running: false, stop });
    } catch (error) {
      // The database failed. Keep the stop in memory; another process would count it as one crash.
      logFault('Saving why work stopped', error);
      Object.assign(row, { running: false, stop });
    }
    return { row, stop };
  }

  #stopFor(error: unknown, wasStopped: boolean): Stop {
    const run = error instanceof RunStopped ? error.runId : undefined;
    if (run && error instanceof RunStopped && !error.suspension) return { kind: 'waiting', run };
    if (wasStopped) return { kind: 'stopped', code: 'stopped', message: 'Stopped.', scope: 'run' };
    if (!suspends(error))
      return { kind: 'outage', code: 'unexpected', message: messageOf(error), scope: 'run' };
    const { kind, code, message, scope, retryAt } = error;
    const namedWait = retryAt ? { from: this.#deps.clock.now(), until: retryAt } : undefined;
    return { kind: kind === 'outage' ? kind : 'needs-owner', code, message, scope, run, namedWait };
  }

  #backOff({ id }: DispatchRow, stop: Stop): void {
    const { pace, retries, clock } = this.#deps;
    const stops = (this.#backOffs.get(id)?.stops ?? 0) + 1;
    let ms = backOffMs(stops, pace.intervalMs, pace.longestBackOffMs);
    if (!retries) ms = Infinity;
    else if (stop.kind === 'waiting') ms = 0;
    // A time that the bench or rail named may be past, and must not make the retries spin.
    else if (stop.namedWait) ms = pace.intervalMs;
    else if (stop.kind === 'needs-owner') ms = pace.ownerRetryMs;
    this.#backOffs.set(id, { stops, wait: waitFor(ms, clock.now()) });
  }
}
