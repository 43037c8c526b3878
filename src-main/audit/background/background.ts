import { extname } from 'node:path';
import { Worker } from 'node:worker_threads';
import { InputError } from '../../../src-shared/failure.ts';
import { childEnvironment } from '../../system/child-process.ts';
import { forkHelper } from '../../system/helper-pool.ts';
import type { ReportProgress, TASK_GROUPS, TaskMessage, TaskRequest } from './background-tasks.ts';

type Group = keyof typeof TASK_GROUPS;
type Tasks<G extends Group> = Awaited<ReturnType<(typeof TASK_GROUPS)[G]>>;
type ArgsOf<Task> = Task extends (args: infer Args, report: ReportProgress) => unknown
  ? Args
  : never;
type ResultOf<Task> = Task extends (...args: never[]) => infer Result ? Awaited<Result> : never;

interface Pending {
  resolve(result: unknown): void;
  reject(error: unknown): void;
  onProgress: ReportProgress | undefined;
}

/** Where tasks run. */
interface Executor {
  send(request: TaskRequest): void;
  /** Whether it keeps this process alive. */
  hold(held: boolean): void;
  end(): Promise<void>;
}

type Start = (receive: (message: TaskMessage) => void, fail: (error: unknown) => void) => Executor;

/** An idle executor is let go, since it holds memory that the tray app should not. */
const IDLE_MS = 30_000;

/** For short reads of our own journal. It is asked to end: `terminate()` can abort the whole process. */
export const onThread: Start = (receive, fail) => {
  // Tests run the sources; a build puts the entry beside every chunk.
  const entry = new URL(`./background-thread${extname(import.meta.url)}`, import.meta.url);
  const stopping = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(entry, { execArgv: [], workerData: stopping });
  const ended = new Promise<void>((resolve) => worker.once('exit', () => resolve()));
  worker.on('message', receive).on('error', fail);
  return {
    send: (request) => worker.postMessage(request),
    hold: (held) => (held ? worker.ref() : worker.unref()),
    end() {
      Atomics.store(stopping, 0, 1);
      worker.ref();
      worker.postMessage(null);
      return ended;
    },
  };
};

/** For long tasks and strangers' files. A process can be killed wherever it is. */
export const inProcess: Start = (receive, fail) => {
  const child = forkHelper('background-thread', import.meta.url, {
    env: childEnvironment(process.env),
  });
  const ended = new Promise<void>((resolve) => child.on('error', resolve).once('exit', resolve));
  child.stderr?.destroy();
  child.on('message', receive);
  void ended.then(() => fail(new InputError('task-crashed', 'The task crashed. Try it again.')));
  const hold = (held: boolean): void => {
    for (const handle of [child, child.channel]) handle?.[held ? 'ref' : 'unref']();
  };
  return {
    send: (request) => child.send(request, () => undefined),
    hold,
    end() {
      hold(true);
      child.kill('SIGKILL');
      return ended;
    },
  };
};

/** Runs reads that would stall the main process. Its executor starts on first use. */
export class BackgroundThread {
  readonly #pending = new Map<number, Pending>();
  readonly #start: Start;
  #executor: Executor | undefined;
  #idle: NodeJS.Timeout | undefined;
  #lastId = 0;

  constructor(start: Start = onThread) {
    this.#start = start;
  }

  run<G extends Group, Name extends keyof Tasks<G> & string>(
    group: G,
    task: Name,
    args: ArgsOf<Tasks<G>[Name]>,
    onProgress?: ReportProgress,
  ): Promise<ResultOf<Tasks<G>[Name]>> {
    const executor = (this.#executor ??= this.#open());
    const id = ++this.#lastId;
    clearTimeout(this.#idle);
    executor.hold(true);
    return new Promise((resolve, reject) => {
      executor.send({ id, group, task, args });
      this.#pending.set(id, { resolve, reject, onProgress });
    });
  }

  /** Unfinished tasks reject. */
  async stop(reason: unknown = new InputError('cancelled', 'Cancelled.')): Promise<void> {
    const executor = this.#executor;
    this.#executor = undefined;
    clearTimeout(this.#idle);
    for (const { reject } of this.#pending.values()) reject(reason);
    this.#pending.clear();
    await executor?.end();
  }

  #open(): Executor {
    const executor = this.#start(
      (message) => this.#executor === executor && this.#receive(message),
      (error) => this.#executor === executor && void this.stop(error),
    );
    return executor;
  }

  #receive(message: TaskMessage): void {
    const pending = this.#pending.get(message.id);
    if ('progress' in message) return pending?.onProgress?.(message.progress);
    this.#pending.delete(message.id);
    if ('problem' in message)
      pending?.reject(new InputError(message.problem.code, message.problem.message));
    else pending?.resolve(message.result);
    if (this.#pending.size > 0) return;
    this.#executor?.hold(false);
    this.#idle = setTimeout(() => void this.stop(), IDLE_MS).unref();
  }
}

/** Runs one long task in a process of its own, which cancelling ends. */
export async function inBackground<G extends Group, Name extends keyof Tasks<G> & string>(
  group: G,
  task: Name,
  args: ArgsOf<Tasks<G>[Name]>,
  { signal, onProgress }: { signal?: AbortSignal; onProgress?: ReportProgress } = {},
): Promise<ResultOf<Tasks<G>[Name]>> {
  signal?.throwIfAborted();
  const thread = new BackgroundThread(inProcess);
  const cancel = (): void => void thread.stop();
  signal?.addEventListener('abort', cancel);
  try {
    return await thread.run(group, task, args, onProgress);
  } finally {
    signal?.removeEventListener('abort', cancel);
    await thread.stop();
  }
}
