import { z } from 'zod';
import { type Capability, defineCapability } from '../../runtime/capability.ts';
import { TIME_LIMIT_SECONDS } from './limits.ts';

const input = z.strictObject({ command: z.string().min(1) });

export interface ShellOptions {
  /** How long a command may take. */
  seconds?: number;
}

/** `shell.run`, confined to the run's folder. */
export function shellTools({ seconds = TIME_LIMIT_SECONDS }: ShellOptions = {}): Capability[] {
  const run = defineCapability({
    name: 'shell.run',
    description:
      `Run a bash script in this run's folder, for up to ${seconds} s. Only files last between calls. ` +
      'Has the usual text tools (awk, sed, grep, sort, jq), sqlite3, python3 and js-exec. ' +
      'Python has the standard library only. No pip, no network.',
    reach: 'own-files',
    input,
    async execute({ command }, context) {
      const { runInFolder } = await import('./run-command.ts');
      const { processSandbox } = await import('./process-sandbox.ts');
      return runInFolder(processSandbox, { script: command, seconds }, context);
    },
  });
  return [run];
}
