import { create } from 'zustand';
import type { AgentRoute, AgentTab, Route } from '../../src-shared/ipc/route.ts';

const HISTORY_LENGTH = 50;
const LAST_PLACE_KEY = 'last-place';

export const useRoute = create<{ route: Route; history: Route[] }>(() => ({
  route: { screen: 'welcome' },
  history: [],
}));

export function navigate(route: Route): void {
  if (JSON.stringify(route) === JSON.stringify(useRoute.getState().route)) return;
  useRoute.setState((last) => ({
    route,
    history: [...last.history, last.route].slice(-HISTORY_LENGTH),
  }));
}

export function openAgent(
  agentId: string,
  tab: AgentTab = 'overview',
  place: Omit<AgentRoute, 'screen' | 'agentId' | 'tab'> = {},
): void {
  navigate({ screen: 'agent', agentId, tab, ...place });
}

export function goBack(): void {
  useRoute.setState(({ route, history }) => ({
    route: history.at(-1) ?? route,
    history: history.slice(0, -1),
  }));
}

/** Where the owner was when the window last closed. */
export function lastPlace(): Route | null {
  return JSON.parse(localStorage.getItem(LAST_PLACE_KEY) ?? 'null') as Route | null;
}

useRoute.subscribe(({ route }) => {
  // A wizard that is reopened goes on from its saved step and does not begin its path again.
  const place: Route = route.screen === 'wizard' ? { screen: 'wizard' } : route;
  localStorage.setItem(LAST_PLACE_KEY, JSON.stringify(place));
});
