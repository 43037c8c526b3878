import type { Activity } from '../agent.ts';

export const ACTIVITY_WORDS: Record<Activity, string> = {
  idle: 'Idle',
  paused: 'Paused',
  working: 'Working',
  offline: 'Offline',
  'needs-you': 'Needs you',
};
