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
      `Run a bash script in your folder, for up to ${seconds} s; only files last between calls. ` +
      'Has awk, sed, grep, sort, jq, iconv and the like, sqlite3 (with .import), ' +
      'python3 (standard library only, less sqlite3 and subprocess; files up to 8 MB) and a small node (fs, path). ' +
      'No network, pip, npm, pandas, matplotlib or PIL: write a chart as SVG.',
    reach: 'own-files',
    repeatable: false,
    input,
    async execute({ command }, context) {
      const { runInFolder } = await import('./run-command.ts');
      return runInFolder({ script: command, seconds }, context);
    },
  });
  return [run];
}
