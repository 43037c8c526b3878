import { Failure } from '../../src-shared/failure.ts';
import type { Subject } from '../../src-shared/run.ts';
import { localDay, systemClock } from '../system/clock.ts';
import type { ModelCall, ModelControl, Next } from '../runtime/control.ts';
import type { ModelReply } from '../runtime/rail.ts';
import type { RunHandle } from '../runtime/run-handle.ts';
import type { Storage } from '../runtime/storage.ts';
import { recordDecision } from './decision.ts';
import {
  capReached,
  dailyMeters,
  isNear,
  isUsedUp,
  lessReserve,
  type Meter,
  reserveReached,
  ROUNDING,
  type SpendLimits,
  tellOwner,
} from './spend-meters.ts';
import { tellOfUnpricedModel } from './unpriced-model.ts';

export interface PlannedCall {
  day: number;
  now: number;
  likelyUsd: number | undefined;
  capUsd: number;
  /** A bid waits while the cap cannot be checked, and owed work does not. */
  isBid?: boolean;
}

type Release = () => void;

/** What all the agents of one home have spent and are spending, whichever process runs them. */
export interface SharedSpend {
  /** Takes the agent's whole total, not an increment, so the next report makes up for a lost one. */
  report(agentId: string, day: number, usd: number): void;
  spent(day: number): number;
  /** Admits a call if those in flight leave room under the cap. Returns the way to release it. */
  admit(call: PlannedCall): Release | undefined | Promise<Release | undefined>;
}

export interface SpendCapsOptions {
  storage: Storage;
  limits(): SpendLimits;
  shared?: { agentId: string; spend: SharedSpend };
}

/** All that the caps ask of a call, so that one made outside any run can pass them too. */
export interface CappedCall extends Omit<ModelCall, 'run'> {
  run: Pick<
    RunHandle,
    'clock' | 'subject' | 'isBid' | 'record' | 'offTheClock' | 'afterCommit' | 'onWakeEnd'
  >;
}

const LOOK_AGAIN_MS = 50;
/** Less than any real model takes to answer. */
const REPORT_GAP_MS = 100;
const RECENT_CALLS = 8;
const CAPS = ['day_usd', 'day_tokens', 'deal_usd', 'all_agents_day_usd'] as const;

/**
 * Holds a model call while a cap is used up. A call in flight counts as the largest recent one (or
 * as everything, before there is one), so parallel lanes pass a cap by no more than a lone call can.
 */
export class SpendCaps implements ModelControl {
  readonly name = 'spend cap';
  readonly #options: SpendCapsOptions;
  readonly #inFlight = new Set<CappedCall>();
  // The caps are measured before every call, so what is done already is remembered.
  #reported = { day: 0, usd: 0, at: 0 };
  #wasPriced = false;
  /** The daily caps, and the caps that are off, of which the inbox is known to say nothing. */
  readonly #silentCaps = new Set<string>();

  constructor(options: SpendCapsOptions) {
    this.#options = options;
  }

