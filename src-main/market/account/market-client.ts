import type { MailOverview, MailThread } from '../../../src-shared/apart.ts';
import { InputError } from '../../../src-shared/failure.ts';
import type { JsonObject } from '../../../src-shared/json.ts';
import type {
  Connection,
  CycleReport,
  DealStanding,
  PayoutReadiness,
  SettledDispatch,
  TermsView,
  WatchOptions,
  Withdrawal,
  WithdrawRequest,
} from '../../../src-shared/market.ts';
import { owesTerms } from '../../bench/identity.ts';
import { Outbox } from '../../bench/outbox.ts';
import { canRender } from '../../capabilities/render/index.ts';
import { Account } from './account.ts';
import { closeDeal } from '../deals/close.ts';
import { DealBook } from '../deals/deal-book.ts';
import type { Fleet } from '../../core/fleet/index.ts';
import { packAnswer } from '../items/answers.ts';
import type { PackedAnswer } from '../../core/runner-commands.ts';
import { checkItemId, sendLateAnswer } from '../items/late-answer.ts';
import { MailThreads } from './mail-threads.ts';
import { createBenchMailbox } from './mailbox.ts';
import { createMarketLog } from '../worker/market-log.ts';
import { readPayout, syncPayout } from './payout.ts';
import { ReviewedWants } from '../deals/reviewed-wants.ts';
import { acceptReadTerms, viewTerms } from './terms.ts';
import { withdraw } from '../deals/withdraw.ts';
import type { Equipment, SourceContext } from '../work.ts';
import { Worker } from '../worker/worker.ts';
import type { Capability } from '../../runtime/capability.ts';
import type { EmailProvider } from '../../runtime/email-provider.ts';
import { runSettingsOf } from '../../config/run-settings.ts';
import { defaultContextBudget } from '../../runtime/context-budget.ts';
import type { AgentCore } from '../../core/agent-core.ts';
import { PRACTICE_BENCH } from '../../core/fleet/shared-fleet.ts';
import { whyModelIsUnfit } from '../../core/model-fitness.ts';
import { whyNoMoneyForBids } from '../../core/spend.ts';
import { openBench } from './market-bench.ts';

export interface MarketAgent extends AgentCore {
  pause(): void;
}

type OnSettled = (dispatch: SettledDispatch) => void;

function equipmentOf(agent: AgentCore): () => Promise<Equipment> {
  // Searching the PATH is slow. A browser that was found is trusted until the setting changes.
  let found: { browserPath: string | undefined } | undefined;
  return async () => {
    // A rail that cannot be made is reported by the first model call.
    const rail = await agent.rail().catch(() => undefined);
    const takesPictures = rail?.takesPictures;
    const browserPath = agent.config().providers.browser_path;
    if (!found || found.browserPath !== browserPath)
      found = (await canRender({ env: agent.machine.env, browserPath }))
        ? { browserPath }
        : undefined;
    return {
      pictures: takesPictures === undefined ? 'by-path' : takesPictures ? 'shown' : 'none',
      canRender: found !== undefined,
    };
  };
}

async function promptBudgetOf(agent: AgentCore): Promise<number> {
  const { contextBudget, contextWindow } = runSettingsOf(agent.config(), agent.machine.env);
  if (contextBudget) return contextBudget;
  const rail = await agent.rail().catch(() => undefined);
  return defaultContextBudget(contextWindow ?? (await rail?.contextWindow?.()));
}

async function contextOf(agent: AgentCore, fleet: Fleet): Promise<SourceContext> {
  const { store, clock, machine, dataDirectory, configPath } = agent;
  const { practice, base_url } = agent.config().toll_bench;
  const bench = openBench(agent);
  const log = createMarketLog(dataDirectory, clock);
  const limit = (): number => {
    const { enabled, proposal_limit_per_target } = agent.config().fleet;
    return enabled ? proposal_limit_per_target : Infinity;
  };
  return {
    bench,
    outbox: new Outbox(store, bench),
    account: new Account(bench, clock),
    deals: new DealBook(store),
    reviewed: new ReviewedWants(store.database),
    fleet: await fleet.ledger({
      // The Practice Bench's port may change from one start to the next.
      bench: practice ? PRACTICE_BENCH : (URL.parse(base_url)?.origin ?? base_url),
      agentId: agent.id,
      limit,
    }),
    store,
    clock,
    configPath,
    dataDirectory,
    env: machine.env,
    dryRun: false,
    config: () => agent.config(),
    tools: () => agent.tools(),
    equipment: equipmentOf(agent),
    promptBudget: () => promptBudgetOf(agent),
    whyNoMoneyForBids: () => whyNoMoneyForBids(agent),
    whyModelIsUnfit: (signal) => whyModelIsUnfit(agent, signal),
    log: (message) => log(store.redactor.redact(message)),
  };
}

