import { Worker } from 'node:worker_threads';
import { InputError } from '../../src-shared/failure.ts';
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

/** An idle thread is let go, since it holds memory that the tray app should not. */
const IDLE_MS = 30_000;

function spawn(): Worker {
  // Tests run the sources; a build puts the thread's entry beside every chunk.
  if (import.meta.url.endsWith('.ts')) {
    const execArgv = ['--experimental-strip-types', '--disable-warning=ExperimentalWarning'];
    return new Worker(new URL('./background-thread.ts', import.meta.url), { execArgv });
  }
  return new Worker(new URL('./background-thread.js', import.meta.url), { execArgv: [] });
}

/** A worker thread for reads that would stall the main process. It starts on first use. */
export class BackgroundThread {
  readonly #pending = new Map<number, Pending>();
  #worker: Worker | undefined;
  #idle: NodeJS.Timeout | undefined;
  #lastId = 0;

  run<G extends Group, Name extends keyof Tasks<G> & string>(
    group: G,
    task: Name,
    args: ArgsOf<Tasks<G>[Name]>,
    onProgress?: ReportProgress,
  ): Promise<ResultOf<Tasks<G>[Name]>> {
    const worker = (this.#worker ??= this.#start());
    const id = ++this.#lastId;
    clearTimeout(this.#idle);
    worker.ref();
    return new Promise((resolve, reject) => {
      worker.postMessage({ id, group, task, args } satisfies TaskRequest);
      this.#pending.set(id, { resolve, reject, onProgress });
    });
  }

  /** Ends the thread wherever it is; its unfinished tasks reject. */
  async stop(reason: unknown = new InputError('cancelled', 'Cancelled.')): Promise<void> {
    const worker = this.#worker;
    this.#worker = undefined;
    clearTimeout(this.#idle);
    for (const { reject } of this.#pending.values()) reject(reason);
    this.#pending.clear();
    await worker?.terminate();
  }

  #start(): Worker {
    return spawn()
      .on('message', (message: TaskMessage) => this.#receive(message))
      .on('error', (error) => void this.stop(error));
  }

  #receive(message: TaskMessage): void {
    const pending = this.#pending.get(message.id);
    if ('progress' in message) return pending?.onProgress?.(message.progress);
    this.#pending.delete(message.id);
    if ('problem' in message)
      pending?.reject(new InputError(message.problem.code, message.problem.message));
    else pending?.resolve(message.result);
    if (this.#pending.size > 0) return;
    this.#worker?.unref();
    this.#idle = setTimeout(() => void this.stop(), IDLE_MS).unref();
  }
}

/** Runs one long task on a thread of its own, which cancelling ends. */
export async function inBackground<G extends Group, Name extends keyof Tasks<G> & string>(
  group: G,
  task: Name,
  args: ArgsOf<Tasks<G>[Name]>,
  { signal, onProgress }: { signal?: AbortSignal; onProgress?: ReportProgress } = {},
): Promise<ResultOf<Tasks<G>[Name]>> {
  signal?.throwIfAborted();
  const thread = new BackgroundThread();
  const cancel = (): void => void thread.stop();
  signal?.addEventListener('abort', cancel);
  try {
    return await thread.run(group, task, args, onProgress);
  } finally {
    signal?.removeEventListener('abort', cancel);
    await thread.stop();
  }
}
