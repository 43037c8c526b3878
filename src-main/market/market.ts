import { InputError } from '../../src-shared/failure.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import type {
  DealStanding,
  Line,
  LoopGuardReport,
  LoopGuardReset,
  MarketOverview,
  MarketSwitches,
  PayoutReadiness,
  SettledDispatch,
  StuckDeal,
  WantRound,
  WatchOptions,
  Withdrawal,
  WithdrawRequest,
} from '../../src-shared/market.ts';
import type { Review } from '../../src-shared/review.ts';
import { requireReview } from './review/reviews.ts';
import { DealBook } from './deals/deal-book.ts';
import { unconfirmedAmong } from './deals/unconfirmed.ts';
import { DispatchRows } from './dispatch/dispatch-rows.ts';
import { LoopGuard } from './dispatch/loop-guard.ts';
import { readMarketLog } from './worker/market-log.ts';
import { changeSwitches, knownLine, lastKnownPayout, readSwitches } from './market-state.ts';
import { parkedNoticeKeys } from './dispatch/parking.ts';
import { ItemQueue } from './items/queue.ts';
import { StuckDeals } from './stuck/stuck-deals.ts';
import type { Capability } from '../runtime/capability.ts';
import type { EmailProvider } from '../runtime/email-provider.ts';
import type { MarketAgent, MarketClient } from './account/market-client.ts';
import type { Fleet } from '../core/fleet/index.ts';
import type { RunnerCommands } from '../core/runner-commands.ts';
import { changeConfig, recordOwnerAction } from '../core/owner-action.ts';

export type { WatchOptions };

type ClientMethod =
  | 'watch'
  | 'once'
  | 'connect'
  | 'payout'
  | 'terms'
  | 'acceptTerms'
  | 'mail'
  | 'assignMail'
  | 'closeDeal';

const ONLY_THE_BENCH =
  "The tries are cleared, but the agent no longer has this item. Only the bench can send it again: if it is still owed, see the agent's card there.";

function describeSwitches({ bidding, finishing }: MarketSwitches): string {
  if (finishing) return 'Told the agent to finish its deals, then stop';
  return `Turned bidding ${bidding ? 'on' : 'off'}`;
}

/**
 * An agent's work on the bench, and what its owner can do about it. Any process may use it: what
 * writes to the bench is carried out by the one that runs the agent.
 */
export class Market {
  /** Works the market until the signal aborts. The caller holds the lease. */
  watch = this.#fromClient('watch');
  /** One poll and the work that it starts, or a scan if there is none. The caller holds the lease. */
  once = this.#fromClient('once');
  connect = this.#fromClient('connect');
  payout = this.#fromClient('payout');
  terms = this.#fromClient('terms');
  /** Call it only on the owner's explicit yes to this version. `how` says how they gave it. */
  acceptTerms = this.#fromClient('acceptTerms');
  /** The threads of the bench's mailbox, each with the deal that may read it. */
  mail = this.#fromClient('mail');
  /** Gives a thread to a deal, by the id of its want, proposal or deal. Null leaves it to goals. */
  assignMail = this.#fromClient('assignMail');
  /** Closes a deal that the bench does not list, by its own id or its want's. The bench is told nothing. */
  closeDeal = this.#fromClient('closeDeal');

  readonly #agent: MarketAgent;
  readonly #commands: RunnerCommands;
  readonly #fleet: Fleet;
  readonly #guard: LoopGuard;
  readonly #stuck: StuckDeals;
  readonly #listeners = new Set<(dispatch: SettledDispatch) => void>();
  #loading: Promise<MarketClient> | undefined;
  #loaded: MarketClient | undefined;

