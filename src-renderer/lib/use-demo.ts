import { loadAgents } from '../stores/agents.ts';
import { openAgent } from '../stores/route.ts';
import { call } from './ipc.ts';
import { type Action, useInlineAction } from './use-action.ts';

/** Starts a practice deal and opens the timeline on which it plays out. */
export function useDemo(): Action<[]> {
  return useInlineAction(async () => {
    const { agentId, wantId } = await call('practice.demo', {});
    await loadAgents();
    openAgent(agentId, 'timeline', { want: wantId });
  });
}
