import { extname } from 'node:path';
import { Worker } from 'node:worker_threads';
import { type BirpcReturn, createBirpc } from 'birpc';
import { InputError, type Problem } from '../../../src-shared/failure.ts';
import type { ReportProgress } from '../../../src-shared/timeline.ts';
import { childEnvironment } from '../../system/child-process.ts';
import { forkHelper } from '../../system/helper-pool.ts';
import type { Caller, Group, Runner, TASK_GROUPS } from './background-tasks.ts';

type Tasks<G extends Group> = Awaited<ReturnType<(typeof TASK_GROUPS)[G]>>;
type ArgsOf<Task> = Task extends (args: infer Args, report: ReportProgress) => unknown
  ? Args
  : never;
type ResultOf<Task> = Task extends (...args: never[]) => infer Result ? Awaited<Result> : never;

/** Where tasks run. */
interface Executor {
  post: (message: object) => void;
  on: (receive: (message: unknown) => void) => void;
  /** Whether it keeps this process alive. */
  hold(held: boolean): void;
  end(): Promise<void>;
}

type Start = (fail: (error: unknown) => void) => Executor;

/** An idle executor is let go, since it holds memory that the tray app should not. */
const IDLE_MS = 30_000;

/** For short reads of our own journal. It is asked to end: `terminate()` can abort the whole process. */
const onThread: Start = (fail) => {
  // Tests run the sources; a build puts the entry beside every chunk.
  const entry = new URL(`./background-thread${extname(import.meta.url)}`, import.meta.url);
  const stopping = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(entry, { execArgv: [], workerData: stopping });
  const ended = new Promise<void>((resolve) => worker.once('exit', () => resolve()));
  worker.on('error', fail);
  return {
    post: (message) => worker.postMessage(message),
    on: (receive) => void worker.on('message', receive),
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
export const inProcess: Start = (fail) => {
  const child = forkHelper('background-thread', import.meta.url, {
    env: childEnvironment(process.env),
  });
  const ended = new Promise<void>((resolve) => child.on('error', resolve).once('exit', resolve));
  child.stderr?.destroy();
  void ended.then(() => fail(new InputError('task-crashed', 'The task crashed. Try it again.')));
  const hold = (held: boolean): void => {
    for (const handle of [child, child.channel]) handle?.[held ? 'ref' : 'unref']();
  };
  return {
    post: (message) => child.send(message, () => undefined),
    on: (receive) => void child.on('message', receive),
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
  /** The progress listener of each unfinished task. */
  readonly #running = new Map<number, ReportProgress | undefined>();
  readonly #start: Start;
  #open: { executor: Executor; runner: BirpcReturn<Runner, Caller> } | undefined;
  #idle: NodeJS.Timeout | undefined;
  #lastId = 0;

  constructor(start: Start = onThread) {
    this.#start = start;
  }

  async run<G extends Group, Name extends keyof Tasks<G> & string>(
    group: G,
    task: Name,
    args: ArgsOf<Tasks<G>[Name]>,
    onProgress?: ReportProgress,
  ): Promise<ResultOf<Tasks<G>[Name]>> {
    const { executor, runner } = (this.#open ??= this.#connect());
    const id = ++this.#lastId;
    clearTimeout(this.#idle);
    executor.hold(true);
    this.#running.set(id, onProgress);
    try {
      return (await runner.run(id, group, task, args)) as ResultOf<Tasks<G>[Name]>;
    } catch (error) {
      if (error instanceof Error) throw error;
      throw new InputError((error as Problem).code, (error as Problem).message);
    } finally {
      if (this.#running.delete(id) && this.#running.size === 0) {
        executor.hold(false);
        this.#idle = setTimeout(() => void this.stop(), IDLE_MS).unref();
      }
    }
  }

  /** Unfinished tasks reject. */
  async stop(reason: unknown = new InputError('cancelled', 'Cancelled.')): Promise<void> {
    const open = this.#open;
    this.#open = undefined;
    clearTimeout(this.#idle);
    this.#running.clear();
    void open?.runner.$rejectPendingCalls(({ reject }) => reject(reason));
    await open?.executor.end();
  }

  #connect(): { executor: Executor; runner: BirpcReturn<Runner, Caller> } {
    const executor = this.#start(
      (error) => this.#open?.executor === executor && void this.stop(error),
    );
    const runner = createBirpc<Runner, Caller>(
      { progress: (id, progress) => this.#running.get(id)?.(progress) },
      { post: executor.post, on: executor.on, timeout: -1 },
    );
    return { executor, runner };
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