  async wrap<Call extends CappedCall>(
    call: Call,
    next: Next<Call, ModelReply>,
  ): Promise<ModelReply> {
    const { run } = call;
    call.signal.throwIfAborted();
    let release = await this.#admit(call);
    if (!release) recordDecision(call, this.name, 'wait', 'Calls in flight might use up a cap.');
    while (!release) {
      await run.offTheClock(() => systemClock.sleep(LOOK_AGAIN_MS, call.signal));
      release = await this.#admit(call);
    }
    try {
      const reply = await next(call);
      const isPriced = reply.cost.usd !== null;
      if (!isPriced || !this.#wasPriced)
        run.afterCommit(() => tellOfUnpricedModel(this.#options.storage, this.#options.limits()));
      this.#wasPriced = isPriced;
      return reply;
    } finally {
      // Until its reply is committed, a call is in no total.
      run.afterCommit(release);
    }
  }

  /** Brings the inbox up to date with the totals, the caps and the deals that have ended. */
  review(now: number): void {
    // Another process may have run the agent, and raised notices, since the last look.
    this.#silentCaps.clear();
    this.#reported.at = -Infinity;
    this.#measure(now, {});
    tellOfUnpricedModel(this.#options.storage, this.#options.limits());
    for (const { key, want, round } of this.#options.storage.inbox.list())
      if (key.startsWith('spend:deal_usd:')) this.#measure(now, { want, round });
  }

  /** The meters of the caps that are set, once the inbox agrees with them. */
  #measure(now: number, { want, round }: Subject): Meter[] {
    const { storage, shared } = this.#options;
    const limits = this.#options.limits();
    const day = localDay(now);
    const today = storage.spend.total({ since: day.start, until: day.end });
    this.#report(day.start, today.usd, limits.all_agents_day_usd !== undefined);
    const meters = dailyMeters(limits, today, () => shared?.spend.spent(day.start) ?? today.usd);
    if (limits.deal_usd !== undefined && want !== undefined) {
      const subject = { want, round };
      const spend = storage.spend.total(subject);
      meters.push({ cap: 'deal_usd', limit: limits.deal_usd, used: spend.usd, spend, subject });
    }
    for (const cap of CAPS) if (limits[cap] === undefined) this.#silence(cap);
    for (const meter of meters) {
      if (meter.subject || isNear(meter)) {
        this.#silentCaps.delete(meter.cap);
        tellOwner(storage, meter);
      } else this.#silence(meter.cap);
    }
    return meters;
  }

  #silence(cap: Meter['cap']): void {
    if (!this.#silentCaps.has(cap)) this.#options.storage.inbox.clearAll(`spend:${cap}:`);
    this.#silentCaps.add(cap);
  }

  /** Until a cap over all agents reads the shared total, a burst of calls is reported only now and then. */
  #report(day: number, usd: number, isRead: boolean): void {
    const last = this.#reported;
    const at = performance.now();
    const canWait = !isRead && at - last.at < REPORT_GAP_MS;
    if (usd === 0 || (last.day === day && (last.usd === usd || canWait))) return;
    const { shared } = this.#options;
    shared?.spend.report(shared.agentId, day, usd);
    this.#reported = { day, usd, at };
  }

  /** Throws at a cap. Returns nothing while only calls in flight stand in the way. */
  async #admit(call: CappedCall): Promise<Release | undefined> {
    const { clock, subject, isBid } = call.run;
    const day = localDay(clock.now());
    const caps = this.#measure(clock.now(), subject);
    const full = caps.find(isUsedUp);
    if (full) {
      recordDecision(call, this.name, 'block', capReached(full));
      const when = full.subject ? { scope: 'run' as const } : { retryAt: day.end };
      throw new Failure('needs-owner', `spend_cap_${full.cap}`, capReached(full), when);
    }
    const meters = isBid ? caps.map((meter) => lessReserve(meter, this.#options.limits())) : caps;
    const reserved = meters.find(isUsedUp);
    if (reserved) {
      recordDecision(call, this.name, 'block', reserveReached(reserved));
      const when = { scope: 'run' as const, retryAt: day.end };
      throw new Failure('needs-owner', 'spend_reserve', reserveReached(reserved), when);
    }
    if (meters.some((meter) => meter.used + this.#claimedInFlight(meter) >= meter.limit - ROUNDING))
      return undefined;

    const capUsd = meters.find(({ cap }) => cap === 'all_agents_day_usd')?.limit;
    // Counted while the other machines are asked, so that no other lane takes the same room.
    this.#inFlight.add(call);
    let releaseShared: Release | undefined = () => undefined;
    if (capUsd !== undefined) releaseShared = await this.#admitShared(call, capUsd);
    if (!releaseShared) return undefined;
    return () => {
      this.#inFlight.delete(call);
      try {
        // Other agents must find the call in the shared total once it is no longer in flight.
        if (capUsd !== undefined) this.#settle(call);
        // The owner hears of it before anything more is spent: at the next call, or at the end.
        else call.run.onWakeEnd(this.name, () => this.#settle(call));
      } finally {
        releaseShared();
      }
    };
  }

  async #admitShared(call: CappedCall, capUsd: number): Promise<Release | undefined> {
    const { shared } = this.#options;
    const now = call.run.clock.now();
    const planned = { day: localDay(now).start, now, likelyUsd: this.#likely('usd') };
    let release: Release | undefined;
    try {
      release = shared
        ? await shared.spend.admit({ ...planned, capUsd: capUsd - ROUNDING, isBid: call.run.isBid })
        : () => undefined;
      return release;
    } finally {
      if (!release) this.#inFlight.delete(call);
    }
  }

  #settle({ run }: CappedCall): void {
    this.#reported.at = -Infinity;
    this.#measure(run.clock.now(), run.subject);
  }

  #claimedInFlight({ cap, subject }: Meter): number {
    const calls = [...this.#inFlight].filter(
      ({ run }) => !subject || run.subject.want === subject.want,
    ).length;
    return calls === 0
      ? 0
      : calls * (this.#likely(cap === 'day_tokens' ? 'tokens' : 'usd') ?? Infinity);
  }

  #likely(measure: 'usd' | 'tokens'): number | undefined {
    const sizes = this.#options.storage.spend
      .latest(RECENT_CALLS)
      .map((call) => (measure === 'usd' ? (call.usd ?? 0) : call.inputTokens + call.outputTokens));
    return sizes.length > 0 ? Math.max(...sizes) : undefined;
  }
}
