import { Bash } from 'just-bash';
import type { Command, CommandResult } from './sandbox.ts';
import { shellFiles, WORK } from './shell-files.ts';

export async function runCommand({ folder, script }: Command): Promise<CommandResult> {
  const bash = new Bash({ fs: shellFiles(folder), cwd: WORK, python: true, javascript: true });
  const { exitCode, stdout, stderr } = await bash.exec(script, { rawScript: true });
  return { exitCode, stdout, stderr, mayHaveWritten: true };
}
