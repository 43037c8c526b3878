// Work on a stranger's bytes or code runs in a helper process, so that a crash, a hang or a flood
// of memory costs one error and never the agents. `helper-jobs.ts` is the other end.
import { type ChildProcess, fork, type ForkOptions } from 'node:child_process';
import type { Socket } from 'node:net';
import { extname } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InputError } from '../../src-shared/failure.ts';
import { type JobReply, type JobRequest, type Jobs, OUT_OF_MEMORY } from './helper-jobs.ts';

export interface PoolOptions {
  /** Starts a process with an IPC channel in `advanced` serialization, and stderr piped. */
  start(scope: string): ChildProcess;
  /** How many processes there may be. A job has one to itself, so that a death has one cause. */
  size?: number;
  /** How long a process is kept warm after its last job. */
  idleMs?: number;
}

export interface JobLimits {
  signal: AbortSignal;
  seconds: number;
  /** A process serves only jobs of the scope that it was started for. */
  scope?: string;
}

const IDLE_MS = 30_000;
const KEPT_STDERR_CHARACTERS = 4000;

/**
 * Starts one of our programs on this runtime, with no variable but `env`. `name` is its file beside
 * `from` without the extension: tests run the sources, and a build puts it beside every chunk.
 */
export function forkHelper(
  name: string,
  from: string,
  { execArgv = [], cwd, env = {} }: Pick<ForkOptions, 'execArgv' | 'cwd' | 'env'> = {},
): ChildProcess {
  const entry = fileURLToPath(new URL(`./${name}${extname(from)}`, from));
  return fork(entry, [], {
    env: process.versions.electron ? { ...env, ELECTRON_RUN_AS_NODE: '1' } : env,
    execArgv,
    cwd,
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
}

function causeOfDeath(stderr: string): InputError {
  const limit = new RegExp(`${OUT_OF_MEMORY} (\\d+)`).exec(stderr)?.[1];
  if (limit) return new InputError('memory-limit', `It needed more than ${limit} MB of memory.`);
  if (/out of memory/i.test(stderr))
    return new InputError('memory-limit', 'It needed more memory than there is.');
  return new InputError('helper-crashed', 'The program that was working on it crashed.');
}

/** One process, which does one job at a time. */
class Helper {
  readonly scope: string;
  readonly ended: Promise<void>;
  idleTimer: NodeJS.Timeout | undefined;
  isUsable = true;
  readonly #child: ChildProcess;
  #stderr = '';

  constructor(child: ChildProcess, scope: string) {
    this.scope = scope;
    this.#child = child;
    child.stderr?.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-KEPT_STDERR_CHARACTERS);
    });
    this.ended = new Promise((resolve) => {
      child.on('exit', () => (this.isUsable = false));
      // A process that did not start has no other event. One that did is heard to its last word.
      child.on('error', () => child.pid === undefined && resolve()).on('close', () => resolve());
    });
  }

  async perform(request: JobRequest, { signal, seconds }: JobLimits): Promise<unknown> {
    const { promise, resolve, reject } = Promise.withResolvers<JobReply>();
    const abort = (): void => reject(signal.reason);
    const timeUp = (): void =>
      reject(new InputError('time-limit', `It took more than ${seconds} seconds.`));
    const died = (): void => reject(causeOfDeath(this.#stderr));
    const timer = setTimeout(timeUp, seconds * 1000);
    signal.addEventListener('abort', abort);
    this.#child.on('message', resolve).on('close', died).on('error', died);
    this.#holdOpen(true);
    let reply: JobReply;
    try {
      this.#child.send(request, () => undefined);
      reply = await promise;
    } catch (error) {
      this.kill();
      // The caller may go on to look at files that the job was writing.
      await this.ended;
      throw error;
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', abort);
      this.#child.off('message', resolve).off('close', died).off('error', died);
    }
    if (reply.retire) this.kill();
    else this.#holdOpen(false);
    if ('problem' in reply) throw new InputError(reply.problem.code, reply.problem.message);
    return reply.result;
  }

  kill(): void {
    this.isUsable = false;
    clearTimeout(this.idleTimer);
    this.#holdOpen(true);
    this.#child.kill('SIGKILL');
  }

  /** A warm helper must not keep a finished command from exiting. */
  #holdOpen(held: boolean): void {
    const child = this.#child;
    for (const handle of [child, child.channel, child.stderr as Socket | null])
      handle?.[held ? 'ref' : 'unref']();
  }
}

/** Helper processes that start on first use and end when they have had no work for a while. */
export class HelperPool<Table extends Jobs> {
  readonly #options: PoolOptions;
  readonly #all = new Set<Helper>();
  #idle: Helper[] = [];
  readonly #waiting = new Set<() => void>();
  #working = 0;

  constructor(options: PoolOptions) {
    this.#options = options;
  }

  /** How many processes are alive. */
  get processes(): number {
    return this.#all.size;
  }

  /** Rejects with the signal's reason, or with an `InputError` that names the cause. */
  async run<Name extends keyof Table & string>(
    job: Name,
    args: Parameters<Table[Name]>[0],
    limits: JobLimits,
  ): Promise<Awaited<ReturnType<Table[Name]>>> {
    await this.#takeTurn(limits.signal);
    let helper: Helper | undefined;
    try {
      limits.signal.throwIfAborted();
      helper = this.#takeHelper(limits.scope ?? '');
      return (await helper.perform({ job, args }, limits)) as Awaited<ReturnType<Table[Name]>>;
    } finally {
      if (helper?.isUsable) this.#keepWarm(helper);
      this.#passTurn();
    }
  }

  /** Ends every process, and with it any job. The next job starts one again. */
  async close(): Promise<void> {
    for (const helper of this.#all) helper.kill();
    await Promise.all([...this.#all].map(({ ended }) => ended));
  }

  /** Ends the scope's processes that have no job. */
  async release(scope: string): Promise<void> {
    const unused = this.#idle.filter((helper) => helper.scope === scope);
    for (const helper of unused) helper.kill();
    await Promise.all(unused.map(({ ended }) => ended));
  }

  async #takeTurn(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (this.#working < (this.#options.size ?? 1)) return void (this.#working += 1);
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const giveUp = (): void => {
      this.#waiting.delete(resolve);
      reject(signal.reason);
    };
    this.#waiting.add(resolve);
    signal.addEventListener('abort', giveUp);
    await promise.finally(() => signal.removeEventListener('abort', giveUp));
  }

  #passTurn(): void {
    const [next] = this.#waiting;
    if (!next) return void (this.#working -= 1);
    this.#waiting.delete(next);
    next();
  }

  #takeHelper(scope: string): Helper {
    const warm = this.#idle.findLast((helper) => helper.isUsable && helper.scope === scope);
    this.#idle = this.#idle.filter((helper) => helper.isUsable && helper !== warm);
    clearTimeout(warm?.idleTimer);
    if (warm) return warm;
    if (this.#working + this.#idle.length > (this.#options.size ?? 1)) this.#idle.shift()?.kill();
    const helper = new Helper(this.#options.start(scope), scope);
    this.#all.add(helper);
    void helper.ended.then(() => this.#all.delete(helper));
    return helper;
  }

  #keepWarm(helper: Helper): void {
    this.#idle.push(helper);
    helper.idleTimer = setTimeout(() => helper.kill(), this.#options.idleMs ?? IDLE_MS).unref();
  }
}
