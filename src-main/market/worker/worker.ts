import { WORKER_STATUS_KEY } from '../../../src-shared/agent.ts';
import type { CycleReport, WatchOptions } from '../../../src-shared/market.ts';
import type { Runner } from '../../runtime/runner.ts';
import { WorkQueue } from './work-queue.ts';
import { Bidding } from './bidding.ts';
import { CycleReporter } from './cycle-report.ts';
import { Dispatcher, type Pass } from '../dispatch/dispatcher.ts';
import { Poller, outlineOf, type PollResult } from './poller.ts';
import { LoopGuard } from '../dispatch/loop-guard.ts';
import { promises } from '../market-state.ts';
import { paceFor } from './pace.ts';
import { PollPacer } from './poll-pacer.ts';
import { publishStatus } from './status.ts';
import { DealMonitor, type DealMonitorDeps } from './deal-monitor.ts';
import { Alarm } from '../../system/wait.ts';
import { toPollFailure, type PollFailure, POLL_FAILURE_PREFIX } from './poll-failure.ts';
import type { Settlement, Stall, Work, WorkSource } from '../work.ts';
import { logged } from '../../system/log.ts';

export interface WorkerDeps extends DealMonitorDeps {
  runner: Runner;
  onNudge(listener: () => void): () => void;
  onSettled(dispatch: string, work: Work, settlement: Settlement): void;
}

/** A look that is nearer than this is not worth a countdown. */
const COUNTDOWN_FROM_MS = 5000;
const BOOKKEEPING_RETRY_MS = 2000;

/** Decides when to look at the bench and what runs when. It never asks which line it is on. */
export class Worker {
  readonly #given: WorkerDeps;
  readonly #options: WatchOptions;
  readonly #stop: AbortSignal;
  readonly #dispatcher: Dispatcher;
  readonly #workQueue: WorkQueue;
  readonly #poller: Poller;
  readonly #bidding: Bidding;
  readonly #dealMonitor: DealMonitor;
  readonly #pacer: PollPacer;
  readonly #reporter: CycleReporter;
  /** Rung when what the last poll said is out of date. */
  readonly #pollAlarm: Alarm;
  /** Rung when a dispatch may have become due. */
  readonly #resumeAlarm: Alarm;
  #source: WorkSource | undefined;
  #pollResult: PollResult = { work: [], parked: [], listed: 0 };
  #trouble: PollFailure | undefined;
  #isInTouch = false;
  #mayBid = true;
  #nextLookAt: number | null = null;

