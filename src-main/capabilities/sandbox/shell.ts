import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Bash, type ExecResult } from 'just-bash';
import { messageOf } from '../../../src-shared/failure.ts';
import { MAX_FILE_BYTES } from '../../runtime/run-files.ts';
import { iconvCommand } from './iconv.ts';
import { JAVASCRIPT_BOOTSTRAP, javascriptCommands } from './javascript.ts';
import { MAX_OUTPUT_CHARACTERS, MAX_PIPED_BYTES } from './limits.ts';
import { pythonCommands } from './python.ts';
import type { Command, CommandResult, Limit } from './sandbox.ts';
import { Quota, ShellFiles, TEMPORARY, WORK } from './shell-files.ts';
import { sqliteCommand } from './sqlite.ts';

const KEPT_OF_A_FLOOD = 2000;
/** A program that is stopped at its own deadline, before the shell's, keeps what it printed. */
const LAST_WORDS_MS = 1000;
const MANY = 10_000_000;

/** just-bash reports its own limits only in words. */
const LIMIT_MESSAGES: [RegExp, Limit][] = [
  [/out of memory/, 'memory-limit'],
  [/output size (limit )?exceeded/i, 'output-limit'],
  [/executionLimits|limit exceeded|Execution timeout/, 'work-limit'],
];

// A process serves one folder, under one time limit, and one command at a time.
// Each `exec` starts from a fresh state.
let shell: Bash | undefined;
let quota: Quota;

function openShell({ folder, seconds }: Command): Bash {
  return new Bash({
    fs: new ShellFiles(folder, () => quota),
    cwd: WORK,
    env: { HOME: WORK, TMPDIR: '/tmp', LANG: 'C.UTF-8' },
    python: true,
    javascript: { bootstrap: JAVASCRIPT_BOOTSTRAP },
    customCommands: [...pythonCommands, ...javascriptCommands, sqliteCommand, iconvCommand],
    executionLimits: {
      maxExecutionTimeMs: seconds * 1000 + LAST_WORDS_MS,
      maxOutputSize: MAX_PIPED_BYTES,
      maxDatabaseBytes: MAX_FILE_BYTES,
      maxDatabaseResultBytes: MAX_FILE_BYTES,
      maxAwkIterations: MANY,
      maxJqIterations: MANY,
      maxSedIterations: MANY,
      maxPythonTimeoutMs: seconds * 1000,
      maxJsTimeoutMs: seconds * 1000,
      maxSqliteTimeoutMs: seconds * 1000,
    },
  });
}

function limitNamedIn({ exitCode, stderr }: ExecResult): Limit | undefined {
  const lastWords = exitCode === 0 ? '' : stderr.slice(-KEPT_OF_A_FLOOD);
  return LIMIT_MESSAGES.find(([pattern]) => pattern.test(lastWords))?.[1];
}

export async function runCommand(command: Command): Promise<CommandResult> {
  const stopping = new AbortController();
  let limit: Limit | undefined;
  const stop = (reached: Limit): void => {
    limit ??= reached;
    stopping.abort();
  };
  quota = new Quota(command.room, stop);
  mkdirSync(join(command.folder, TEMPORARY), { recursive: true });
  shell ??= openShell(command);

  const deadline = Date.now() + command.seconds * 1000;
  const result = await shell
    .exec(command.script, { rawScript: true, signal: stopping.signal })
    // A redirection that fails is thrown.
    .catch((error: unknown) => ({
      exitCode: 1,
      stdout: '',
      stderr: `bash: ${messageOf(error)}\n`,
    }));

  if (Date.now() >= deadline) limit ??= 'time-limit';
  limit ??= limitNamedIn(result);
  const { exitCode } = result;
  let { stdout, stderr } = result;
  if (stdout.length + stderr.length > MAX_OUTPUT_CHARACTERS) {
    limit = limit === 'work-limit' ? 'output-limit' : (limit ?? 'output-limit');
    stdout = stdout.slice(0, KEPT_OF_A_FLOOD).toWellFormed();
    stderr = stderr.slice(-KEPT_OF_A_FLOOD).toWellFormed();
  }
  stderr = stderr.replaceAll(/, increase executionLimits\.\w+/g, '');
  return { exitCode, stdout, stderr, mayHaveWritten: quota.isUsed, limit };
}
