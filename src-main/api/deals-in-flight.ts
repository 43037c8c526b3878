import type { DealStanding } from '../../src-shared/market.ts';
import type { Agent } from '../host/agent.ts';

/** The deals that a person is waiting on, which the agent's absence would put at risk. */
export function dealsInFlight(agent: Agent): DealStanding[] {
  return agent.market
    .overview()
    .open.filter(({ stage }) => stage === 'selected' || stage === 'signed');
}
