import { Failure } from '../../../src-shared/failure.ts';
import { isObject, type JsonObject, parseJson } from '../../../src-shared/json.ts';
import type { DealStanding } from '../../../src-shared/market.ts';
import { BenchRefusal, readPublicText } from '../../bench/bench.ts';
import { maybeId, maybeNumber, maybeObject, maybeText } from '../../bench/fields.ts';
import { apiPath } from '../../bench/paths.ts';
import { firstText } from '../../bench/replies.ts';
import { hasEnded, isProposalOf, type OwnProposal } from '../account/account.ts';
import { deadlineAfter, promisedDays, proposalMilestone } from './deal-facts.ts';
import { liveProposals } from './live-proposals.ts';
import { isWithPerson, lookForPersonsStep } from './persons-step.ts';
import { noteUnconfirmed } from './unconfirmed.ts';
import type { DispatchRow } from '../dispatch/dispatch-rows.ts';
import { remainingMs, type Wait, waitFor } from '../../system/wait.ts';
import type { SourceContext } from '../work.ts';

const RECEIPTS_PATH = '/api/bench/receipts.jsonl';
const LARGEST_RECORD_BYTES = 128 * 1024 * 1024;
const LONGEST_RECEIPT_PAUSE_MS = 6 * 3_600_000;
const CLOCK_SLACK_MS = 3_600_000;

const LOSSES: Record<string, string> = {
  rejected: 'The proposal was not taken up.',
  expired: 'The want closed before this proposal was chosen.',
};

const dealTimeline = maybeObject({
  signed_at: maybeText,
  agent_signed_at: maybeText,
  timeline_days: maybeNumber,
});

/** Finds out what neither line reports: a deal's signing or end, or a proposal's loss. */
export class DealTracker {
  readonly #context: SourceContext;
  readonly #firstReceiptPauseMs: number;
  readonly #askedForDeadline = new Set<string>();
  #hasLooked = false;
  #nextStepLook: Wait | undefined;
  /** The whole record is one download, and a row may never be published, so checks back off. */
  #receiptLooks = { awaited: '', count: 0, wait: undefined as Wait | undefined };

  constructor(context: SourceContext, firstReceiptPauseMs: number) {
    this.#context = context;
    this.#firstReceiptPauseMs = firstReceiptPauseMs;
  }

