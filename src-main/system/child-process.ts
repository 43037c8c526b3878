// Starting other people's programs: what they may inherit, where they are found, and how they end.
import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';

const WITHHELD_NAME = new RegExp(
  `^(${[
    'TOLL_HARNESS_.*(TOKEN|KEY|SECRET|PASSPHRASE)',
    'BOOK_OF_HOUSES_AGENT_TOKEN',
    '(ANTHROPIC|CLAUDE_CODE|OPENAI|CODEX|BRAVE)_.*(KEY|TOKEN|SECRET|CUSTOM_HEADERS)',
    'AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|.*_TOKEN|BEARER_TOKEN_.*)',
    // The installed command runs on the app's runtime; this would turn an Electron child into Node.
    'ELECTRON_RUN_AS_NODE',
  ].join('|')})$`,
  'i',
);
const BENCH_TOKEN_PREFIX = 'bookofhouses_agent_';
const SHORTEST_CREDENTIAL = 12;

const GRACE_MS = 5000;
const DRAIN_MS = 1000;
const LOGIN_SHELL_TIMEOUT_MS = 5000;
const DEFAULT_MAX_OUTPUT_BYTES = 8 * 1024 * 1024;
const KEPT_STDERR_CHARACTERS = 64 * 1024;
const isWindows = process.platform === 'win32';

export type Environment = Record<string, string>;

/**
 * What a child may inherit: nothing that holds the bench token or a rail's key, under any name.
 * `keep` names the variables that are this program's own.
 */
export function childEnvironment(
  env: NodeJS.ProcessEnv,
  keep: readonly string[] = [],
): Environment {
  const entries = Object.entries(env).filter(
    (entry): entry is [string, string] => entry[1] != null,
  );
  const credentials = entries
    .filter(([name, value]) => WITHHELD_NAME.test(name) && value.length >= SHORTEST_CREDENTIAL)
    .map(([, value]) => value)
    .concat(BENCH_TOKEN_PREFIX);
  const harmless = (name: string, value: string): boolean =>
    !WITHHELD_NAME.test(name) && !credentials.some((credential) => value.includes(credential));
  return Object.fromEntries(
    entries.filter(([name, value]) => keep.includes(name) || harmless(name, value)),
  );
}

/** A process, its group and its descendants, including those that left the group. */
function treeOf(pid: number): number[] {
  const table = spawnSync('/bin/ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8', env: {} });
  const rows = [...(table.stdout ?? '').matchAll(/(\d+)\s+(\d+)/g)];
  const tree = new Set([pid]);
  for (const parent of tree) {
    for (const [, child, itsParent] of rows)
      if (Number(itsParent) === parent) tree.add(Number(child));
  }
  return [-pid, ...tree];
}

/** Returns the targets that were still there. */
function send(targets: number[], signal: NodeJS.Signals | 0): number[] {
  return targets.filter((target) => {
    try {
      return process.kill(target, signal);
    } catch {
      return false;
    }
  });
}

function killTreeNow(pid: number): void {
  if (!isWindows) return void send(treeOf(pid), 'SIGKILL');
  const taskkill = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');
  const env = childEnvironment(process.env);
  spawnSync(taskkill, ['/pid', String(pid), '/T', '/F'], { windowsHide: true, env });
  // A policy may forbid taskkill, and whoever waits for this process would then wait for ever.
  send([pid], 'SIGKILL');
}

/** Asks a running process and all that it started to end, and kills what is left once it has. */
export async function endProcessTree(pid: number, graceMs = GRACE_MS): Promise<void> {
  if (isWindows) return killTreeNow(pid);
  const asked = send(treeOf(pid), 'SIGTERM');
  const deadline = performance.now() + graceMs;
  while (send([pid], 0).length > 0 && performance.now() < deadline) await delay(20);
  send(asked, 'SIGKILL');
}

const running = new Set<number>();
const killRunning = (): void => running.forEach(killTreeNow);

/** Kills the tree if this process exits first. Call the result once the child has ended. */
export function endOnExit(pid: number): () => void {
  if (running.size === 0) process.on('exit', killRunning);
  running.add(pid);
  return () => {
    running.delete(pid);
    if (running.size === 0) process.off('exit', killRunning);
  };
}

export interface Program {
  file: string;
  /** The environment to run it in, with the PATH on which it was found. */
  env: Environment;
}

export interface RunOptions {
  args?: readonly string[];
  /** Written to stdin, which is then closed. Null leaves stdin open and silent. */
  input?: string | null;
  cwd?: string;
  timeoutMs: number;
  maxOutputBytes?: number;
  signal?: AbortSignal;
  /** Sees stdout and stderr as they arrive. */
  onOutput?: (text: string, stream: 'stdout' | 'stderr') => void;
}

export interface ProgramResult {
  ended: 'exit' | 'timeout' | 'flood' | 'not-started';
  /** Null when it was killed or never started. */
  exitCode: number | null;
  stdout: string;
  /** The end of stderr, or the reason why it did not start. */
  stderr: string;
}

