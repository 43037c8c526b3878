import { InputError } from '../../src-shared/failure.ts';
import { isRetired } from '../core/retirement.ts';
import type { Agent } from '../host/agent.ts';
import { refuseSecondRunner } from '../service/index.ts';
import { systemClock } from '../system/clock.ts';
import type { ArchiveOptions } from './archive.ts';
import { backUpAgent, checkPassphrase } from './backup.ts';

const STOP_WITHIN_MS = 60_000;
const LOOK_MS = 100;

async function untilStopped(agent: Agent, signal: AbortSignal | undefined): Promise<void> {
  for (let waited = 0; agent.summary().runner !== 'none'; waited += LOOK_MS) {
    if (waited >= STOP_WITHIN_MS)
      throw new InputError(
        'still_running',
        'The process that runs this agent has not stopped, so nothing was moved. Stop it, and try again.',
      );
    await systemClock.sleep(LOOK_MS, signal);
  }
}

/** Retires the agent before the backup is made, so that the file holds the last thing that it did. */
export async function backUpForMove(
  agent: Agent,
  path: string,
  passphrase: string,
  options?: ArchiveOptions,
): Promise<void> {
  checkPassphrase(passphrase);
  await refuseSecondRunner(agent);
  const [wasRetired, wasPaused] = [isRetired(agent.store.state), agent.isPaused()];
  agent.retire();
  try {
    await untilStopped(agent, options?.signal);
    await backUpAgent(agent, path, passphrase, options);
  } catch (error) {
    if (!wasRetired) agent.bringBack();
    if (!wasPaused) agent.resume();
    throw error;
  }
}
