import { execFile } from 'node:child_process';
import { childEnvironment } from '../system/child-process.ts';

export interface ProgramResult {
  ok: boolean;
  output: string;
  /** Why it failed, in the program's own words. */
  complaint: string;
}

const TIME_LIMIT_MS = 30_000;

/** Runs one of the system's own tools. A missing or failing one is a result, not an error. */
export function runProgram(
  program: string,
  args: string[],
  env: NodeJS.ProcessEnv,
): Promise<ProgramResult> {
  const options = {
    env: childEnvironment(env),
    timeout: TIME_LIMIT_MS,
    maxBuffer: 16 * 1024 * 1024,
    windowsHide: true,
  };
  return new Promise((resolve) => {
    execFile(program, args, options, (error, stdout, stderr) => {
      const cause = error?.code === 'ENOENT' ? `${program} is not installed` : error?.message;
      resolve({ ok: !error, output: stdout.trim(), complaint: stderr.trim() || (cause ?? '') });
    });
  });
}
