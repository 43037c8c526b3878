import type { Route } from '../../src-shared/ipc/route.ts';
import { call, onChange, onPush } from '../lib/ipc.ts';
import { oneAtATime } from '../lib/one-at-a-time.ts';
import { loadAgents, useAgents } from './agents.ts';
import { goBack, lastPlace, navigate, useRoute } from './route.ts';

function firstPlace(): Route {
  const last = lastPlace();
  const [first, second] = useAgents.getState().agents;
  if (second && last?.screen !== 'wizard') return { screen: 'agents' };
  if (last && last.screen !== 'welcome' && last.screen !== 'agents') return last;
  return first ? { screen: 'agent', agentId: first.id, tab: 'overview' } : { screen: 'welcome' };
}

/** Fills the stores before the first paint, and keeps them in step with the main process. */
export async function connectStores(): Promise<void> {
  onChange(['agents'], oneAtATime(loadAgents));
  const [asked] = await Promise.all([call('app.takeRoute', {}).catch(() => null), loadAgents()]);
  useRoute.setState({ route: asked ?? firstPlace() });
  onPush((push) => {
    if (push.type === 'navigate') navigate(push.route);
    if (push.type === 'shortcut' && push.name === 'back') goBack();
  });
}