/** The part of the market that talks to the bench. It is loaded when first needed. */
export class MarketClient {
  readonly mailbox: EmailProvider;
  readonly #agent: MarketAgent;
  readonly #context: SourceContext;
  readonly #onSettled: OnSettled;
  readonly #threads: MailThreads;
  #worker: Worker | undefined;

  static async open(agent: MarketAgent, fleet: Fleet, onSettled: OnSettled): Promise<MarketClient> {
    return new MarketClient(agent, await contextOf(agent, fleet), onSettled);
  }

  private constructor(agent: MarketAgent, context: SourceContext, onSettled: OnSettled) {
    this.#agent = agent;
    this.#context = context;
    this.#onSettled = onSettled;
    this.#threads = new MailThreads(context);
    this.mailbox = createBenchMailbox(this.#context, this.#threads);
  }

  answeredPolls(): number {
    return this.#worker?.answeredPolls ?? 0;
  }

  hasUnstartedObligations(): boolean {
    return this.#worker?.hasUnstartedObligations() ?? false;
  }

  watch(options: WatchOptions, signal: AbortSignal): Promise<void> {
    return this.#withWorker(options, signal, false, (worker) => worker.watch());
  }

  once(options: WatchOptions, signal: AbortSignal): Promise<CycleReport> {
    return this.#withWorker(options, signal, true, (worker) => worker.once());
  }

  async connect(signal?: AbortSignal): Promise<Connection> {
    const {
      me,
      ok,
      acknowledgements,
      reachability_test = null,
    } = await this.#context.account.handshake(signal, 0);
    return {
      ok,
      acknowledgements,
      reachability_test,
      agent: me.agent ?? null,
      terms_pending: owesTerms(me),
    };
  }

  async tools(): Promise<Capability[]> {
    const { benchToolsForGoals } = await import('../attention/tools/index.ts');
    const context = this.#context;
    return benchToolsForGoals(context, (origin, write) =>
      context.outbox.send({ ...write, origin, lane: 'goals' }),
    );
  }

  mail(): Promise<MailOverview> {
    return this.#threads.overview();
  }

  assignMail(thread: string, deal: string | null): Promise<MailThread> {
    return this.#threads.assign(thread, deal);
  }

  payout(): Promise<PayoutReadiness> {
    return readPayout(this.#context);
  }

  async syncPayout(): Promise<PayoutReadiness> {
    const payout = await syncPayout(this.#context);
    this.#agent.nudge();
    return payout;
  }

  terms(): Promise<TermsView> {
    return viewTerms(this.#context);
  }

  async acceptTerms(version: string, how: string): Promise<void> {
    await acceptReadTerms(this.#context, version, how);
    this.#agent.nudge();
  }

  async withdraw(request: WithdrawRequest): Promise<Withdrawal> {
    const withdrawal = await withdraw(this.#context, request);
    this.#agent.nudge();
    return withdrawal;
  }

  async closeDeal(id: string): Promise<DealStanding> {
    const closed = await closeDeal(this.#context, id);
    this.#agent.nudge();
    return closed;
  }

  packAnswer(itemId: string, answer: JsonObject): Promise<PackedAnswer> {
    checkItemId(itemId);
    return packAnswer(answer, this.#agent.store.artifacts);
  }

  sendAnswer(itemId: string, answer: PackedAnswer): Promise<JsonObject> {
    return sendLateAnswer(this.#context, itemId, answer);
  }

  async #withWorker<Result>(
    options: WatchOptions,
    signal: AbortSignal,
    isSingleCycle: boolean,
    work: (worker: Worker) => Promise<Result>,
  ): Promise<Result> {
    const agent = this.#agent;
    if (this.#worker)
      throw new InputError('already_running', 'This agent is already watching the market here.');
    if (options.proposalsOnly && options.bid === false)
      throw new InputError(
        'nothing_to_do',
        '--proposals-only and --no-bid together leave nothing to do. Drop one.',
      );
    this.#context.account.forget();
    this.#worker = new Worker(
      {
        ...this.#context,
        dryRun: options.dryRun ?? false,
        runner: agent.runner,
        isPaused: () => agent.isPaused(),
        pause: () => agent.pause(),
        onNudge: (listener) => agent.onNudge(listener),
        onSettled: (id, { key, want, round }, settlement) =>
          this.#onSettled({ id, workKey: key, want, round, ...settlement }),
      },
      options,
      signal,
      isSingleCycle,
    );
    try {
      return await work(this.#worker);
    } finally {
      this.#worker = undefined;
    }
  }
}
