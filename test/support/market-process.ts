import { join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { scratchEnvironment } from './environment.ts';

const CLI = join(import.meta.dirname, '../../src-main/cli/main.ts');

/** The CLI as a child process on this home. It never rejects, and is killed when the test ends. */
export function startCli(home: string, args: string[], input = '') {
  const env = { ...scratchEnvironment(home), TOLL_HARNESS_HOME: home };
  const child = execa(process.execPath, [CLI, ...args], {
    env,
    extendEnv: false,
    reject: false,
    input,
  });
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await child;
  });
  return child;
}
