import { suspends } from '../../../src-shared/failure.ts';
import type { WatchOptions } from '../../../src-shared/market.ts';
import { isBenchOutage } from '../../bench/bench.ts';
import type { CycleReporter } from './cycle-report.ts';
import type { Dispatcher, Pass } from '../dispatch/dispatcher.ts';
import { whyNotBidding } from '../market-state.ts';
import { syncNotices } from '../notices.ts';
import type { DispatchDeps } from '../dispatch/open-dispatch.ts';
import type { ModelCheck } from './model-check.ts';
import type { Pace } from './pace.ts';
import { park } from '../dispatch/parking.ts';
import { remainingMs, type Wait, waitFor } from '../../system/wait.ts';
import { toPollFailure } from './poll-failure.ts';
import type { SourceContext, Work, WorkSource } from '../work.ts';

const LAST_SCAN_KEY = 'market.last_scan_at';
const NOTICE_PREFIX = 'scan:';
/** With this many bids held, another would be held too, after paying for its model call. */
const MOST_HELD_BIDS = 3;

export interface BiddingDeps {
  context: SourceContext;
  dispatchDeps: DispatchDeps;
  dispatcher: Dispatcher;
  reporter: CycleReporter;
  modelCheck: ModelCheck;
  pace: Pace;
  options: WatchOptions;
}

/** Whether the agent may seek new business, and when it scans for it. */
export class Bidding {
  answeredScans = 0;
  readonly #deps: BiddingDeps;
  #invited: readonly string[] = [];
  /** The invitations that have brought a scan forward. Each may do so only once. */
  #answered = new Set<string>();
  #afterOutage: Wait | undefined;
  /** No poll lists a bid, so a failed one is kept here until it can be parked. */
  #failedBids: Work[] = [];

  constructor(deps: BiddingDeps) {
    this.#deps = deps;
  }

  /** A sentence for the owner, or undefined while the agent may bid. */
  whyNot(): string | undefined {
    const { store, deals, config, fleet, whyNoMoneyForBids } = this.#deps.context;
    if (this.#deps.options.bid === false) return 'Bidding is off for this run.';
    if (fleet.whyUnreachable()) return "Not bidding: the fleet's database cannot be reached.";
    const limit = config().worker.max_open_deals;
    return (
      whyNotBidding(store.state, deals, limit) ??
      this.#deps.modelCheck.whyNotBid ??
      whyNoMoneyForBids()
    );
  }

  noteInvitations(invited: readonly string[]): void {
    this.#invited = invited;
    this.#answered = new Set(invited.filter((want) => this.#answered.has(want)));
  }

  notePass(pass: Pass, source: WorkSource | undefined): void {
    const hasFailed = 'settlement' in pass && pass.settlement.outcome !== 'done';
    if (hasFailed && pass.row.work.isBid && source?.scan) this.#failedBids.push(pass.row.work);
  }

  /** Infinity while no scan may be made. Scans stay an interval apart across restarts. */
  msUntilScan(source: WorkSource | undefined): number {
    const { context, pace } = this.#deps;
    if (!source?.scan || this.whyNot() || this.#isWorkInTheWay()) return Infinity;
    const now = context.clock.now();
    const last = context.store.state.get<number>(LAST_SCAN_KEY);
    const isInvited = this.#invited.some((want) => !this.#answered.has(want));
    const regular =
      isInvited || last === undefined ? undefined : waitFor(pace.scanIntervalMs, last);
    return Math.max(remainingMs(regular, now), remainingMs(this.#afterOutage, now));
  }

  /** At most one bid. A list of wants that cannot be read stops only the bidding. */
  async scan(source: WorkSource, signal: AbortSignal): Promise<Work | undefined> {
    const { context, dispatchDeps, dispatcher, reporter, pace } = this.#deps;
    const { store, clock, log } = context;
    const isSetAside = (work: Pick<Work, 'key' | 'state'>): boolean =>
      dispatcher.open.some((row) => row.work.key === work.key) ||
      dispatchDeps.guard.whyParked(work) !== undefined;
    reporter.current.market_scan = true;
    try {
      // Invitations that have had no scan yet go first.
      const unanswered = this.#invited.filter((want) => !this.#answered.has(want));
      const invited = unanswered.length > 0 ? unanswered : this.#invited;
      const work = await source.scan?.({ invited, isSetAside, signal });
      if (source.scan) this.answeredScans += 1;
      this.#noteScan(work?.want);
      syncNotices(store.inbox, NOTICE_PREFIX, []);
      log(work ? `Scan: ${work.summary}` : 'Scan: no open want is new to this agent.');
      return work && { ...work, isBid: true };
    } catch (error) {
      const isOutage = suspends(error) && error.kind === 'outage';
      if (signal.aborted || (suspends(error) && !isOutage && error.scope === 'agent')) throw error;
      const failure = toPollFailure(error, source.line);
      if (isOutage) this.#afterOutage = waitFor(pace.afterFailureMs, clock.now());
      else this.#noteScan(undefined);
      reporter.addPollFailure(failure);
      syncNotices(store.inbox, NOTICE_PREFIX, failure.notice ? [failure.notice] : []);
      return undefined;
    }
  }

  async parkSpentBids(source: WorkSource, signal: AbortSignal): Promise<void> {
    const { dispatchDeps } = this.#deps;
    for (const work of this.#failedBids) {
      const reason = dispatchDeps.guard.whyParked(work);
      if (reason) await park(work, reason, source, dispatchDeps, signal);
      this.#failedBids = this.#failedBids.filter((other) => other !== work);
    }
  }

  #noteScan(found: string | undefined): void {
    const { store, clock } = this.#deps.context;
    // Invited wants come first, so a scan that found another has found nothing in any of them.
    const isInvited =
      found !== undefined && this.#invited.includes(found) && !this.#answered.has(found);
    for (const want of isInvited ? [found] : this.#invited) this.#answered.add(want);
    store.state.set(LAST_SCAN_KEY, clock.now());
  }

  /** Obligations go first, but one that is parked, or waits for someone or for the bench, holds up no scan. */
  #isWorkInTheWay(): boolean {
    const { dispatcher } = this.#deps;
    const isInTheWay = dispatcher.open.some(
      ({ running, stop }) =>
        running || (stop?.kind === 'outage' && stop.run !== undefined && !isBenchOutage(stop)),
    );
    const heldBids = dispatcher.open.filter(({ work }) => work.isBid).length;
    return isInTheWay || heldBids >= MOST_HELD_BIDS || dispatcher.hold() !== undefined;
  }
}
