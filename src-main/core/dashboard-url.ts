import type { Machine } from './machine.ts';

const KEY = 'dashboard.url';

/** Where this home's dashboard is served, for links from any process. It has no closing slash. */
export function dashboardUrl({ state }: Machine): string | undefined {
  return state.get<string>(KEY);
}

export function setDashboardUrl({ state }: Machine, url: string | undefined): void {
  state.set(KEY, url);
}