  /** Asks the bench only at first and while something is open. */
  async track(openWork: () => readonly DispatchRow[], signal: AbortSignal): Promise<void> {
    const { deals, store, clock } = this.#context;
    const proposals =
      this.#hasLooked && deals.open().length === 0 ? [] : await this.#proposals(signal);
    this.#hasLooked = true;
    const over = new Map<DealStanding, string>();
    for (const proposal of proposals ?? []) {
      // A dispatch records its own milestones, with more detail and in their order.
      const work = openWork().filter(({ work }) => work.want === proposal.target_goal_id);
      if (work.some((row) => row.running || (row.work.isBid && !hasEnded(proposal)))) continue;
      const standing = this.#standingOf(proposal);
      if (!standing || standing.stage === 'ended') continue;
      if (!hasEnded(proposal)) deals.reopen(standing);
      if (standing.stage === 'selected' || standing.stage === 'signed')
        deals.record(standing, 'deal.proposed', proposalMilestone(proposal, proposal.id));
      const followed = this.#follow(standing, proposal);
      const status = proposal.deal?.status;
      if (followed.dealId && (status === 'resolved' || status === 'ended'))
        over.set(followed, status);
    }
    const open = deals.open();
    const isListed = (deal: DealStanding): boolean =>
      proposals?.some((proposal) => isProposalOf(deal, proposal)) === true;
    noteUnconfirmed(
      store.state,
      open.filter((deal) => !isListed(deal)),
      clock.now(),
    );
    // A deal may leave the list, or get a status that we do not know. Then the public record tells.
    const running = proposals?.flatMap(({ deal }) =>
      deal?.status === 'signed' ? deal.deal_id : [],
    );
    const unlisted = open.filter(({ dealId }) => dealId !== null && !running?.includes(dealId));
    try {
      await this.#collectReceipts(
        [...over.keys(), ...unlisted, ...deals.awaitingReceipt()],
        signal,
      );
    } finally {
      if (!signal.aborted) for (const [deal, status] of over) this.#end(deal, status);
    }
    // A bench without the list has no route for a deal either.
    for (const deal of proposals ? deals.open() : [])
      if (deal.dealId && !deal.deadline) await this.#learnDeadline(deal, deal.dealId, signal);
    if (proposals) await this.#followPersonsSteps(signal);
  }

  async #followPersonsSteps(signal: AbortSignal): Promise<void> {
    const { deals, clock } = this.#context;
    const waiting = deals.open().filter((deal) => deal.dealId && isWithPerson(this.#context, deal));
    if (waiting.length === 0 || remainingMs(this.#nextStepLook, clock.now()) > 0) return;
    this.#nextStepLook = waitFor(this.#firstReceiptPauseMs, clock.now());
    for (const deal of waiting) await lookForPersonsStep(this.#context, deal, signal);
  }

  /** For a deal whose plan this journal never saw, only the deal itself tells its timeline. */
  async #learnDeadline(standing: DealStanding, dealId: string, signal: AbortSignal): Promise<void> {
    if (this.#askedForDeadline.has(dealId)) return;
    const { bench, deals, clock } = this.#context;
    const { body } = await bench.request({ path: apiPath`/deals/${dealId}/current-step`, signal });
    this.#askedForDeadline.add(dealId);
    const deal = dealTimeline.parse(body.deal);
    const deadline = deadlineAfter(
      deal?.signed_at ?? deal?.agent_signed_at,
      deal?.timeline_days,
      clock.now(),
    );
    if (deadline) deals.amend(standing, { deadline });
  }

  /** Undefined if the list cannot be had. A route that is gone may answer with any page. */
  async #proposals(signal: AbortSignal): Promise<OwnProposal[] | undefined> {
    try {
      const { account, deals } = this.#context;
      return liveProposals(await account.proposals(signal), deals);
    } catch (error) {
      const isOutage = error instanceof Failure && error.kind === 'outage' && !signal.aborted;
      if (isOutage || error instanceof BenchRefusal) return undefined;
      throw error;
    }
  }

  /** Records an open proposal that the journal does not know, as after an import from Python. */
  #standingOf(proposal: OwnProposal): DealStanding | undefined {
    const { deals } = this.#context;
    const { id, target_goal_id: want, deal } = proposal;
    const byDeal = deal?.deal_id ? deals.find(deal.deal_id) : undefined;
    if (byDeal && byDeal.want === deal?.deal_id) {
      this.#closeTwin(byDeal, want);
      return byDeal;
    }
    const known = deals.find(id) ?? byDeal;
    if (known?.want === want || !want) return known;
    const newest = deals.find(want);
    const subject = { want, round: proposal.round ?? newest?.round ?? 1 };
    const standing = deals.standing(subject);
    if (standing?.proposalId) return undefined;
    if (
      hasEnded(proposal) &&
      (!standing || standing.stage === 'read' || proposal.round === undefined)
    )
      return undefined;
    deals.record(subject, 'deal.proposed', proposalMilestone(proposal, id));
    deals.amend(subject, { proposalId: id });
    return deals.standing(subject);
  }

  #follow(standing: DealStanding, { id, status, deal }: OwnProposal): DealStanding {
    const { deals, clock } = this.#context;
    if (deal?.deal_id && deal.status) {
      const days = deal.timeline_days ?? promisedDays(this.#context.store, standing);
      const deadline = standing.deadline ?? deadlineAfter(deal.agent_signed_at, days, clock.now());
      deals.record(standing, 'deal.selected', { proposal_id: id });
      deals.record(standing, 'deal.signed', { deal_id: deal.deal_id, deadline });
      deals.amend(standing, { deadline: deadline ?? undefined, dealId: deal.deal_id });
    } else if (standing.stage !== 'closed' && status === 'withdrawn') {
      deals.record(standing, 'deal.withdrawn', { reason: 'The proposal was withdrawn.' });
    } else if (standing.stage !== 'closed' && status && LOSSES[status]) {
      deals.record(standing, 'deal.lost', { reason: LOSSES[status] });
    }
    return deals.standing(standing) ?? standing;
  }

  /** Items that named only their deal were kept under its id, so its want's own entry is spare. */
  #closeTwin(standIn: DealStanding, want: string | undefined): void {
    const { deals } = this.#context;
    const twin = want && want !== standIn.want ? deals.find(want) : undefined;
    if (twin?.stage === 'selected')
      deals.close(twin, { by: 'harness', reason: `It went on as deal ${standIn.want}.` });
  }

  /** A deal whose id no item gave is known by its want, this agent's handle and its time. */
  async #rowOf(
    deal: DealStanding,
    lines: string[],
    signal: AbortSignal,
  ): Promise<JsonObject | undefined> {
    const { account, deals, store } = this.#context;
    const { want, round, dealId } = deal;
    const rows = lines
      .filter((line) => line.includes(dealId || want))
      .map(parseJson)
      .filter(isObject);
    if (dealId) return rows.findLast((row) => String(row.deal_id) === dealId);
    const handle = (await account.me(signal)).agent?.handle;
    const [first] = store.journal.read({ want, round, limit: 1 });
    const earliest = Date.parse(first?.time ?? '') - CLOCK_SLACK_MS;
    return rows.find(
      (row) =>
        String(row.target_id) === want &&
        handle !== undefined &&
        row.agent === handle &&
        Date.parse(String(row.resolved_at)) >= earliest &&
        !deals.find(String(row.deal_id)),
    );
  }

  async #collectReceipts(awaited: DealStanding[], signal: AbortSignal): Promise<void> {
    if (awaited.length === 0) return;
    const { bench, clock, deals } = this.#context;
    const ids = [...new Set(awaited.map(({ dealId, want }) => dealId || want))].sort().join();
    if (ids !== this.#receiptLooks.awaited)
      this.#receiptLooks = { awaited: ids, count: 0, wait: undefined };
    const looks = this.#receiptLooks;
    if (remainingMs(looks.wait, clock.now()) > 0) return;
    const pauseMs = Math.min(
      this.#firstReceiptPauseMs * 2 ** looks.count++,
      LONGEST_RECEIPT_PAUSE_MS,
    );
    looks.wait = waitFor(pauseMs, clock.now());

    const options = { accept: '*/*', maxBytes: LARGEST_RECORD_BYTES, signal };
    const lines = (await readPublicText(bench, RECEIPTS_PATH, options)).split('\n');
    for (const deal of awaited.toSorted((a, b) => a.round - b.round)) {
      const row = await this.#rowOf(deal, lines, signal);
      if (!row) continue;
      const deal_id = String(row.deal_id);
      if (deal.want === deal_id) this.#closeTwin(deal, maybeId.parse(row.target_id));
      const url = URL.parse(
        firstText(row.receipt_url) ?? `/receipts/${encodeURIComponent(deal_id)}`,
        bench.baseUrl,
      );
      this.#end({ ...deal, dealId: deal_id }, firstText(row.resolution) ?? 'ended');
      deals.record(deal, 'deal.receipt', {
        deal_id,
        row,
        url: url && /^https?:$/.test(url.protocol) ? url.href : null,
      });
    }
  }

  #end(deal: DealStanding, status: string): void {
    const { deals } = this.#context;
    const resolution = status === 'resolved' ? 'delivered' : status;
    if (resolution === 'delivered') deals.approveOpenSteps(deal);
    deals.record(deal, 'deal.ended', { deal_id: deal.dealId ?? '', resolution });
  }
}
