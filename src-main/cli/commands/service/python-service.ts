import { InputError } from '../../../../src-shared/failure.ts';
import type { Machine } from '../../../api/operations/agents.ts';
import {
  describePythonWatcher,
  pythonWatcherOf,
  stopPythonService,
} from '../../../api/operations/service.ts';
import { printNote } from '../../output.ts';
import { askYes, canAsk } from '../../prompts.ts';

/** Offers to stop the Python service, and throws if any Python watcher is left. Returns the backups. */
export async function retirePythonWatcher(
  machine: Machine,
  configPath: string,
  consented: boolean,
): Promise<string[]> {
  const found = await pythonWatcherOf(machine, configPath);
  if (!found) return [];
  const question = "The Python harness's service runs this agent. Stop and disable it?";
  const agreed = found.units.length > 0 && (consented || (canAsk() && (await askYes(question))));
  const backups = agreed ? await backUpPythonUnits(machine, configPath) : [];
  const left = await pythonWatcherOf(machine, configPath);
  if (left) throw new InputError('python_watcher', describePythonWatcher(left, configPath));
  return backups;
}

export async function backUpPythonUnits(machine: Machine, configPath: string): Promise<string[]> {
  const backups = await stopPythonService(machine, configPath);
  for (const backup of backups)
    printNote(`The Python service is off, and its unit is kept as ${backup}`);
  return backups;
}