/**
 * Runs a program without a shell. However it ends, nothing that it started is left running.
 * Rejects only with the signal's reason.
 */
export async function runProgram(program: Program, options: RunOptions): Promise<ProgramResult> {
  const { execa } = await import('execa');
  const { signal, input = '', maxOutputBytes = DEFAULT_MAX_OUTPUT_BYTES } = options;
  signal?.throwIfAborted();
  const child = execa(program.file, options.args ?? [], {
    cwd: options.cwd,
    env: program.env,
    extendEnv: false,
    killDescendants: true,
    buffer: false,
    reject: false,
    ...(input !== null && { input }),
  });
  const { pid } = child;
  if (pid === undefined) {
    const reason = (await child).originalMessage ?? '';
    return { ended: 'not-started', exitCode: null, stdout: '', stderr: reason };
  }

  const result: ProgramResult = { ended: 'exit', exitCode: null, stdout: '', stderr: '' };
  let stopping: Promise<void> | undefined;
  const stop = (why: ProgramResult['ended']): void => {
    if (stopping) return;
    result.ended = why;
    stopping = endProcessTree(pid);
  };
  const cancel = (): void => stop('exit');
  const release = endOnExit(pid);
  let timer = setTimeout(stop, Math.min(options.timeoutMs, 2 ** 31 - 1), 'timeout');
  signal?.addEventListener('abort', cancel);

  let outputBytes = 0;
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    outputBytes += Buffer.byteLength(text);
    if (outputBytes > maxOutputBytes) return stop('flood');
    result.stdout += text;
    options.onOutput?.(text, 'stdout');
  });
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    result.stderr = (result.stderr + text).slice(-KEPT_STDERR_CHARACTERS);
    options.onOutput?.(text, 'stderr');
  });
  // What it leaves behind would hold the pipes open for good.
  child.nodeChildProcess.once('exit', () => {
    clearTimeout(timer);
    if (!isWindows) send([-pid], 'SIGKILL');
    timer = setTimeout(() => [child.stdout, child.stderr].map((pipe) => pipe.destroy()), DRAIN_MS);
  });

  result.exitCode = (await child).exitCode ?? null;
  await stopping;
  clearTimeout(timer);
  signal?.removeEventListener('abort', cancel);
  release();
  signal?.throwIfAborted();
  return result;
}

const loginPaths = new Map<string, Promise<string[]>>();

async function readLoginPath(shell: string, env: Environment): Promise<string[]> {
  // Through `env`, because each shell spells its PATH variable differently.
  const args = ['-i', '-l', '-c', 'echo; /usr/bin/env'];
  const { stdout } = await runProgram(
    { file: shell, env },
    { args, timeoutMs: LOGIN_SHELL_TIMEOUT_MS },
  );
  return [...stdout.matchAll(/^PATH=(.*)$/gm)].at(-1)?.[1]?.split(delimiter) ?? [];
}

/** An app started from a dock or at login inherits a bare PATH, so the login shell is asked. */
async function searchPath(env: Environment, inherited: string, fresh: boolean): Promise<string> {
  const key = `${env.SHELL}\n${env.HOME}`;
  if (env.SHELL && !isWindows && (fresh || !loginPaths.has(key)))
    loginPaths.set(key, readLoginPath(env.SHELL, env));
  const login = (await loginPaths.get(key)) ?? [];
  const home = env.HOME ?? env.USERPROFILE;
  const folders = [
    ...inherited.split(delimiter).filter((folder) => !login.includes(folder)),
    ...login,
    // Where the vendors' installers put things, which a running app's PATH has not heard of yet.
    home && join(home, '.local', 'bin'),
    env.APPDATA && join(env.APPDATA, 'npm'),
    env.LOCALAPPDATA && join(env.LOCALAPPDATA, 'Programs', 'OpenAI', 'Codex', 'bin'),
  ];
  return [...new Set(folders.filter(Boolean))].join(delimiter);
}

/** Finds a program as the owner's terminal would, `.cmd` shims included. A path starts at `from`. */
export async function findProgram(
  name: string,
  env: Environment,
  from = '.',
): Promise<Program | undefined> {
  const { default: which } = await import('which');
  const variable = Object.keys(env).find((key) => key.toUpperCase() === 'PATH') ?? 'PATH';
  const wanted = /[\\/]/.test(name) ? resolve(from, expandHome(name, env)) : name;
  // The second look notices a program that was installed a moment ago.
  for (const fresh of [false, true]) {
    const path = await searchPath(env, env[variable] ?? '', fresh);
    const file = await which(wanted, { path: path || delimiter, nothrow: true });
    if (file) return { file: resolve(file), env: { ...env, [variable]: path } };
  }
  return undefined;
}

/** With `env`, the home is the one that a program with those variables would have. */
export function expandHome(path: string, env?: NodeJS.ProcessEnv): string {
  if (!/^~($|[/\\])/.test(path)) return path;
  const home = env ? (env.HOME ?? env.USERPROFILE) : homedir();
  return home ? join(home, path.slice(1)) : path;
}
