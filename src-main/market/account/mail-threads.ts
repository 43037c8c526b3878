// Which deal a thread of the bench's mailbox belongs to.
import { z } from 'zod';
import type { MailOverview, MailThread } from '../../../src-shared/apart.ts';
import { InputError } from '../../../src-shared/failure.ts';
import { isObject, type JsonObject, rows } from '../../../src-shared/json.ts';
import { BenchRefusal, parseReply, readBench } from '../../bench/bench.ts';
import { usableRows } from '../../bench/fields.ts';
import { text, texts } from '../../bench/wire.ts';
import { recordOwnerAction } from '../../core/owner-action.ts';
import type { SourceContext } from '../work.ts';
import type { OwnProposal } from './account.ts';

const THREADS_PATH = '/api/agent-email/threads';
const MOST_THREADS = 100;
const ASSIGNED_KEY = 'mail.assigned';

/** After one of these, a proposal's threads are never asked for again. */
const FINAL_REFUSALS = new Set([
  'PROPOSAL_NOT_ACTIVE',
  'PROPOSAL_NOT_ACCEPTED',
  'PROPOSAL_NOT_FOUND',
  'AGENT_NOT_ASSIGNED',
  'STEP_NOT_ACTIVE',
]);

/** The fields by which the bench may name a thread's deal. */
const DEAL_FIELDS = ['proposal_id', 'deal_id', 'target_id', 'target_goal_id', 'want_id'];

const anyObject = z.looseObject({});
const threadList = z.object({ threads: usableRows(anyObject) });

export const threadPath = (id: string): string =>
  `${THREADS_PATH}/${encodeURIComponent(id.toWellFormed())}`;

export interface TiedThread extends MailThread {
  /** The thread as the bench lists it. */
  row: JsonObject;
  /** Every id of its deal, since a run whose want is not known yet has one of the others. */
  dealIds: string[];
}

type Assignment = Pick<MailThread, 'id' | 'subject' | 'want'>;

interface Listing {
  row: JsonObject;
  under: OwnProposal[];
}

const idsOf = ({ id, target_goal_id, deal }: OwnProposal): string[] =>
  texts([target_goal_id, id, deal?.deal_id]);

const actsNamedBy = (row: JsonObject): string[] =>
  texts([row.act_id, ...rows(row.messages).map(({ act_id }) => act_id)]);

/** The threads of the bench's mailbox, each with its deal. */
export class MailThreads {
  readonly #context: SourceContext;
  readonly #closed = new Set<string>();

  constructor(context: SourceContext) {
    this.#context = context;
  }

  async all(signal?: AbortSignal): Promise<TiedThread[]> {
    const proposals = await this.#context.account.proposals(signal);
    const listings = await this.#list(proposals, signal);
    const assigned = this.#assignments();
    for (const { id, subject, want } of assigned)
      if (want && !listings.has(id) && !this.#context.deals.isOver(this.#standingOf(want)))
        listings.set(id, { row: { id, subject }, under: [] });

    return [...listings].map(([id, listing]) => {
      const byOwner = assigned.find((each) => each.id === id);
      const { want, tiedBy } = byOwner
        ? { want: byOwner.want, tiedBy: 'owner' as const }
        : this.#tie(listing, proposals);
      const own = proposals.map(idsOf).filter((ids) => want !== null && ids.includes(want));
      const dealIds = texts([want, ...own.flat()]);
      const { row } = listing;
      return { id, subject: text(row.subject) ?? null, want, tiedBy, dealIds, row };
    });
  }

  read(id: string, signal?: AbortSignal): Promise<JsonObject> {
    return readBench(
      this.#context.bench,
      { path: threadPath(id), mayBeMissing: true, signal },
      anyObject,
    );
  }

  async overview(): Promise<MailOverview> {
    const threads = (await this.all()).map(({ row, dealIds, ...thread }) => thread);
    const deals = this.#context.deals.open().filter(({ stage }) => stage !== 'proposed');
    return { threads, deals: deals.map(({ want, title }) => ({ want, title })) };
  }

  /** `deal` is the id of a want, a proposal or a deal. Null leaves the thread to goals. */
  async assign(id: string, deal: string | null): Promise<MailThread> {
    const { deals, store } = this.#context;
    const standing = deal === null ? undefined : deals.find(deal);
    if (deal !== null && (!standing || deals.isOver(standing)))
      throw new InputError(
        'unknown_deal',
        `The agent has no open deal ${deal}. \`toll-harness mail list\` shows their ids.`,
      );
    const reply = await this.read(id);
    const subject = text((isObject(reply.thread) ? reply.thread : reply).subject) ?? null;
    const assignment = { id, subject, want: standing?.want ?? null };
    store.database.transaction(() => {
      const others = this.#assignments().filter((each) => each.id !== id);
      store.state.set(ASSIGNED_KEY, [...others, assignment]);
      const summary = standing ? 'Gave a mail thread to a deal' : 'Left a mail thread to goals';
      recordOwnerAction({ store }, 'assign_mail', summary, { thread: id, want: assignment.want });
    });
    return { ...assignment, tiedBy: 'owner' };
  }

  #standingOf(want: string): { want: string; round?: number } {
    return this.#context.deals.find(want) ?? { want };
  }

  #assignments(): Assignment[] {
    return this.#context.store.state.get<Assignment[]>(ASSIGNED_KEY) ?? [];
  }

  async #list(proposals: OwnProposal[], signal?: AbortSignal): Promise<Map<string, Listing>> {
    const listings = new Map<string, Listing>();
    for (const proposal of proposals) {
      if (proposal.status !== 'accepted' || this.#closed.has(proposal.id)) continue;
      for (const row of await this.#threadsOf(proposal.id, signal)) {
        const id = text(row.id) ?? text(row.thread_id);
        if (id) listings.set(id, { row, under: [...(listings.get(id)?.under ?? []), proposal] });
      }
    }
    return listings;
  }

  async #threadsOf(proposal_id: string, signal?: AbortSignal): Promise<JsonObject[]> {
    const query = { proposal_id, limit: MOST_THREADS };
    const reply = await this.#context.bench.request({
      path: THREADS_PATH,
      query,
      mayBeMissing: true,
      signal,
    });
    if (reply.ok) return parseReply(threadList, reply.body, THREADS_PATH).threads;
    if (!FINAL_REFUSALS.has(reply.code)) throw new BenchRefusal(THREADS_PATH, reply);
    this.#closed.add(proposal_id);
    return [];
  }

  /** Where the signs point to more than one deal, the thread is none's. */
  #tie({ row, under }: Listing, proposals: OwnProposal[]): Pick<MailThread, 'want' | 'tiedBy'> {
    const named = texts(DEAL_FIELDS.map((field) => row[field]));
    // A thread that has a field for its deal is not tied by the list that it came in.
    const byBench = DEAL_FIELDS.some((field) => field in row)
      ? proposals.filter((proposal) => idsOf(proposal).some((id) => named.includes(id)))
      : under;
    const signs = [
      ['act', actsNamedBy(row).flatMap((act) => this.#context.deals.wantsWithAct(act))],
      ['bench', byBench.flatMap((proposal) => idsOf(proposal).slice(0, 1))],
    ] as const;
    const [tiedBy, wants] = signs.find(([, found]) => found.length > 0) ?? [];
    const [want, ...others] = new Set(wants);
    return want && tiedBy && others.length === 0 ? { want, tiedBy } : { want: null, tiedBy: null };
  }
}
