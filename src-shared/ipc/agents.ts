import type { AgentEntry } from '../agent.ts';
import { agentId, command } from './command.ts';

/** A deal that a person is waiting on, which fails in public if the agent stays away. */
export interface DealAtRisk {
  title: string;
  /** ISO time. */
  deadline: string | null;
}

/** What the list of agents does not say of one. */
export interface AgentGlance {
  agentId: string;
  /** The titles of the notices that need the owner. */
  needs: string[];
  nextDeadline: { title: string; deadline: string; want: string; round: number | null } | null;
  openDeals: number;
  earnedCents: number;
}

export const agentCommands = {
  /** Leaves out an agent that cannot be opened. */
  'agents.glance': command({}).returns<AgentGlance[]>(),
  'agents.list': command({}).returns<AgentEntry[]>(),
  'agent.start': command({ agentId }).returns(),
  'agent.bringBack': command({ agentId }).returns(),
  'agent.pause': command({ agentId }).returns(),
  'agent.dealsAtRisk': command({ agentId }).returns<DealAtRisk[]>(),
  /** Keeps a damaged journal under another name, and begins a new one. */
  'agent.setRecordAside': command({ agentId }).returns(),
  'agent.showFolder': command({ agentId }).returns(),
};
