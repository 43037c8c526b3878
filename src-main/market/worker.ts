import { WORKER_STATUS_KEY, type WorkerStatus } from '../../src-shared/agent.ts';
import { suspends } from '../../src-shared/failure.ts';
import { ATTEMPT_LIMIT, type CycleReport, type WatchOptions } from '../../src-shared/market.ts';
import { backOffMs } from '../runtime/clock.ts';
import type { Runner } from '../runtime/runner.ts';
import { Agenda } from './agenda.ts';
import { addPass, addTrouble, describePass, emptyReport } from './cycle-report.ts';
import { Dispatcher, type Pass } from './dispatcher.ts';
import { fingerprint } from './fingerprint.ts';
import { Lookout, type Sighting } from './lookout.ts';
import { LoopGuard } from './loop-guard.ts';
import { syncNotices } from './notices.ts';
import type { DispatchWorld } from './open-dispatch.ts';
import { type Pace, paceFor } from './pace.ts';
import { park } from './parking.ts';
import { Scanner } from './scanner.ts';
import { describeSituation } from './status.ts';
import { Steward, type StewardParts } from './steward.ts';
import { countPromises, whyNotBidding } from './market-state.ts';
import { Alarm, quietPauseMs } from './timing.ts';
import { toTrouble, type Trouble, TROUBLE_PREFIX } from './trouble.ts';
import type { Settlement, Work, WorkSource } from './work.ts';

export interface WorkerParts extends StewardParts {
  runner: Runner;
  onNudge(listener: () => void): () => void;
  onSettled(dispatch: string, work: Work, settlement: Settlement): void;
}

const NOTHING_SEEN: Sighting = { work: [], parked: [], listed: 0 };
const SCAN_PREFIX = 'scan:';

/** Decides when to look at the bench and what runs when. It never asks which line it is on. */
export class Worker {
  readonly #parts: WorkerParts;
  readonly #options: WatchOptions;
  readonly #pace: Pace;
  readonly #world: DispatchWorld;
  readonly #dispatcher: Dispatcher;
  readonly #agenda: Agenda;
  readonly #lookout: Lookout;
  readonly #scanner: Scanner;
  readonly #steward: Steward;
  /** Rung when what the last poll said is out of date. */
  readonly #pollAlarm: Alarm;
  /** Rung when a dispatch may have become due. */
  readonly #resumeAlarm: Alarm;
  readonly #stop: AbortSignal;
  #source: WorkSource | undefined;
  #sighting = NOTHING_SEEN;
  #trouble: Trouble | undefined;
  #report: CycleReport;
  #isInTouch = false;
  #failures = 0;
  #lastChangeAt: number;
  #nextLookAt: number | null = null;
  /** Bids whose last try failed, to be parked on the next look. */
  #spentBids: Work[] = [];

