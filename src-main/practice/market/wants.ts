import { randomUUID } from 'node:crypto';
import shipped from '../../../assets/practice-wants.json' with { type: 'json' };
import { EXERCISE_NAMES, newWantSchema, type NewWant } from '../../../src-shared/practice.ts';
import { exerciseWant } from '../exercises/catalog.ts';
import type { Market } from '../state/market.ts';
import type { Proposal, Want } from '../state/model.ts';
import { liveProposals } from '../state/queries.ts';
import { DAY, MINUTE } from '../values.ts';

export function postWant(market: Market, input: NewWant): Want {
  const want: Want = {
    id: randomUUID(),
    text: input.text,
    details: input.details ?? '',
    budgetCents: input.budgetCents ?? 0,
    timelineDays: input.timelineDays ?? 7,
    probability: input.probability ?? 0.6,
    exercise: input.exercise,
    seeded: false,
    invite: input.invite ?? true,
    onlyFor: input.onlyFor ?? null,
    script: input.script ?? null,
    round: 1,
    status: 'open',
    postedAt: market.now(),
    repostedAt: null,
    updatedAt: market.now(),
    feedback: null,
    proposals: [],
    passes: [],
    selectedId: null,
    deals: [],
  };
  market.addWant(want);
  return want;
}

/** The shipped wants that have no files and no checks. */
export const plainWants = (): NewWant[] => shipped.map((want) => newWantSchema.parse(want));

/** Dated yesterday and never announced, so that a typed want always comes first. */
export function seedWants(market: Market): void {
  const posted = market
    .rows<{ text: string }>(
      "SELECT summary ->> 'text' AS text FROM wants WHERE summary ->> 'seeded'",
    )
    .map(({ text }) => text);
  for (const [index, input] of [...plainWants(), ...EXERCISE_NAMES.map(exerciseWant)].entries()) {
    if (posted.includes(input.text)) continue;
    const want = postWant(market, { ...input, invite: false });
    want.seeded = true;
    want.postedAt -= DAY + index * MINUTE;
  }
}

export function endBidding(want: Want): void {
  for (const proposal of liveProposals(want)) proposal.status = 'expired';
  want.selectedId = null;
}

export function repost(market: Market, want: Want): void {
  endBidding(want);
  want.round += 1;
  want.repostedAt = market.now();
  want.status = 'open';
}

/** Ends a proposal. If it was the selected one, the others are offered again. */
export function endProposal(
  want: Want,
  proposal: Proposal,
  status: 'withdrawn' | 'rejected',
  reason: string,
): void {
  proposal.status = status;
  proposal.reason = reason;
  if (want.selectedId !== proposal.id) return;
  want.selectedId = null;
  want.status = 'open';
  want.feedback = reason;
}
