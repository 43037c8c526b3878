import type { WantRound } from '../../../src-shared/market.ts';
import { answersIn } from '../deals/answers.ts';
import { unrecordedProposal } from '../deals/unrecorded-proposal.ts';
import type { SourceContext } from '../work.ts';
import { wantRead } from './bid/open-wants.ts';
import { answersPath } from './paths.ts';
import { readIfThere, readOwnBrief } from './reading.ts';

/** Records that the agent was picked, and the want and proposal if another program bid for it. */
export async function recordSelection(
  context: SourceContext,
  subject: WantRound,
  proposal: string | undefined,
  signal: AbortSignal,
): Promise<void> {
  const { deals } = context;
  if (!deals.has(subject, 'deal.want_read')) {
    const brief = await readOwnBrief(context, subject.want, signal);
    deals.record(subject, 'deal.want_read', wantRead(brief, `Want ${subject.want}`));
  }
  if (!proposal || deals.has(subject, 'deal.selected')) return;
  const proposed = await unrecordedProposal(context, subject, { proposal }, signal);
  if (proposed) deals.record(subject, 'deal.proposed', proposed);
  const answers = await readIfThere(context, { path: answersPath(subject.want, proposal), signal });
  deals.record(subject, 'deal.selected', {
    proposal_id: proposal,
    answers: answersIn(Object.values(answers)),
  });
}

/** The agent is out for the round, though the want goes back on the board. */
export function recordFailedPlan(
  { deals, reviewed }: SourceContext,
  subject: WantRound,
  reason: string,
): void {
  reviewed.add(subject);
  deals.record(subject, 'deal.lost', { reason });
}
