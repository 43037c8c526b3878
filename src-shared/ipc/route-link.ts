// A place in the dashboard, as the fragment of its address. A fragment reaches no proxy's log.
import { AGENT_TABS, type AgentRoute, type Route } from './route.ts';

const SCREENS: readonly Route['screen'][] = [
  'welcome',
  'agents',
  'wizard',
  'agent',
  'practice',
  'record',
  'trace',
  'app-settings',
];
const NUMBERS = ['round', 'seq'];

export function routeFragment({ screen, ...place }: Route): string {
  // A wizard that is reloaded goes on from its saved step and does not begin its path again.
  const given = screen === 'wizard' ? [] : Object.entries(place);
  const query = new URLSearchParams(
    given.flatMap(([name, value]): [string, string][] =>
      value === undefined ? [] : [[name, `${value}`]],
    ),
  );
  return `#/${screen}${query.size > 0 ? `?${query.toString()}` : ''}`;
}

export function routeLink(dashboardUrl: string, route: Route): string {
  return `${dashboardUrl}/${routeFragment(route)}`;
}

/** Null for a fragment that names no place. */
export function routeOfFragment(fragment: string): Route | null {
  const [, name, query = ''] = /^#\/([\w-]+)(?:\?(.*))?$/.exec(fragment) ?? [];
  const screen = SCREENS.find((each) => each === name);
  if (!screen) return null;
  // A link may come from anyone, so it never starts one of the wizard's paths.
  if (screen === 'wizard') return { screen };
  const whole = (text: string): number | null => (/^\d+$/.test(text) ? Number(text) : null);
  const place: Partial<AgentRoute> = Object.fromEntries(
    [...new URLSearchParams(query)].map(([key, text]) => [
      key,
      NUMBERS.includes(key) ? whole(text) : text,
    ]),
  );
  if (screen !== 'agent') return { ...place, screen };
  const tab = AGENT_TABS.find((each) => each === place.tab) ?? 'overview';
  return place.agentId ? { ...place, screen, agentId: place.agentId, tab } : null;
}
