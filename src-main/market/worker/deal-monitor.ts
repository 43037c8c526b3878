import { messageOf } from '../../../src-shared/failure.ts';
import { REVIEW_PENDING } from '../../../src-shared/review.ts';
import { owesTerms } from '../../bench/identity.ts';
import { systemClock } from '../../system/clock.ts';
import { DealTracker } from '../deals/deal-tracker.ts';
import { closeStaleDeals } from '../deals/unconfirmed.ts';
import type { DispatchRow } from '../dispatch/dispatch-rows.ts';
import { stopIfFinished } from './finishing.ts';
import { syncNotices } from '../notices.ts';
import { type Pace, quietPauseMs } from './pace.ts';
import { readPayout, tellAboutPayout } from '../account/payout.ts';
import { lastKnownPayout } from '../market-state.ts';
import { longStalls, noteStalls, STALL_PREFIX, stallNotice } from '../dispatch/stalls.ts';
import { findCause, type Situation } from '../stuck/causes.ts';
import { StuckDeals } from '../stuck/stuck-deals.ts';
import { TERMS_NOTICE } from '../account/terms.ts';
import { Wakeup } from '../../system/wakeup.ts';
import { ownerNotice } from './poll-failure.ts';
import type { SourceContext, Stall } from '../work.ts';

/** The monitor is mostly woken by new work, so it waits for that work's requests to go out first. */
const DELAY_AFTER_WAKE_MS = 100;

export interface DealMonitorDeps extends SourceContext {
  isPaused(): boolean;
  pause(): void;
}

/** What the monitor reads from the worker. */
export interface WorkerView {
  lastPollSucceeded(): boolean;
  openWork(): readonly DispatchRow[];
  /** Undefined until the bench has been polled. */
  stalls(): Stall[] | undefined;
  hasObligations(): boolean;
  awaitsPayout(): boolean;
  situation(): Pick<Situation, 'guard' | 'line' | 'pollFailure' | 'listed' | 'held'>;
}

/** Tracks deals, deadlines and the account, and warns the owner, even while work is paused or held. */
export class DealMonitor {
  readonly #deps: DealMonitorDeps;
  readonly #pace: Pace;
  readonly #worker: WorkerView;
  readonly #tracker: DealTracker;
  readonly #wakeup: Wakeup;
  #lastWokenAt: number;
  #payoutReadFor: string | undefined;

  constructor(deps: DealMonitorDeps, pace: Pace, worker: WorkerView) {
    this.#deps = deps;
    this.#pace = pace;
    this.#worker = worker;
    this.#tracker = new DealTracker(deps, pace.afterFailureMs);
    this.#wakeup = new Wakeup(deps.clock);
    this.#lastWokenAt = deps.clock.now();
  }

  /** Something happened that may have moved a deal. */
  wake(): void {
    this.#lastWokenAt = this.#deps.clock.now();
    this.#wakeup.wake();
  }

  async watch(stop: AbortSignal): Promise<void> {
    const { intervalMs, longestTrackingPauseMs } = this.#pace;
    while (!stop.aborted) {
      const turn = this.#wakeup.nextTurn(stop);
      await this.check(stop);
      const quietMs = this.#deps.clock.now() - this.#lastWokenAt;
      await this.#wakeup.sleep(quietPauseMs(quietMs * 3, intervalMs, longestTrackingPauseMs), turn);
      await systemClock
        .sleep(Math.min(DELAY_AFTER_WAKE_MS, intervalMs), stop)
        .catch(() => undefined);
    }
  }

