import { groupOf } from '../../src-shared/deal-view.ts';
import type { AgentGlance } from '../../src-shared/ipc/agents.ts';
import type { Agent } from '../host/agent.ts';
import type { DealSummaries } from './deals.ts';
import { listNotices } from './operations/agents.ts';

export async function readGlance(agent: Agent, summaries: DealSummaries): Promise<AgentGlance> {
  const deals = [...(await summaries.of(agent.store.journal)).values()];
  const open = deals.filter(
    ({ phase }) => groupOf(phase) === 'open' && phase !== 'proposed' && phase !== 'bid-held',
  );
  const [next] = open
    .flatMap(({ title, deadline, want, round }) =>
      deadline ? { title, deadline, want, round } : [],
    )
    .sort((a, b) => Date.parse(a.deadline) - Date.parse(b.deadline));
  return {
    agentId: agent.id,
    needs: listNotices(agent).flatMap(({ needsOwner, title }) => (needsOwner ? title : [])),
    nextDeadline: next ?? null,
    openDeals: open.length,
    earnedCents: deals.reduce((sum, deal) => sum + deal.earnedCents, 0),
  };
}
