import { create } from 'zustand';
import type { AgentEntry } from '../../src-shared/agent.ts';
import { type Problem, toProblem } from '../../src-shared/failure.ts';
import { call } from '../lib/ipc.ts';

export const useAgents = create<{ agents: AgentEntry[]; problem?: Problem }>(() => ({
  agents: [],
}));

/** Push keeps the list fresh. Await this before opening an agent that was just added. */
export async function loadAgents(): Promise<void> {
  try {
    useAgents.setState({ agents: await call('agents.list', {}), problem: undefined });
  } catch (error) {
    useAgents.setState({ problem: toProblem(error) });
  }
}