  /** Each duty fails alone: a bench that is down must not silence a deadline. */
  async check(signal: AbortSignal): Promise<void> {
    const paused = this.#deps.isPaused();
    const isOnline = !paused && this.#worker.lastPollSucceeded();
    const duties: (() => unknown)[] = [
      () => isOnline && this.#checkAccount(signal),
      async () => {
        if (paused || isOnline) await this.#tracker.track(this.#worker.openWork, signal);
        if (isOnline) await stopIfFinished(this.#deps, () => this.#isBusy(), signal);
      },
      () =>
        isOnline &&
        closeStaleDeals(
          this.#deps,
          this.#worker.openWork().map(({ work }) => work.want),
        ),
      () => this.#tellOfHeldWork(),
      () => this.#timeStalls(),
      () => this.#findStuckDeals(),
      () => this.#tellOfStalledBids(),
    ];
    for (const duty of duties) {
      try {
        if (!signal.aborted) await duty();
      } catch (error) {
        if (!signal.aborted) this.#deps.log(`Keeping track of deals: ${messageOf(error)}`);
      }
    }
  }

  async #checkAccount(signal: AbortSignal): Promise<void> {
    const { account, store } = this.#deps;
    const me = await account.me(signal);
    if (owesTerms(me)) store.inbox.raise(TERMS_NOTICE);
    else if (me.terms) store.inbox.clear(TERMS_NOTICE.key);

    const ready = me.payout?.ready;
    if (ready === undefined) return;
    const holdsAPlan = this.#worker.awaitsPayout();
    const situation = `${ready}:${holdsAPlan}`;
    const isSettled = ready && lastKnownPayout(store.state)?.ready;
    if (!isSettled && situation !== this.#payoutReadFor) await readPayout(this.#deps, signal);
    this.#payoutReadFor = situation;
    tellAboutPayout(store, holdsAPlan);
  }

  /** Notices for work that needs the owner. Runs and reviews raise their own, and the poll those about the token. */
  #tellOfHeldWork(): void {
    const notices = this.#worker
      .openWork()
      .flatMap(({ stop }) =>
        stop?.kind === 'needs-owner' &&
        !stop.run &&
        !stop.code.startsWith('token_') &&
        stop.code !== REVIEW_PENDING
          ? [ownerNotice(stop)]
          : [],
      );
    syncNotices(this.#deps.store.inbox, 'held:', notices);
  }

  #timeStalls(): void {
    const { store, clock, isPaused } = this.#deps;
    const stalls = isPaused() ? [] : this.#worker.stalls();
    if (stalls) noteStalls(store.state, store.redactor.redact(stalls), clock.now());
  }

  #tellOfStalledBids(): void {
    const { store, deals, clock } = this.#deps;
    const notices = [...longStalls(store.state, clock.now())].flatMap(([want, sentence]) => {
      const deal = deals.find(want);
      const isBid = deal?.stage === 'read' || deal?.stage === 'proposed';
      return isBid ? [stallNotice(deal, sentence)] : [];
    });
    syncNotices(store.inbox, STALL_PREFIX, notices);
  }

  #findStuckDeals(): void {
    const { store, clock, bench, isPaused } = this.#deps;
    const stuck = new StuckDeals(this.#deps);
    if (isPaused()) return stuck.tellOwner();
    const now = clock.now();
    const situation = {
      ...this.#worker.situation(),
      now,
      journal: store.journal,
      benchUrl: bench.baseUrl,
      open: this.#worker.openWork(),
      longStalls: longStalls(store.state, now),
    };
    // Only a poll that succeeds can show that a cause has gone.
    const isInformed = this.#worker.lastPollSucceeded();
    stuck.update((deal, before) => findCause(deal, situation) ?? (isInformed ? undefined : before));
  }

  /**
   * A bid that an outage cut short may have been filed, and once it is stalled the bench's list of
   * proposals has had time to say so. One that waits for the owner was not filed.
   */
  #isBusy(): boolean {
    const stalled = longStalls(this.#deps.store.state, this.#deps.clock.now());
    const isUnderWay = ({ running, stop, work }: DispatchRow): boolean =>
      running || (stop?.kind !== 'needs-owner' && !stalled.has(work.want ?? ''));
    return this.#worker.hasObligations() || this.#worker.openWork().some(isUnderWay);
  }
}