  constructor(agent: MarketAgent, commands: RunnerCommands, fleet: Fleet) {
    this.#agent = agent;
    this.#commands = commands;
    this.#fleet = fleet;
    this.#guard = new LoopGuard(agent.store.database, agent.clock);
    this.#stuck = new StuckDeals(agent);
    commands.handle('market.sync-payout', async () => (await this.#client()).syncPayout());
    commands.handle('market.withdraw', async ({ request }) =>
      (await this.#client()).withdraw(request),
    );
    commands.handle('market.answer', async ({ itemId, answer }) =>
      (await this.#client()).sendAnswer(itemId, answer),
    );
  }

  /** Undefined for an agent that has no mailbox on the bench. */
  async mailbox(): Promise<EmailProvider | undefined> {
    const { toll_bench, email } = this.#agent.config();
    return toll_bench.connected && email.status !== 'ineligible'
      ? (await this.#client()).mailbox
      : undefined;
  }

  /** The `toll_bench.*` tools that the agent's settings allow in a goal. */
  async tools(): Promise<Capability[]> {
    const { toll_bench, runtime } = this.#agent.config();
    const isWanted =
      toll_bench.connected && runtime.tools?.some((name) => name.startsWith('toll_bench.'));
    return isWanted ? (await this.#client()).tools() : [];
  }

  overview(): MarketOverview {
    const { store } = this.#agent;
    const config = this.#agent.config();
    const deals = new DealBook(store);
    return {
      line: knownLine(config, store.state) ?? null,
      switches: readSwitches(store.state),
      open: deals.open(),
      maxOpenDeals: config.worker.max_open_deals,
      atRisk: this.#stuck.atRisk(),
      stuck: this.stuckDeals(),
      payout: lastKnownPayout(store.state) ?? null,
    };
  }

  /** The open deals and proposals that the bench did not list when it was last asked. */
  unconfirmedDeals(): DealStanding[] {
    const { store } = this.#agent;
    return unconfirmedAmong(store.state, new DealBook(store).open());
  }

  /** Work that waits for the owner's review, by the id in its notice. */
  review(id: string): Review {
    return requireReview(this.#agent.store, id);
  }

  /** The deals that the agent has won and cannot move, nearest deadline first. */
  stuckDeals(): StuckDeal[] {
    return this.#agent.config().toll_bench.connected ? this.#stuck.list() : [];
  }

  /** Brings the inbox in line with `stuckDeals`, for a change that no runner may be there to see. */
  tellOfStuckDeals(): void {
    if (this.#agent.config().toll_bench.connected) this.#stuck.tellOwner();
  }

  /** True while the agent owes work that it can get on with. A bid is not owed. */
  hasObligations(): boolean {
    const { store, clock } = this.#agent;
    const rows = new DispatchRows(store, this.#guard);
    return (
      rows.all().some((row) => !row.work.isBid && !rows.isDormant(row, clock.now())) ||
      this.#loaded?.hasUnstartedObligations() === true
    );
  }

  /** @internal How many polls of this process's worker the bench has answered. */
  answeredPolls(): number {
    return this.#loaded?.answeredPolls() ?? 0;
  }

  /** The bids that are begun and not settled. */
  openBids(): (WantRound & { running: boolean })[] {
    return new DispatchRows(this.#agent.store, this.#guard)
      .all()
      .flatMap(({ running, work: { isBid, want, round = 1 } }) =>
        isBid && want ? [{ want, round, running }] : [],
      );
  }

  /** The bids that have stopped half way. */
  heldBids(): WantRound[] {
    return this.openBids().flatMap(({ running, ...bid }) => (running ? [] : bid));
  }

  /** Hears of each dispatch that this process settles. Returns the way to stop. */
  onSettled(listener: (dispatch: SettledDispatch) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  setSwitches(change: Partial<MarketSwitches>): MarketSwitches {
    const { database, state } = this.#agent.store;
    return database.transaction(() => {
      const before = readSwitches(state);
      const after = changeSwitches(state, change);
      if (after.bidding !== before.bidding || after.finishing !== before.finishing) {
        recordOwnerAction(this.#agent, 'market_switches', describeSwitches(after), { ...after });
        this.#agent.nudge();
      }
      return after;
    });
  }

  loopGuard(): LoopGuardReport {
    const { runs, journal } = this.#agent.store;
    const settled = journal.read({ kinds: ['dispatch.settled'] });
    const outcomes = new Map(settled.map(({ dispatch, payload }) => [dispatch, payload.outcome]));
    return this.#guard.report({
      outcomeOf: (dispatch) => outcomes.get(dispatch),
      runsOf: (dispatch) =>
        runs
          .list({ dispatch })
          .map(({ id }) => id)
          .reverse(),
    });
  }

  /** Gives one piece of work its tries back. A running agent then takes it up. */
  resetLoopGuard(workKey: string): LoopGuardReset {
    const { database, inbox } = this.#agent.store;
    return database.transaction(() => {
      const removed = this.#guard.reset(workKey);
      if (removed > 0)
        recordOwnerAction(this.#agent, 'reset_loop_guard', `Reset the loop guard for ${workKey}`, {
          work_key: workKey,
        });
      for (const key of parkedNoticeKeys(workKey)) inbox.clear(key);
      this.#stuck.update((_deal, cause) => (cause?.data?.workKey === workKey ? undefined : cause));
      this.#agent.nudge();
      const itemId = /^item:(.+)/.exec(workKey)?.[1];
      const isGone = removed > 0 && itemId && !new ItemQueue(this.#agent.store).has(itemId);
      return { reset: workKey, states_removed: removed, ...(isGone && { note: ONLY_THE_BENCH }) };
    });
  }

  syncPayout(): Promise<PayoutReadiness> {
    return this.#commands.send('market.sync-payout', {});
  }

  withdraw(request: WithdrawRequest): Promise<Withdrawal> {
    return this.#commands.send('market.withdraw', { request });
  }

  /** Answers an item for a program that printed nothing at the time. Returns the bench's reply. */
  async answer(itemId: string, answer: JsonObject): Promise<JsonObject> {
    const packed = await (await this.#client()).packAnswer(itemId, answer);
    return this.#commands.send('market.answer', { itemId, answer: packed });
  }

  async useLine(line: Line): Promise<void> {
    changeConfig(this.#agent, { toll_bench: { line } });
  }

  /** The newest lines of `market.log`, oldest first. */
  log(count: number): string[] {
    return readMarketLog(this.#agent.dataDirectory, count);
  }

  /** Throws unless the agent is registered with a bench. */
  requireConnected(): void {
    if (this.#agent.config().toll_bench.connected) return;
    throw new InputError(
      'not_connected',
      `${this.#agent.configPath}: toll_bench.connected is false, so this agent has no bench. If its setup was cut short, run \`toll-harness init --resume\` in its folder; to register a standalone one, \`init --force\`.`,
    );
  }

  /** A method of the client that can be called before the client's code is loaded. */
  #fromClient<Name extends ClientMethod>(name: Name): MarketClient[Name] {
    return (async (...args: unknown[]): Promise<unknown> => {
      const client = await this.#client();
      return Reflect.apply(client[name], client, args);
    }) as MarketClient[Name];
  }

  #client(): Promise<MarketClient> {
    this.requireConnected();
    const tell = (dispatch: SettledDispatch): void =>
      this.#listeners.forEach((listener) => listener(dispatch));
    return (this.#loading ??= import('./account/market-client.ts').then(
      async ({ MarketClient }) =>
        (this.#loaded = await MarketClient.open(this.#agent, this.#fleet, tell)),
    ));
  }
}
