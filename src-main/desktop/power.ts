import { powerMonitor, powerSaveBlocker } from 'electron';
import type { AgentEntry } from '../../src-shared/agent.ts';
import type { Api } from '../api/api.ts';
import { logged } from '../system/log.ts';

async function nudgeAll({ harness }: Api): Promise<void> {
  // One that is broken, or whose disk is full, must not keep the others waiting.
  await Promise.all(
    harness.registry.list().map(({ id }) =>
      harness
        .agent(id)
        .then((agent) => agent.nudge())
        .catch(logged('Waking an agent')),
    ),
  );
}

/** After sleep, connections are dead and back-offs are stale; an unlock may open the keychain. */
export function reconnectAfterSleep(api: Api): void {
  powerMonitor.on('resume', () => void nudgeAll(api));
  powerMonitor.on('unlock-screen', () => void nudgeAll(api));
}

export function isWorkingHere(entry: AgentEntry): boolean {
  return entry.ok && entry.working && entry.runner === 'here';
}

/** Returns the way to keep the machine from idling to sleep for as long as a run works here. */
export function createSleepBlocker(): (entries: AgentEntry[]) => void {
  let blocker: number | undefined;
  return (entries) => {
    if (entries.some(isWorkingHere)) {
      blocker ??= powerSaveBlocker.start('prevent-app-suspension');
    } else if (blocker !== undefined) {
      powerSaveBlocker.stop(blocker);
      blocker = undefined;
    }
  };
}
