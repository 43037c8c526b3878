import type { Agent } from '../host/agent.ts';

/** Lifts a pause, and runs the agent here unless some process already does. */
export async function startAgent(agent: Agent): Promise<void> {
  if (agent.isPaused()) await agent.resume();
  if (agent.summary().runner === 'none') await agent.start();
}