  constructor(parts: WorkerParts, options: WatchOptions, stop: AbortSignal, isSingleCycle = false) {
    const { store, clock, runner, outbox, deals, fleet } = parts;
    const pace = paceFor(parts.config().toll_bench.practice, options);
    const guard = new LoopGuard(store.database, clock);
    this.#parts = parts;
    this.#options = options;
    this.#stop = stop;
    this.#pace = pace;
    this.#world = { store, clock, runner, outbox, guard };
    const onPass = (pass: Pass): void => this.#afterPass(pass);
    this.#dispatcher = new Dispatcher({
      ...this.#world,
      deals,
      fleet,
      pace,
      retries: !isSingleCycle,
      onPass,
    });
    this.#agenda = new Agenda(clock, pace);
    this.#lookout = new Lookout(parts, this.#world);
    this.#scanner = new Scanner(store.state, clock, guard, isSingleCycle ? 0 : pace.scanIntervalMs);
    this.#steward = new Steward(parts, pace, {
      isInTouch: () => this.#isInTouch,
      hasObligations: () => this.hasObligations(),
      openWork: () => this.#dispatcher.open,
      awaitsPayout: () => this.#sighting.awaitsPayout === true,
    });
    this.#pollAlarm = new Alarm(clock);
    this.#resumeAlarm = new Alarm(clock);
    this.#report = emptyReport(1, clock.now());
    this.#lastChangeAt = clock.now();
  }

  /** True while an obligation is listed, running or waiting. */
  hasObligations(): boolean {
    const work = [...this.#agenda.queue, ...this.#dispatcher.open.map((row) => row.work)];
    return work.some(({ isBid }) => !isBid);
  }

  /** Works until the signal aborts, and leaves whatever was under way ready to be resumed. */
  async watch(): Promise<void> {
    await this.#whileListening(() =>
      Promise.all([this.#keepPolling(), this.#keepResuming(), this.#steward.keepWatch(this.#stop)]),
    );
  }

  /** One poll and the work that it starts, or a scan if there is none. */
  async once(): Promise<CycleReport> {
    await this.#whileListening(async () => {
      if (this.#parts.isPaused()) this.#report.paused = true;
      else await this.#cycle(0, this.#stop);
      await this.#dispatcher.drained();
      await this.#parkSpentBids(this.#stop).catch(() => undefined);
      await this.#steward.makeRounds(this.#stop);
    });
    return this.#report;
  }

  async #whileListening(work: () => Promise<unknown>): Promise<void> {
    const { store, onNudge, isPaused, account } = this.#parts;
    let wasPaused = isPaused();
    const lookAfresh = (): void => {
      account.forget();
      this.#dispatcher.nudge();
      for (const alarm of [this.#pollAlarm, this.#resumeAlarm, this.#steward]) alarm.ring();
    };
    const suspendAll = (): void => this.#dispatcher.suspendAll();
    const onChange = (): void => {
      if (isPaused() === wasPaused) return this.#resumeAlarm.ring();
      wasPaused = !wasPaused;
      if (wasPaused) suspendAll();
      lookAfresh();
    };
    const stopListening = [onNudge(lookAfresh), store.onChange(onChange)];
    this.#stop.addEventListener('abort', suspendAll);
    try {
      await work();
    } finally {
      for (const stop of stopListening) stop();
      this.#stop.removeEventListener('abort', suspendAll);
      await this.#dispatcher.drained();
      this.#safely(() => store.state.set(WORKER_STATUS_KEY, undefined));
    }
  }

  async #keepPolling(): Promise<void> {
    const { clock } = this.#parts;
    let isOutOfDate = true;
    for (let isFirst = true; !this.#stop.aborted; isFirst = false) {
      const turn = this.#pollAlarm.nextTurn(this.#stop);
      if (this.#parts.isPaused()) {
        this.#agenda.replace([]);
        await this.#pollAlarm.sleep(Infinity, turn);
        isOutOfDate = true;
        continue;
      }
      if (isFirst) await this.#rest(await this.#spreadMs(turn), turn);
      const waitSeconds = isOutOfDate ? 0 : this.#waitSeconds();
      const startedAt = clock.now();
      await this.#cycle(waitSeconds, turn);
      this.#publishReport(isFirst);
      const wasHeld = waitSeconds > 0 && clock.now() - startedAt >= waitSeconds * 500;
      const canHoldNow = isOutOfDate && this.#sighting.listed === 0 && this.#waitSeconds() > 0;
      if (this.#trouble) await this.#rest(await this.#troublePauseMs(this.#trouble, turn), turn);
      else if (!wasHeld && !canHoldNow) await this.#rest(this.#pauseMs(), turn);
      isOutOfDate = turn.aborted || this.#trouble !== undefined;
    }
  }

  async #keepResuming(): Promise<void> {
    while (!this.#stop.aborted) {
      const turn = this.#resumeAlarm.nextTurn(this.#stop);
      this.#advance();
      const waits = this.#safely(() =>
        this.#dispatcher.open.map((row) => this.#dispatcher.msUntilDue(row)),
      );
      // One that is due and still not running lacks a slot or its lane, and a pass will ring for it.
      await this.#resumeAlarm.sleep(
        Math.min(...(waits ?? [this.#pace.intervalMs]).filter((ms) => ms > 0)),
        turn,
      );
    }
  }

  async #cycle(waitSeconds: number, signal: AbortSignal): Promise<void> {
    const { store, clock, log } = this.#parts;
    try {
      this.#source = await this.#lookout.source(signal);
      await this.#parkSpentBids(signal);
      if (!(this.#options.proposalsOnly && this.#source.scan))
        await this.#poll(this.#source, waitSeconds, signal);
      if (this.#trouble) log('The bench answers again.');
      if (!this.#isInTouch) this.#steward.ring();
      this.#isInTouch = true;
      this.#trouble = undefined;
      store.inbox.clearAll(TROUBLE_PREFIX);
      this.#advance();
      if (this.#mayScan() && this.#scanner.msUntilDue() === 0)
        await this.#scan(this.#source, signal);
      this.#failures = 0;
    } catch (error) {
      if (signal.aborted) return;
      const trouble = toTrouble(error, this.#source?.line);
      if (trouble.message !== this.#trouble?.message)
        addTrouble(this.#report, trouble, clock.now());
      if (trouble.code === 'demo_brain_refused') this.#source = undefined;
      this.#trouble = trouble;
      this.#isInTouch = false;
      this.#failures += 1;
      this.#agenda.replace([]);
      log(`${trouble.code}: ${trouble.message}`);
      this.#safely(() => trouble.notice && store.inbox.raise(trouble.notice));
      this.#publishStatus();
      this.#steward.ring();
    }
  }

  async #poll(source: WorkSource, waitSeconds: number, signal: AbortSignal): Promise<void> {
    const dispatcher = this.#dispatcher;
    const openKeys = new Set(dispatcher.open.map(({ work }) => work.key));
    const sighting = await this.#lookout.look(source, {
      waitSeconds,
      busyLanes: dispatcher.busyLanes(),
      openKeys,
      signal,
    });
    if (fingerprint(sighting) !== fingerprint(this.#sighting)) this.#noteChange();
    this.#sighting = sighting;
    this.#scanner.noteInvitations(sighting.invited ?? []);
    const mayBid = !this.#whyNotBidding();
    this.#agenda.replace(
      sighting.work.filter(({ isBid }) => (isBid ? mayBid : !this.#options.proposalsOnly)),
    );
    dispatcher.wake(({ key, state }) =>
      sighting.work.some((work) => work.key === key && work.state !== state),
    );
    Object.assign(this.#report, {
      line: source.line,
      reachability: sighting.reachability,
      attention_count: sighting.listed,
      notices: (sighting.notices ?? []).map(({ title }) => title),
      loop_guard: { parked: sighting.parked.map(({ key }) => key), attempt_limit: ATTEMPT_LIMIT },
    });
  }

  async #scan(source: WorkSource, signal: AbortSignal): Promise<void> {
    const { store, clock, log } = this.#parts;
    this.#report.market_scan = true;
    try {
      const work = await this.#scanner.scan(source, signal);
      syncNotices(store.inbox, SCAN_PREFIX, []);
      log(work ? `Scan: ${work.summary}` : 'Scan: no open want is new to this agent.');
      if (work) this.#agenda.replace([...this.#agenda.queue, work]);
      this.#advance();
    } catch (error) {
      if (signal.aborted || (suspends(error) && error.scope === 'agent')) throw error;
      // A board that cannot be read stops only the bidding.
      const trouble = toTrouble(error, source.line);
      this.#scanner.skip();
      addTrouble(this.#report, trouble, clock.now());
      syncNotices(store.inbox, SCAN_PREFIX, trouble.notice ? [trouble.notice] : []);
      log(`Scan failed: ${trouble.message}`);
    }
  }

  async #parkSpentBids(signal: AbortSignal): Promise<void> {
    for (const work of this.#spentBids) {
      const reason = this.#world.guard.whyParked(work);
      if (reason && this.#source) await park(work, reason, this.#source, this.#world, signal);
      this.#spentBids = this.#spentBids.filter((other) => other !== work);
    }
  }

  /** Resumes what is due and starts what can start. If the database fails, nothing does. */
  #advance(): void {
    const source = this.#source;
    this.#safely(() => {
      if (!source || this.#stop.aborted || this.#parts.isPaused()) return;
      const slots = this.#sighting.atOnce ?? this.#parts.config().worker.lanes;
      // The bench's own limit leaves no room for the reply slot.
      const replySlots = this.#sighting.atOnce === undefined ? 1 : 0;
      this.#dispatcher.resumeDue(source, { slots, replySlots });
      if (!this.#dispatcher.hold())
        this.#agenda.startNext(this.#dispatcher, source, { slots, replySlots });
    });
    this.#publishStatus();
  }

  #afterPass(pass: Pass): void {
    const { store, clock, log, onSettled } = this.#parts;
    const { id, work, attempt } = pass.row;
    const { outcome, detail } = describePass(pass);
    log(`${work.summary} (try ${attempt}): ${outcome}. ${detail}`);
    this.#agenda.notePass(pass, this.#source);
    this.#safely(() => {
      addPass(this.#report, pass, store, clock.now());
      if (!('settlement' in pass)) return;
      if (work.isBid && outcome === 'done') this.#scanner.noteBidMade(work.want);
      else if (work.isBid && !this.#source?.keepsQueue) this.#spentBids.push(work);
      if (work.isReply) this.#dispatcher.wake(({ lane }) => lane === work.lane);
      onSettled(id, work, pass.settlement);
    });
    if (outcome !== 'suspended') this.#pollAlarm.ring();
    this.#resumeAlarm.ring();
    this.#advance();
    this.#noteChange();
  }

  #noteChange(): void {
    this.#lastChangeAt = this.#parts.clock.now();
    this.#steward.ring();
  }

  #whyNotBidding(): string | undefined {
    const { store, deals, config } = this.#parts;
    if (this.#options.bid === false) return 'Bidding is off for this run.';
    return whyNotBidding(store.state, deals, config().worker.max_open_deals);
  }

  /** Obligations first: one that is parked, resting or waiting for someone holds up no scan. */
  #mayScan(): boolean {
    if (!this.#source?.scan || this.#whyNotBidding() || this.#dispatcher.hold()) return false;
    const isInTheWay = this.#dispatcher.open.some(
      ({ running, work, stop }) =>
        running || work.isBid || (stop?.kind === 'outage' && stop.run !== undefined),
    );
    return !isInTheWay && !this.#agenda.queue.some(({ isBid }) => isBid);
  }

  #msUntilScan(): number {
    return (
      this.#safely(() => (this.#mayScan() ? this.#scanner.msUntilDue() : Infinity)) ?? Infinity
    );
  }

  #waitSeconds(): number {
    if (this.#agenda.queue.some((work) => this.#agenda.isResting(work))) return 0;
    const longest = this.#source?.longestWaitSeconds ?? 0;
    const wanted = Math.min(longest, this.#options.waitSeconds ?? longest);
    return Math.floor(Math.min(wanted, this.#msUntilScan() / 1000));
  }

  #pauseMs(): number {
    const { intervalMs, longestPauseMs } = this.#pace;
    if (this.#dispatcher.running.length > 0) return intervalMs;
    const quietMs = this.#parts.clock.now() - this.#lastChangeAt;
    return quietPauseMs(quietMs, intervalMs, Math.min(longestPauseMs, this.#msUntilScan()));
  }

  async #troublePauseMs({ retryAt, notice }: Trouble, signal: AbortSignal): Promise<number> {
    const { intervalMs, longestBackOffMs, ownerRetryMs } = this.#pace;
    if (retryAt) return Math.max(intervalMs, retryAt - this.#parts.clock.now());
    if (notice) return ownerRetryMs;
    const spreadMs = this.#failures === 1 ? await this.#spreadMs(signal) : 0;
    return Math.max(spreadMs, backOffMs(this.#failures, intervalMs, longestBackOffMs));
  }

  async #spreadMs(signal: AbortSignal): Promise<number> {
    try {
      const { spreadMs } = await this.#lookout.source(signal);
      if (!spreadMs || (await this.#parts.account.protocol(signal)).practice) return 0;
      return Math.random() * spreadMs;
    } catch {
      // The poll that follows meets the same trouble and reports it.
      return 0;
    }
  }

  async #rest(ms: number, turn: AbortSignal): Promise<void> {
    // A look that is only moments away is not worth a write and a countdown.
    this.#nextLookAt = ms > 5000 ? Math.round(this.#parts.clock.now() + ms) : null;
    this.#publishStatus();
    await this.#pollAlarm.sleep(ms, turn);
    this.#nextLookAt = null;
  }

  #publishStatus(): void {
    const { store, deals, clock, isPaused } = this.#parts;
    const dispatcher = this.#dispatcher;
    this.#safely(() => {
      const openDeals = countPromises(deals);
      const described = describeSituation({
        paused: isPaused(),
        running: dispatcher.running,
        open: dispatcher.open,
        hold: dispatcher.hold(),
        trouble: this.#trouble,
        parked: this.#sighting.parked.length,
        awaitsPayout: this.#sighting.awaitsPayout === true,
        openDeals,
        openProposals: deals.open().length - openDeals,
        notBidding: this.#whyNotBidding(),
      });
      const named = dispatcher.open.flatMap(({ stop }) =>
        stop && 'namedWait' in stop && stop.namedWait ? [stop.namedWait.until] : [],
      );
      const retryAt = named.find((at) => at > clock.now());
      const status: WorkerStatus = { ...described, nextLookAt: retryAt ?? this.#nextLookAt };
      store.state.set(WORKER_STATUS_KEY, store.redactor.redact(status));
    });
  }

  #publishReport(always: boolean): void {
    const report = this.#report;
    if (always || !report.ok || report.market_scan || report.dispatches.length > 0)
      this.#options.onCycle?.(report);
    this.#report = emptyReport(report.cycle + 1, this.#parts.clock.now());
  }

  /** For bookkeeping whose failure must not end the worker. */
  #safely<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      const trouble = toTrouble(error, this.#source?.line);
      addTrouble(this.#report, trouble, this.#parts.clock.now());
      this.#parts.log(`${trouble.code}: ${trouble.message}`);
      return undefined;
    }
  }
}
