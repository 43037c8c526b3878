import { Failure, suspends } from '../../../src-shared/failure.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import type { NewNotice } from '../../../src-shared/notice.ts';
import { fingerprint } from '../fingerprint.ts';
import { wonDeals } from '../market-state.ts';
import { chooseLine, SOURCES } from './line-choice.ts';
import { syncNotices } from '../notices.ts';
import type { DispatchDeps } from '../dispatch/open-dispatch.ts';
import { park, PARKED_PREFIX, parkedNoticeKeys } from '../dispatch/parking.ts';
import { isPastSaving } from '../dispatch/stalls.ts';
import { explainPollRefusal } from './poll-failure.ts';
import {
  type Poll,
  type PollRequest,
  type SourceContext,
  type Stall,
  wantOfLane,
  type Work,
  type WorkSource,
} from '../work.ts';

const LISTED_PREFIX = 'listed:';

export interface PollResult extends Poll {
  parked: Work[];
  reachability?: JsonObject;
}

/** A value that changes when the poll's result does. Work is compared by its state, not its data. */
export function outlineOf({ work, parked, ...rest }: PollResult): string {
  const outline = ({ data, ...entry }: Work): object => entry;
  return fingerprint([rest, work.map(outline), parked.map(outline)]);
}

export interface LookRequest extends PollRequest {
  /** The keys of the open dispatches, whose last try may still be running. */
  openKeys: ReadonlySet<string>;
}

/** One poll: picks the line, sends unsent writes, lists the work and parks what has no try left. */
export class Poller {
  readonly #context: SourceContext;
  readonly #deps: DispatchDeps;
  #source: WorkSource | undefined;

  constructor(context: SourceContext, deps: DispatchDeps) {
    this.#context = context;
    this.#deps = deps;
  }

  /** The source of the agent's line, once it is certain that this agent may work on this bench. */
  async source(signal: AbortSignal): Promise<WorkSource> {
    const context = this.#context;
    if (
      context.config().model.adapter === 'demo' &&
      !(await context.account.protocol(signal)).practice
    )
      throw new Failure(
        'needs-owner',
        'demo_brain_refused',
        `The demo brain is a script, and ${context.bench.baseUrl} is not a Practice Bench. Choose a real model before this agent works for real people.`,
      );
    const line = await chooseLine(context, signal);
    if (this.#source?.line !== line) this.#source = await SOURCES[line](context);
    return this.#source;
  }

  async poll(source: WorkSource, { openKeys, ...request }: LookRequest): Promise<PollResult> {
    const { account, store } = this.#context;
    const { signal } = request;
    const { me, ...reachability } = await account.handshake(signal);
    const owing = await this.#sendLeftBehind(signal);
    const busyLanes = new Set([...request.busyLanes, ...owing.keys()]);
    const waitSeconds = owing.size > 0 ? 0 : request.waitSeconds;
    const poll = await source
      .poll({ ...request, waitSeconds, busyLanes })
      .catch(async (error: unknown) => {
        const explained = explainPollRefusal(error, source.line);
        if (explained !== error) await account.me(signal, 0);
        throw explained;
      });
    signal.throwIfAborted();
    // What holds up a deal that the agent has won is told by the rule for stuck deals.
    const holdsUpDeal = ({ needsOwner, want }: NewNotice): boolean =>
      needsOwner && wonDeals(this.#context.deals).some((deal) => deal.want === want);
    syncNotices(
      store.inbox,
      LISTED_PREFIX,
      poll.notices?.filter((each) => !holdsUpDeal(each)) ?? [],
    );

    const work: Work[] = [];
    const parked: Work[] = [];
    for (const entry of poll.work) {
      const isBusy = busyLanes.has(entry.lane);
      if (owing.has(entry.lane) || (isBusy && !source.keepsQueue)) continue;
      const reason = openKeys.has(entry.key) ? undefined : this.#deps.guard.whyParked(entry);
      if (reason && !entry.isBid && source.letGo && this.#context.deals.isOver(entry)) {
        source.letGo(entry);
        continue;
      }
      (reason ? parked : work).push(entry);
      if (reason) await park(entry, reason, source, this.#deps, signal);
    }
    // The source leaves out busy lanes, so what is parked in them cannot be told apart from what is gone.
    if (busyLanes.size === 0)
      store.inbox.clearAll(
        PARKED_PREFIX,
        parked.map(({ key }) => parkedNoticeKeys(key)[0]),
      );
    signal.throwIfAborted();
    const stalls = [...(poll.stalls ?? []), ...owing.values()];
    return { ...poll, work, parked, stalls, reachability };
  }

  /** Returns the lanes that still owe a write. One that the bench keeps failing holds up no other. */
  async #sendLeftBehind(signal: AbortSignal): Promise<Map<string, Stall>> {
    const { outbox } = this.#context;
    const owing = new Map<string, Stall>();
    for (const lane of outbox.lanesLeftBehind()) {
      await outbox.flush(lane, signal).catch((error: unknown) => {
        if (!suspends(error) || error.kind !== 'outage') throw error;
        const [left] = outbox.giveUp(lane, (subject) => isPastSaving(subject, this.#context));
        if (!left) return;
        owing.set(lane, {
          want: left.want ?? wantOfLane(lane),
          code: error.code,
          message: error.message,
        });
      });
    }
    return owing;
  }
}