  constructor(given: WorkerDeps, options: WatchOptions, stop: AbortSignal, isSingleCycle = false) {
    const { store, clock, runner, outbox, deals, fleet } = given;
    const pace = paceFor(given.config().toll_bench.practice, options);
    if (isSingleCycle) pace.scanIntervalMs = 0;
    const deps = { store, clock, runner, outbox, guard: new LoopGuard(store.database, clock) };
    const onPass = (pass: Pass): void => this.#afterPass(pass);
    const retries = !isSingleCycle;
    const dispatcher = new Dispatcher({ ...deps, deals, fleet, pace, retries, onPass });
    const reporter = new CycleReporter(given);
    this.#given = given;
    this.#options = options;
    this.#stop = stop;
    this.#dispatcher = dispatcher;
    this.#reporter = reporter;
    this.#workQueue = new WorkQueue(clock, pace);
    this.#poller = new Poller(given, deps);
    this.#bidding = new Bidding({ context: given, deps, dispatcher, reporter, pace, options });
    this.#pacer = new PollPacer(given, pace);
    this.#dealMonitor = new DealMonitor(given, pace, {
      isInTouch: () => this.#isInTouch,
      hasObligations: () => this.hasObligations(),
      openWork: () => dispatcher.open,
      stalls: () => this.#stalls(),
      awaitsPayout: () => this.#pollResult.awaitsPayout === true,
    });
    this.#pollAlarm = new Alarm(clock);
    this.#resumeAlarm = new Alarm(clock);
  }

  /** True while an obligation is listed, running or waiting. */
  hasObligations(): boolean {
    const work = [...this.#workQueue.queue, ...this.#dispatcher.open.map((row) => row.work)];
    return work.some(({ isBid }) => !isBid);
  }

  /** True while an obligation is listed that no dispatch has taken up. */
  hasUnstartedObligations(): boolean {
    const taken = this.#dispatcher.open.map(({ work }) => work.key);
    return this.#workQueue.queue.some(({ isBid, key }) => !isBid && !taken.includes(key));
  }

  /** Works until the signal aborts, and leaves whatever was under way ready to be resumed. */
  async watch(): Promise<void> {
    await this.#whileListening(() =>
      Promise.all([
        this.#keepPolling(),
        this.#keepResuming(),
        this.#dealMonitor.keepWatch(this.#stop),
      ]),
    );
  }

  /** One poll and the work that it starts, or a scan if there is none. */
  async once(): Promise<CycleReport> {
    const report = this.#reporter.current;
    await this.#whileListening(async () => {
      if (this.#given.isPaused()) report.paused = true;
      else await this.#cycle(0, this.#stop);
      await this.#dispatcher.drained();
      // Parking fails only if the database does, and the next scan passes over the bid all the same.
      if (this.#source)
        await this.#bidding.parkSpentBids(this.#source, this.#stop).catch(logged('Parking bids'));
      await this.#dealMonitor.makeRounds(this.#stop);
    });
    return report;
  }

  async #whileListening(work: () => Promise<unknown>): Promise<void> {
    const { store, onNudge, isPaused, account } = this.#given;
    const suspendAll = (): void => this.#dispatcher.suspendAll();
    const lookAfresh = (): void => {
      if (isPaused()) suspendAll();
      account.forget();
      this.#dispatcher.nudge();
      for (const alarm of [this.#pollAlarm, this.#resumeAlarm, this.#dealMonitor]) alarm.ring();
    };
    const stopListening = [onNudge(lookAfresh), store.onChange(() => this.#resumeAlarm.ring())];
    this.#stop.addEventListener('abort', suspendAll);
    try {
      await work();
    } finally {
      for (const stop of stopListening) stop();
      this.#stop.removeEventListener('abort', suspendAll);
      await this.#dispatcher.drained();
      this.#reporter.safely(() => store.state.set(WORKER_STATUS_KEY, undefined));
    }
  }

  async #keepPolling(): Promise<void> {
    const { clock, isPaused } = this.#given;
    if (!isPaused()) await this.#spreadOut();
    for (let isOutOfDate = true; !this.#stop.aborted;) {
      const turn = this.#pollAlarm.nextTurn(this.#stop);
      if (isPaused()) {
        this.#workQueue.replace([]);
        await this.#pollAlarm.sleep(Infinity, turn);
      } else {
        const waitSeconds = isOutOfDate ? 0 : this.#waitSeconds();
        // A rest may have ended during the pause, and its work must not wait behind a held poll.
        if (waitSeconds > 0) this.#advance();
        const heldUntil = waitSeconds > 0 ? clock.now() + (waitSeconds * 1000) / 2 : Infinity;
        await this.#cycle(waitSeconds, turn);
        const report = this.#reporter.endCycle();
        if (report) this.#options.onCycle?.(report);
        const canHoldNext = isOutOfDate && this.#pollResult.listed === 0 && this.#waitSeconds() > 0;
        await this.#rest(this.#pauseMs(canHoldNext || clock.now() >= heldUntil), turn);
      }
      isOutOfDate = turn.aborted || this.#trouble !== undefined;
    }
  }

  async #spreadOut(): Promise<void> {
    const turn = this.#pollAlarm.nextTurn(this.#stop);
    // If the line cannot be chosen, the first cycle meets the same trouble and reports it.
    const source = await this.#poller.source(turn).catch(() => undefined);
    await this.#rest(this.#pacer.spreadMs(source), turn);
  }

  async #keepResuming(): Promise<void> {
    const dispatcher = this.#dispatcher;
    while (!this.#stop.aborted) {
      const turn = this.#resumeAlarm.nextTurn(this.#stop);
      // Read before advancing, so that none falls due unseen in between. One that is due and still
      // does not run lacks a slot or its lane, and the pass that frees them rings this alarm.
      const waits = this.#reporter.safely(() =>
        dispatcher.open.map((row) => dispatcher.msUntilDue(row)),
      );
      this.#advance();
      const soonest = Math.min(...(waits ?? [BOOKKEEPING_RETRY_MS]).filter((ms) => ms > 0));
      await this.#resumeAlarm.sleep(soonest, turn);
    }
  }

  async #cycle(waitSeconds: number, signal: AbortSignal): Promise<void> {
    try {
      const source = (this.#source = await this.#poller.source(signal));
      await this.#bidding.parkSpentBids(source, signal);
      if (!(this.#options.proposalsOnly && source.scan))
        await this.#poll(source, waitSeconds, signal);
      this.#noteInTouch();
      this.#advance();
      const bid = this.#msUntilScan() === 0 && (await this.#bidding.scan(source, signal));
      if (bid) this.#workQueue.replace([...this.#workQueue.queue, bid]);
      this.#pacer.noteCycle(true);
    } catch (error) {
      if (!signal.aborted) this.#notePollFailure(toPollFailure(error, this.#source?.line));
    }
    this.#advance();
  }

  async #poll(source: WorkSource, waitSeconds: number, signal: AbortSignal): Promise<void> {
    const dispatcher = this.#dispatcher;
    const openKeys = new Set(dispatcher.open.map(({ work }) => work.key));
    const busyLanes = dispatcher.busyLanes();
    const pollResult = await this.#poller.look(source, {
      waitSeconds,
      busyLanes,
      openKeys,
      signal,
    });
    if (outlineOf(pollResult) !== outlineOf(this.#pollResult)) this.#noteChange();
    this.#pollResult = pollResult;
    this.#mayBid = !this.#bidding.whyNot();
    const isWanted = ({ isBid }: Work): boolean =>
      isBid ? this.#mayBid : !this.#options.proposalsOnly;
    this.#workQueue.replace(pollResult.work.filter(isWanted));
    this.#bidding.noteInvitations(pollResult.invited ?? []);
    this.#reporter.addPollResult(source.line, pollResult);
    dispatcher.wakeForNews(pollResult.work);
  }

  #noteInTouch(): void {
    if (this.#isInTouch) return;
    if (this.#trouble) {
      this.#given.log('The bench answers again.');
      this.#dispatcher.nudge();
    }
    this.#given.store.inbox.clearAll(POLL_FAILURE_PREFIX);
    this.#trouble = undefined;
    this.#isInTouch = true;
    this.#dealMonitor.ring();
  }

  #notePollFailure(trouble: PollFailure): void {
    const { notice, code } = trouble;
    if (code === 'demo_brain_refused') this.#source = undefined;
    this.#trouble = trouble;
    this.#isInTouch = false;
    this.#pacer.noteCycle(false);
    this.#workQueue.replace([]);
    this.#reporter.addPollFailure(trouble);
    if (notice) this.#reporter.safely(() => this.#given.store.inbox.raise(notice));
    this.#dealMonitor.ring();
  }

  /** While the bench cannot be polled, every want on which the agent is chosen may be waiting. */
  #stalls(): Stall[] | undefined {
    const trouble = this.#trouble;
    if (!trouble && !this.#isInTouch) return undefined;
    const unread = trouble
      ? promises(this.#given.deals).map(({ want }) => ({ ...trouble, want }))
      : (this.#pollResult.stalls ?? []);
    return [...unread, ...this.#dispatcher.stalls()];
  }

  #noteChange(): void {
    this.#pacer.noteChange();
    this.#dealMonitor.ring();
  }

  /** Resumes what is due and starts what can start. If the database fails, nothing does. */
  #advance(): void {
    const source = this.#source;
    this.#reporter.safely(() => {
      if (!source || this.#stop.aborted || this.#given.isPaused()) return;
      const { atOnce } = this.#pollResult;
      // The bench's own limit leaves no room for a slot kept for replies.
      const capacity = {
        slots: atOnce ?? this.#given.config().worker.lanes,
        replySlots: atOnce ? 0 : 1,
      };
      this.#dispatcher.resumeDue(source, capacity);
      if (!this.#dispatcher.hold()) this.#workQueue.startNext(this.#dispatcher, source, capacity);
      // A poll that began while bidding was barred may be held long after it is allowed again.
      const mayBid = !this.#bidding.whyNot();
      if (mayBid && !this.#mayBid) this.#pollAlarm.ring();
      this.#mayBid = mayBid;
    });
    this.#publishStatus();
  }

  #afterPass(pass: Pass): void {
    const { id, work } = pass.row;
    this.#workQueue.notePass(pass, this.#source);
    this.#bidding.notePass(pass, this.#source);
    this.#reporter.safely(() => {
      this.#reporter.addPass(pass);
      if (!('settlement' in pass)) return;
      if (work.isReply) this.#dispatcher.wakeLane(work.lane);
      this.#given.onSettled(id, work, pass.settlement);
    });
    if ('settlement' in pass || pass.stop.kind === 'waiting') this.#pollAlarm.ring();
    this.#resumeAlarm.ring();
    this.#advance();
    this.#noteChange();
  }

  #msUntilScan(): number {
    if (this.#workQueue.queue.some(({ isBid }) => isBid)) return Infinity;
    return this.#reporter.safely(() => this.#bidding.msUntilScan(this.#source)) ?? Infinity;
  }

  #waitSeconds(): number {
    if (this.#workQueue.queue.some((work) => this.#workQueue.isResting(work))) return 0;
    const longest = this.#source?.longestWaitSeconds ?? 0;
    const wanted = Math.min(longest, this.#options.waitSeconds ?? longest);
    return Math.floor(Math.min(wanted, this.#msUntilScan() / 1000));
  }

  #pauseMs(isBenchHolding: boolean): number {
    if (this.#trouble) return this.#pacer.pauseAfterMs(this.#trouble, this.#source);
    if (isBenchHolding) return 0;
    return this.#pacer.pauseMs(this.#dispatcher.running.length > 0, this.#msUntilScan());
  }

  async #rest(ms: number, turn: AbortSignal): Promise<void> {
    this.#nextLookAt = ms > COUNTDOWN_FROM_MS ? Math.round(this.#given.clock.now() + ms) : null;
    this.#publishStatus();
    await this.#pollAlarm.sleep(ms, turn);
    this.#nextLookAt = null;
  }

  #publishStatus(): void {
    this.#reporter.safely(() =>
      publishStatus(this.#given, {
        paused: this.#given.isPaused(),
        dispatcher: this.#dispatcher,
        pollResult: this.#pollResult,
        trouble: this.#trouble,
        notBidding: this.#bidding.whyNot(),
        nextLookAt: this.#nextLookAt,
      }),
    );
  }
}
