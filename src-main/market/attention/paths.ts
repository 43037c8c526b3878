import { apiPath } from '../../bench/paths.ts';

export const targetPath = (want: string): string => apiPath`/targets/${want}`;
export const proposalsPath = (want: string): string => `${targetPath(want)}/proposals`;
export const draftPath = (want: string): string => `${proposalsPath(want)}/draft`;
export const answersPath = (want: string, proposal: string): string =>
  apiPath`/targets/${want}/proposals/${proposal}/answers`;
export const dealPath = (deal: string): string => apiPath`/deals/${deal}`;
export const stepPath = (deal: string, step: string): string =>
  apiPath`/deals/${deal}/steps/${step}`;

export const ATTENTION_PATH = '/api/bench/me/attention';
export const OPEN_WANTS_PATH = '/api/bench/targets/open';
export const ACT_KINDS_PATH = '/api/bench/acts/kinds';
