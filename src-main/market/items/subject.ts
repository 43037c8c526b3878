// Which deal an item belongs to. A real item may name only its want, only its deal, or only a lane.
import type { DealStanding, WantRound } from '../../../src-shared/market.ts';
import type { OwnProposal } from '../account/account.ts';
import { type SourceContext, wantOfLane } from '../work.ts';
import type { Item } from './envelope.ts';

type Records = Pick<SourceContext, 'deals' | 'store'>;

export function dealIdOf({ about, lane }: Item): string | undefined {
  return about?.deal_id ?? /^deal:(.+)/.exec(lane ?? '')?.[1];
}

function namedWant({ about, lane }: Item): string | undefined {
  return about?.want_id ?? about?.target_id ?? about?.goal_id ?? wantOfLane(lane ?? '');
}

function idsOf(item: Item): string[] {
  return [dealIdOf(item), item.about?.proposal_id].filter((id) => id !== undefined);
}

function knownDeal(item: Item, { deals }: Records): DealStanding | undefined {
  const ids = idsOf(item);
  const want = namedWant(item);
  return ids
    .map((id) => deals.find(id))
    .find((deal) => deal && (!want || deal.want === want || ids.includes(deal.want)));
}

/** True if only the bench's list of proposals could lead from this item to its want. */
export function needsTracing(item: Item, records: Records): boolean {
  return idsOf(item).length > 0 && !namedWant(item) && !knownDeal(item, records);
}

/** A want that is posted again keeps its id, and an item need not name the round. */
function opensNewRound(
  item: Item,
  bidCameAt: number | undefined,
  { want, round, stage, dealId }: DealStanding,
  { store }: Records,
): boolean {
  if (item.kind === 'plan_request' && stage === 'ended') return true;
  if (item.kind !== 'proposal_request')
    return Boolean(dealId) && (dealIdOf(item) ?? dealId) !== dealId;
  const kinds = ['deal.selected', 'deal.lost', 'deal.withdrawn', 'deal.closed'] as const;
  const [decided] = store.journal.read({ want, round, kinds, limit: 1 });
  return decided !== undefined && Date.parse(decided.time) <= (bidCameAt ?? 0);
}

/**
 * A deal whose want cannot be found is kept under its own id. It is never matched to a want by
 * guessing, which could show one person's work to another.
 */
export function subjectOf(
  item: Item,
  records: Records,
  { bidCameAt, proposals = [] }: { bidCameAt?: number; proposals?: readonly OwnProposal[] } = {},
): WantRound | undefined {
  const known = knownDeal(item, records);
  if (known) return { want: known.want, round: known.round };
  const ids = idsOf(item);
  const listed = proposals.find(({ id, deal }) =>
    ids.some((own) => own === id || own === deal?.deal_id),
  );
  const want = namedWant(item) ?? listed?.target_goal_id ?? ids[0];
  if (!want) return undefined;
  const named = item.about?.round ?? listed?.round;
  const newest = named === undefined ? records.deals.find(want) : undefined;
  if (!newest) return { want, round: named ?? 1 };
  return { want, round: newest.round + Number(opensNewRound(item, bidCameAt, newest, records)) };
}
