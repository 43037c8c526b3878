// Runs background tasks, as a worker thread or as a child process.
import { constants, setPriority } from 'node:os';
import { parentPort, workerData } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import { toProblem } from '../../../src-shared/failure.ts';
import type { ReportProgress } from '../../../src-shared/timeline.ts';
import { type Caller, type Group, type Runner, TASK_GROUPS } from './background-tasks.ts';

type Task = (args: unknown, report: ReportProgress) => unknown;

async function perform(id: number, group: Group, task: string, args: unknown): Promise<unknown> {
  const work = ((await TASK_GROUPS[group]()) as Record<string, Task>)[task];
  if (!work) throw new Error(`There is no background task ${group}.${task}.`);
  return work(args, (progress) => {
    // A task that never yields hears here that its thread was asked to end.
    if (parentPort && Atomics.load(workerData as Int32Array, 0)) throw new Error('Stopped.');
    void caller.progress.asEvent(id, progress);
  });
}

const caller = createBirpc<Caller, Runner>(
  {
    run: (...call) => perform(...call).catch((error: unknown) => Promise.reject(toProblem(error))),
  },
  {
    post(message: object) {
      if (parentPort) parentPort.postMessage(message);
      else process.send?.(message, (error: Error | null) => error && process.exit());
    },
    on: (receive) =>
      void (parentPort ?? process).on('message', (message: unknown) =>
        message ? receive(message) : parentPort?.close(),
      ),
  },
);

if (!parentPort) {
  process.on('disconnect', () => process.exit());
  try {
    // An audit can keep a core busy for a minute, and a working agent must not queue behind it.
    setPriority(constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // The process was started at a lower priority still.
  }
}
