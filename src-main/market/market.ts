import { InputError } from '../../src-shared/failure.ts';
import type { JsonObject } from '../../src-shared/json.ts';
import type {
  Connection,
  CycleReport,
  Line,
  LoopGuardReport,
  LoopGuardReset,
  MarketOverview,
  MarketSwitches,
  PayoutReadiness,
  SettledDispatch,
  TermsView,
  WantRound,
  WatchOptions,
  Withdrawal,
  WithdrawRequest,
} from '../../src-shared/market.ts';
import { dealsAtRisk } from './deals/deadlines.ts';
import { DealBook } from './deals/deal-book.ts';
import { DispatchRows } from './dispatch/dispatch-rows.ts';
import type { PackedAnswer } from './items/answers.ts';
import { LoopGuard } from './dispatch/loop-guard.ts';
import { readMarketLog } from './worker/market-log.ts';
import { changeSwitches, knownLine, lastKnownPayout, readSwitches } from './market-state.ts';
import { parkedNoticeKeys } from './dispatch/parking.ts';
import type { Capability } from '../runtime/capability.ts';
import type { EmailProvider } from '../runtime/email-provider.ts';
import { saveAgentConfig } from '../config/save.ts';
import type { MarketAgent, MarketClient } from './account/market-client.ts';
import { recordOwnerAction } from '../core/owner-action.ts';

export type { WatchOptions };

function describeSwitches({ bidding, finishing }: MarketSwitches): string {
  if (finishing) return 'Told the agent to finish its deals, then stop';
  return `Turned bidding ${bidding ? 'on' : 'off'}`;
}

/**
 * An agent's life on the bench, and what its owner can do about it. Any process may use it: what
 * writes to the bench is carried out by the one that runs the agent.
 */
export class Market {
  readonly #agent: MarketAgent;
  readonly #guard: LoopGuard;
  readonly #listeners = new Set<(dispatch: SettledDispatch) => void>();
  #loading: Promise<MarketClient> | undefined;
  #loaded: MarketClient | undefined;

  constructor(agent: MarketAgent) {
    this.#agent = agent;
    this.#guard = new LoopGuard(agent.store.database, agent.clock);
    agent.handleCommand('market.sync-payout', async () => (await this.#client()).syncPayout());
    agent.handleCommand('market.withdraw', async ({ request }) =>
      (await this.#client()).withdraw(request as WithdrawRequest),
    );
    agent.handleCommand('market.answer', async ({ itemId, answer }) =>
      (await this.#client()).sendAnswer(String(itemId), answer as PackedAnswer),
    );
  }

  /** Works the market until the signal aborts. The caller holds the lease. */
  async watch(options: WatchOptions, signal: AbortSignal): Promise<void> {
    return (await this.#client()).watch(options, signal);
  }

  /** One poll and the work that it starts, or a scan if there is none. The caller holds the lease. */
  async once(options: WatchOptions, signal: AbortSignal): Promise<CycleReport> {
    return (await this.#client()).once(options, signal);
  }

  async connect(signal?: AbortSignal): Promise<Connection> {
    return (await this.#client()).connect(signal);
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
    const { store, clock } = this.#agent;
    const config = this.#agent.config();
    const deals = new DealBook(store);
    return {
      line: knownLine(config, store.state) ?? null,
      switches: readSwitches(store.state),
      open: deals.open(),
      maxOpenDeals: config.worker.max_open_deals,
      atRisk: dealsAtRisk(store, deals, this.#agent.isPaused(), clock.now()),
      payout: lastKnownPayout(store.state) ?? null,
    };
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

  /** The wants whose bid is begun and waits: for a cap, a sign-in, a resume or an outage's end. */
  heldBids(): WantRound[] {
    return new DispatchRows(this.#agent.store, this.#guard)
      .all()
      .flatMap(({ running, work: { isBid, want, round = 1 } }) =>
        isBid && want && !running ? [{ want, round }] : [],
      );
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
    const { runs } = this.#agent.store;
    return this.#guard.report((dispatch) =>
      runs
        .list({ dispatch })
        .map(({ id }) => id)
        .reverse(),
    );
  }

  /** Gives one piece of work its tries back. It starts nothing. */
  resetLoopGuard(workKey: string): LoopGuardReset {
    const { database, inbox } = this.#agent.store;
    return database.transaction(() => {
      const removed = this.#guard.reset(workKey);
      if (removed > 0)
        recordOwnerAction(this.#agent, 'reset_loop_guard', `Reset the loop guard for ${workKey}`, {
          work_key: workKey,
        });
      for (const key of parkedNoticeKeys(workKey)) inbox.clear(key);
      return { reset: workKey, states_removed: removed };
    });
  }

  async payout(): Promise<PayoutReadiness> {
    return (await this.#client()).payout();
  }

  syncPayout(): Promise<PayoutReadiness> {
    return this.#agent.command('market.sync-payout');
  }

  async terms(): Promise<TermsView> {
    return (await this.#client()).terms();
  }

  /** Call it only on the owner's explicit yes to this version. `how` says how they gave it. */
  async acceptTerms(version: string, how: string): Promise<void> {
    return (await this.#client()).acceptTerms(version, how);
  }

  withdraw(request: WithdrawRequest): Promise<Withdrawal> {
    return this.#agent.command('market.withdraw', { request });
  }

  /** Answers an item for a program that printed nothing at the time. Returns the bench's reply. */
  async answer(itemId: string, answer: JsonObject): Promise<JsonObject> {
    const packed = await (await this.#client()).packAnswer(itemId, answer);
    return this.#agent.command('market.answer', { itemId, answer: packed });
  }

  async useLine(line: Line): Promise<void> {
    saveAgentConfig(this.#agent.configPath, { toll_bench: { line } });
    this.#agent.nudge();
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

  #client(): Promise<MarketClient> {
    this.requireConnected();
    const tell = (dispatch: SettledDispatch): void =>
      this.#listeners.forEach((listener) => listener(dispatch));
    return (this.#loading ??= import('./account/market-client.ts').then(
      ({ MarketClient }) => (this.#loaded = new MarketClient(this.#agent, tell)),
    ));
  }
}

export function createMarket(agent: MarketAgent): Market {
  return new Market(agent);
}
