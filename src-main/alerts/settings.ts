import type { AlertChannel, AlertSettings } from '../../src-shared/alerts.ts';
import type { AgentCore } from '../core/agent-core.ts';
import type { Machine } from '../core/machine.ts';

const ALERTS_KEY = 'alerts';
export const HEARTBEAT_KEY = 'heartbeat.host';

export function alertSettings({ state }: Machine): AlertSettings {
  const saved = state.get<AlertSettings>(ALERTS_KEY);
  return { channels: [], withWords: false, dailySummary: false, ...saved };
}

export function changeAlerts(machine: Machine, change: Partial<AlertSettings>): AlertSettings {
  const before = alertSettings(machine);
  const { channels = before.channels, withWords = before.withWords } = change;
  const after = { channels, withWords, dailySummary: change.dailySummary ?? before.dailySummary };
  machine.state.set(ALERTS_KEY, after);
  return after;
}

export function noteProblem(machine: Machine, id: string, problem: AlertChannel['problem']): void {
  const { channels } = alertSettings(machine);
  changeAlerts(machine, {
    channels: channels.map((each) => (each.id === id ? { ...each, problem } : each)),
  });
}

export function heartbeatHost({ store }: AgentCore): string | undefined {
  return store.state.get<string>(HEARTBEAT_KEY);
}
