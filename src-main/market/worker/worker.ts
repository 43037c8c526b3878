import { WORKER_STATUS_KEY } from '../../../src-shared/agent.ts';
import type { CycleReport, WatchOptions } from '../../../src-shared/market.ts';
import type { Runner } from '../../runtime/runner.ts';
import { WorkQueue } from './work-queue.ts';
import { Bidding } from './bidding.ts';
import { ModelCheck } from './model-check.ts';
import { CycleReporter } from './cycle-report.ts';
import { Dispatcher, type Pass } from '../dispatch/dispatcher.ts';
import { Poller, outlineOf, type PollResult } from './poller.ts';
import { LoopGuard } from '../dispatch/loop-guard.ts';
import { wonDeals } from '../market-state.ts';
import { paceFor } from './pace.ts';
import { PollPacer } from './poll-pacer.ts';
import { publishStatus } from './status.ts';
import { DealMonitor, type DealMonitorDeps } from './deal-monitor.ts';
import { Wakeup } from '../../system/wakeup.ts';
import { toPollFailure, type PollFailure, POLL_FAILURE_PREFIX } from './poll-failure.ts';
import type { Settlement, Stall, Work, WorkSource } from '../work.ts';
import { logged } from '../../system/log.ts';

export interface WorkerDeps extends DealMonitorDeps {
  runner: Runner;
  onNudge(listener: () => void): () => void;
  onSettled(dispatch: string, work: Work, settlement: Settlement): void;
}

/** The status shows a countdown only to a poll that is further off than this. */
const COUNTDOWN_FROM_MS = 5000;
const BOOKKEEPING_RETRY_MS = 2000;

/** Decides when to poll the bench and what runs when, in the same way on both lines. */
export class Worker {
  #answeredPolls = 0;
  readonly #deps: WorkerDeps;
  readonly #options: WatchOptions;
  readonly #stop: AbortSignal;
  readonly #dispatcher: Dispatcher;
  readonly #workQueue: WorkQueue;
  readonly #poller: Poller;
  readonly #bidding: Bidding;
  readonly #modelCheck: ModelCheck;
  readonly #dealMonitor: DealMonitor;
  readonly #pacer: PollPacer;
  readonly #reporter: CycleReporter;
  /** Woken when what the last poll said is out of date. */
  readonly #pollWakeup: Wakeup;
  /** Woken when a dispatch may have become due. */
  readonly #resumeWakeup: Wakeup;
  #source: WorkSource | undefined;
  #pollResult: PollResult = { work: [], parked: [], listed: 0 };
  #pollFailure: PollFailure | undefined;
  #lastPollSucceeded = false;
  #mayBid = true;
  #nextLookAt: number | null = null;

