import type { DealEvents } from '../../../../src-shared/events/deal.ts';
import { isObject, type JsonObject, object, rows } from '../../../../src-shared/json.ts';
import type { WantRound } from '../../../../src-shared/market.ts';
import { number, omit, pick, text, withoutEmpty } from '../../../bench/wire.ts';

export interface OpenWant extends WantRound {
  words: string;
  row: JsonObject;
}

const ENDED_BIDS = ['withdrawn', 'declined_by_agent', 'expired', 'rejected'];

/** A bid whose status cannot be read counts as live: a second one would be refused. */
export function isLiveBid(bid: unknown): boolean {
  return Boolean(bid) && !ENDED_BIDS.includes(text(object(bid).status) ?? '');
}

export function readOpenWants(targets: unknown): OpenWant[] {
  return rows(targets).flatMap((row) => {
    const id = text(row.target_id);
    const round = number(row.round) ?? 1;
    if (!id) return [];
    return [{ want: id, round, words: text(row.want) ?? id, row }];
  });
}

function listedAt({ row }: OpenWant): number {
  return Math.max(...[row.posted_at, row.reposted_at].map((at) => Date.parse(String(at)) || 0));
}

/** Invitations first, in turn, so that a stream of new ones starves none. Then the newest. */
export function inScanOrder(wants: OpenWant[], invited: ReadonlySet<string>): OpenWant[] {
  const newestFirst = wants.toSorted((a, b) => listedAt(b) - listedAt(a));
  const isInvited = ({ want }: OpenWant): boolean => invited.has(want);
  return [
    ...newestFirst.filter(isInvited).reverse(),
    ...newestFirst.filter((want) => !isInvited(want)),
  ];
}

/** Other agents' bids, and our own, do not make a want new work. */
export function stateOfWant({ row }: OpenWant): JsonObject {
  return pick(row, [
    'target_id',
    'want',
    'lane',
    'posted_at',
    'reposted_at',
    'round',
    'practice',
    'timeline_days',
    'frozen_probability',
    'required_blocks',
    'person_connected',
  ]);
}

/** The brief, if this reply says that the agent may still propose. */
export function openBrief(reply: JsonObject): JsonObject | undefined {
  const state = text(object(reply.bidding).state) ?? 'open';
  return isObject(reply.brief) && state === 'open' ? reply.brief : undefined;
}

export function budgetOf(brief: JsonObject): number | undefined {
  return number(brief.budget_ceiling_cents) ?? number(brief.budget_cents) ?? number(brief.budget);
}

export function wantRead(brief: JsonObject, words: string): DealEvents['deal.want_read'] {
  return {
    want: text(brief.want) ?? words,
    own_words: text(brief.want_in_own_words),
    budget_cents: budgetOf(brief) ?? null,
    timeline_days: number(brief.timeline_days) ?? null,
  };
}

/** The brief as a model reads it: without templates, or the fields that the input gives separately. */
export function briefForModel(brief: JsonObject): JsonObject {
  const left = ['want', 'strategy', 'your_bid', 'block_templates', 'plan_template', 'bid_template'];
  // An empty tool list is itself a fact: the platform can do nothing for this want.
  return { ...withoutEmpty(omit(brief, left)), ...pick(brief, ['tools']) };
}
