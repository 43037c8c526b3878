// The one rule: a deal that the agent has won is stuck while the agent is paused or `causes.ts`
// finds a cause. The runner stores the causes, so that any process can show them.
import { oneLine } from '../../../src-shared/format.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import type { DealAtRisk, DealStanding, StuckDeal } from '../../../src-shared/market.ts';
import type { NewNotice, Remedy } from '../../../src-shared/notice.ts';
import type { Storage } from '../../runtime/storage.ts';
import type { Clock } from '../../system/clock.ts';
import { isRetired } from '../../core/retirement.ts';
import { DealBook } from '../deals/deal-book.ts';
import { wonDeals } from '../market-state.ts';
import { wantKey } from '../work.ts';

const CAUSES_KEY = 'market.stuck';
const NOTICE_PREFIX = 'deadline:';
const LAST_DAY_MS = 24 * 3_600_000;
const WHAT_IS_AT_STAKE = 'A signed deal that runs out of time fails on the public record.';

export interface Cause {
  code: string;
  /** What is wrong and what to do, in plain sentences. */
  reason: string;
  remedy: Remedy;
  /** What the remedy needs. */
  data?: JsonObject;
  link?: string;
}

const PAUSED: Cause = { code: 'paused', reason: 'The agent is paused.', remedy: 'resume' };

interface Context {
  store: Storage;
  clock: Clock;
  isPaused(): boolean;
}

type CauseByDeal = Record<string, Cause | undefined>;

export class StuckDeals {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  /** The nearest deadline first. */
  list(): StuckDeal[] {
    const stuck = this.#won().flatMap(([deal, cause]) =>
      cause
        ? { ...deal, cause: cause.code, reason: cause.reason, notice: this.#notice(deal, cause) }
        : [],
    );
    const dueAt = ({ deadline }: StuckDeal): number => Date.parse(deadline ?? '') || Infinity;
    return stuck.sort((a, b) => dueAt(a) - dueAt(b) || 0);
  }

  /** The signed deals with a deadline that are stuck or in their last day. */
  atRisk(): DealAtRisk[] {
    return this.#won().flatMap(([deal, cause]) =>
      deal.deadline && (cause || this.#isLastDay(deal))
        ? { ...deal, deadline: deal.deadline, heldBy: cause?.reason ?? null }
        : [],
    );
  }

  /** Gives each deal the cause that `find` returns, which is shown the cause that it had. */
  update(find: (deal: DealStanding, before: Cause | undefined) => Cause | undefined): void {
    const { store } = this.#context;
    const before = this.#causes();
    const causes = wonDeals(new DealBook(store)).flatMap((deal) => {
      const cause = find(deal, before[wantKey(deal)]);
      return cause ? [[wantKey(deal), cause] as const] : [];
    });
    const kept = causes.length > 0 ? store.redactor.scrub(Object.fromEntries(causes)) : undefined;
    store.state.set(CAUSES_KEY, kept);
    this.tellOwner();
  }

  /** Makes the inbox hold one notice for each deal that is stuck or in its last day. */
  tellOwner(): void {
    // A review has a notice of its own, which is where it is answered.
    const notices = this.#won().flatMap(([deal, cause]) =>
      (cause && cause.remedy !== 'review') || this.#isLastDay(deal)
        ? this.#notice(deal, cause)
        : [],
    );
    const { inbox } = this.#context.store;
    for (const notice of notices) inbox.raise(notice);
    inbox.clearAll(
      NOTICE_PREFIX,
      notices.map(({ key }) => key),
    );
  }

  #causes(): CauseByDeal {
    return this.#context.store.state.get<CauseByDeal>(CAUSES_KEY) ?? {};
  }

  #won(): [DealStanding, Cause | undefined][] {
    // They are another copy's now.
    if (isRetired(this.#context.store.state)) return [];
    const causes = this.#causes();
    const isPaused = this.#context.isPaused();
    return wonDeals(new DealBook(this.#context.store)).map((deal) => [
      deal,
      isPaused ? PAUSED : causes[wantKey(deal)],
    ]);
  }

  #leftMs({ deadline }: DealStanding): number {
    return deadline ? Date.parse(deadline) - this.#context.clock.now() : Infinity;
  }

  #isLastDay(deal: DealStanding): boolean {
    return this.#leftMs(deal) < LAST_DAY_MS;
  }

  /** Each cause and the last day have keys of their own, so that dismissing one hides no other. */
  #notice(deal: DealStanding, cause: Cause | undefined): NewNotice {
    const { want, round, stage, deadline } = deal;
    const name = `"${oneLine(deal.title, 60)}"`;
    const isLastDay = this.#isLastDay(deal);
    let title = `Work on ${name} is held up`;
    if (isLastDay) title = `Less than a day is left for ${name}`;
    if (this.#leftMs(deal) <= 0) title = `${name} is past its deadline`;
    const isParked = cause?.remedy === 'parked';
    const state = cause?.reason ?? 'The agent is still on it.';
    return {
      key:
        NOTICE_PREFIX +
        [want, round, isLastDay ? 'last-day' : 'ahead', cause?.code ?? 'working'].join(':'),
      kind: isParked ? 'parked' : 'deadline',
      title,
      body: stage === 'signed' ? `${state} ${WHAT_IS_AT_STAKE}` : state,
      needsOwner: cause !== undefined,
      deadline: deadline ?? undefined,
      link: cause?.link,
      want,
      round,
      data: isParked ? cause.data : cause && { ...cause.data, remedy: cause.remedy },
    };
  }
}