  constructor(deps: WorkerDeps, options: WatchOptions, stop: AbortSignal, isSingleCycle = false) {
    const { store, clock, runner, outbox, deals, fleet } = deps;
    const pace = paceFor(deps.config().toll_bench.practice, options);
    if (isSingleCycle) pace.scanIntervalMs = 0;
    const guard = new LoopGuard(store.database, clock);
    const dispatchDeps = { store, clock, runner, outbox, guard };
    const onPass = (pass: Pass): void => this.#afterPass(pass);
    const retries = !isSingleCycle;
    const dispatcher = new Dispatcher({ ...dispatchDeps, deals, fleet, pace, retries, onPass });
    const reporter = new CycleReporter(deps);
    this.#deps = deps;
    this.#options = options;
    this.#stop = stop;
    this.#dispatcher = dispatcher;
    this.#reporter = reporter;
    this.#workQueue = new WorkQueue(clock, pace);
    this.#poller = new Poller(deps, dispatchDeps);
    this.#modelCheck = new ModelCheck(deps.whyModelIsUnfit);
    this.#bidding = new Bidding({
      modelCheck: this.#modelCheck,
      context: deps,
      dispatchDeps,
      dispatcher,
      reporter,
      pace,
      options,
    });
    this.#pacer = new PollPacer(deps, pace);
    this.#dealMonitor = new DealMonitor(deps, pace, {
      lastPollSucceeded: () => this.#lastPollSucceeded,
      hasObligations: () => this.hasObligations(),
      openWork: () => dispatcher.open,
      stalls: () => this.#stalls(),
      awaitsPayout: () => this.#pollResult.awaitsPayout === true,
      situation: () => ({
        guard,
        line: this.#source?.line,
        pollFailure: this.#pollFailure,
        listed: this.#pollResult,
        held: dispatcher.held(),
      }),
    });
    this.#pollWakeup = new Wakeup(clock);
    this.#resumeWakeup = new Wakeup(clock);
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
      Promise.all([this.#keepPolling(), this.#keepResuming(), this.#dealMonitor.watch(this.#stop)]),
    );
  }

  /** A worker that only bids may poll nothing, so a scan counts as one. */
  get answeredPolls(): number {
    return this.#answeredPolls + this.#bidding.answeredScans;
  }

  /** One poll and the work that it starts, or a scan if there is none. */
  async once(): Promise<CycleReport> {
    const report = this.#reporter.current;
    await this.#whileListening(async () => {
      if (this.#deps.isPaused()) report.paused = true;
      else await this.#cycle(0, this.#stop, true);
      await this.#dispatcher.drained();
      // Parking fails only if the database does, and the next scan passes over the bid all the same.
      if (this.#source)
        await this.#bidding.parkSpentBids(this.#source, this.#stop).catch(logged('Parking bids'));
      await this.#dealMonitor.check(this.#stop);
    });
    return report;
  }

  async #whileListening(work: () => Promise<unknown>): Promise<void> {
    const { store, onNudge, isPaused, account } = this.#deps;
    const suspendAll = (): void => this.#dispatcher.suspendAll();
    const retryNow = (): void => {
      if (isPaused()) suspendAll();
      account.forget();
      this.#modelCheck.forget();
      this.#dispatcher.nudge();
      for (const loop of [this.#pollWakeup, this.#resumeWakeup, this.#dealMonitor]) loop.wake();
    };
    const stopListening = [onNudge(retryNow), store.onChange(this.#resumeWakeup.wake)];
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
    const { clock, isPaused } = this.#deps;
    if (!isPaused()) await this.#waitRandomStart();
    for (let isOutOfDate = true; !this.#stop.aborted;) {
      const turn = this.#pollWakeup.nextTurn(this.#stop);
      if (isPaused()) {
        this.#workQueue.replace([]);
        await this.#pollWakeup.sleep(Infinity, turn);
      } else {
        const waitSeconds = isOutOfDate ? 0 : this.#waitSeconds();
        // A retry may have fallen due during the pause, and must not wait behind a long poll.
        if (waitSeconds > 0) this.#advance();
        const heldUntil = waitSeconds > 0 ? clock.now() + (waitSeconds * 1000) / 2 : Infinity;
        await this.#cycle(waitSeconds, turn);
        const report = this.#reporter.endCycle();
        if (report) this.#options.onCycle?.(report);
        const canHoldNext = isOutOfDate && this.#pollResult.listed === 0 && this.#waitSeconds() > 0;
        await this.#rest(this.#pauseMs(canHoldNext || clock.now() >= heldUntil), turn);
      }
      isOutOfDate = turn.aborted || this.#pollFailure !== undefined;
    }
  }

  async #waitRandomStart(): Promise<void> {
    const turn = this.#pollWakeup.nextTurn(this.#stop);
    // If the line cannot be chosen, the first cycle meets the same failure and reports it.
    const source = await this.#poller.source(turn).catch(() => undefined);
    await this.#rest(this.#pacer.spreadMs(source), turn);
  }

  async #keepResuming(): Promise<void> {
    const dispatcher = this.#dispatcher;
    while (!this.#stop.aborted) {
      const turn = this.#resumeWakeup.nextTurn(this.#stop);
      // Read before advancing, so that none falls due unseen in between. One that is due and still
      // does not run lacks a slot or its lane, and the pass that frees them wakes this loop.
      const waits = this.#reporter.safely(() =>
        dispatcher.open.map((row) => dispatcher.msUntilDue(row)),
      );
      this.#advance();
      const soonest = Math.min(...(waits ?? [BOOKKEEPING_RETRY_MS]).filter((ms) => ms > 0));
      await this.#resumeWakeup.sleep(soonest, turn);
    }
  }

  async #cycle(waitSeconds: number, signal: AbortSignal, isOnly = false): Promise<void> {
    try {
      const source = (this.#source = await this.#poller.source(signal));
      await this.#bidding.parkSpentBids(source, signal);
      if (this.#options.bid !== false) await this.#modelCheck.ensure(this.#stop, isOnly);
      if (!(this.#options.proposalsOnly && source.scan))
        await this.#poll(source, waitSeconds, signal);
      this.#notePollSuccess();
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
    const mayBid = (this.#mayBid = this.#mayStartBid());
    const pollResult = await this.#poller.poll(source, {
      waitSeconds,
      busyLanes,
      mayBid,
      openKeys,
      signal,
    });
    this.#answeredPolls += 1;
    if (outlineOf(pollResult) !== outlineOf(this.#pollResult)) this.#noteChange();
    this.#pollResult = pollResult;
    this.#mayBid = mayBid && this.#mayStartBid();
    const isWanted = ({ isBid }: Work): boolean =>
      isBid ? this.#mayBid : !this.#options.proposalsOnly;
    this.#workQueue.replace(pollResult.work.filter(isWanted));
    this.#bidding.noteInvitations(pollResult.invited ?? []);
    this.#reporter.addPollResult(source.line, pollResult);
    dispatcher.wakeForNews(pollResult.work);
  }

  #mayStartBid(): boolean {
    return !this.#bidding.whyNot() && !this.#dispatcher.hold();
  }

  #notePollSuccess(): void {
    if (this.#lastPollSucceeded) return;
    if (this.#pollFailure) {
      this.#deps.log('The bench answers again.');
      this.#dispatcher.nudge();
    }
    this.#deps.store.inbox.clearAll(POLL_FAILURE_PREFIX);
    this.#pollFailure = undefined;
    this.#lastPollSucceeded = true;
    this.#dealMonitor.wake();
  }

  #notePollFailure(failure: PollFailure): void {
    const { notice, code } = failure;
    if (code === 'demo_brain_refused') this.#source = undefined;
    this.#pollFailure = failure;
    this.#lastPollSucceeded = false;
    this.#pacer.noteCycle(false);
    this.#workQueue.replace([]);
    this.#reporter.addPollFailure(failure);
    if (notice) this.#reporter.safely(() => this.#deps.store.inbox.raise(notice));
    this.#dealMonitor.wake();
  }

  /** While the bench cannot be polled, every want on which the agent is chosen may be waiting. */
  #stalls(): Stall[] | undefined {
    const failure = this.#pollFailure;
    if (!failure && !this.#lastPollSucceeded) return undefined;
    const unread = failure
      ? wonDeals(this.#deps.deals).map(({ want }) => ({ ...failure, want }))
      : (this.#pollResult.stalls ?? []);
    return [...unread, ...this.#dispatcher.stalls()];
  }

  #noteChange(): void {
    this.#pacer.noteChange();
    this.#dealMonitor.wake();
  }

  /** Resumes what is due and starts what can start. If the database fails, nothing does. */
  #advance(): void {
    const source = this.#source;
    this.#reporter.safely(() => {
      if (!source || this.#stop.aborted || this.#deps.isPaused()) return;
      const { atOnce } = this.#pollResult;
      // The bench's own limit leaves no room for a slot kept for replies.
      const capacity = {
        slots: atOnce ?? this.#deps.config().worker.lanes,
        replySlots: atOnce ? 0 : 1,
      };
      this.#dispatcher.resumeDue(source, capacity);
      if (!this.#dispatcher.hold()) this.#workQueue.startNext(this.#dispatcher, source, capacity);
      // Once bidding is allowed again, end the long poll so that the scan need not wait for it.
      const mayBid = this.#mayStartBid();
      if (mayBid && !this.#mayBid) this.#pollWakeup.wake();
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
      this.#deps.onSettled(id, work, pass.settlement);
    });
    if ('settlement' in pass || pass.stop.kind === 'waiting') this.#pollWakeup.wake();
    this.#resumeWakeup.wake();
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
    if (this.#pollFailure) return this.#pacer.pauseAfterMs(this.#pollFailure, this.#source);
    if (isBenchHolding) return 0;
    return this.#pacer.pauseMs(this.#dispatcher.running.length > 0, this.#msUntilScan());
  }

  async #rest(ms: number, turn: AbortSignal): Promise<void> {
    this.#nextLookAt = ms > COUNTDOWN_FROM_MS ? Math.round(this.#deps.clock.now() + ms) : null;
    this.#publishStatus();
    await this.#pollWakeup.sleep(ms, turn);
    this.#nextLookAt = null;
  }

  #publishStatus(): void {
    this.#reporter.safely(() =>
      publishStatus(this.#deps, {
        paused: this.#deps.isPaused(),
        dispatcher: this.#dispatcher,
        pollResult: this.#pollResult,
        pollFailure: this.#pollFailure,
        notBidding: this.#bidding.whyNot(),
        nextLookAt: this.#nextLookAt,
      }),
    );
  }
}
