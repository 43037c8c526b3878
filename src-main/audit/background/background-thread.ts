// Runs background tasks, as a worker thread or as a child process.
import { constants, setPriority } from 'node:os';
import { parentPort, workerData } from 'node:worker_threads';
import { toProblem } from '../../../src-shared/failure.ts';
import {
  type ReportProgress,
  TASK_GROUPS,
  type TaskMessage,
  type TaskRequest,
} from './background-tasks.ts';

type Task = (args: unknown, report: ReportProgress) => unknown;

function send(message: TaskMessage): void {
  if (parentPort) parentPort.postMessage(message);
  else process.send?.(message, (error: Error | null) => error && process.exit());
}

async function perform({ id, group, task, args }: TaskRequest): Promise<void> {
  const report: ReportProgress = (progress) => {
    // A task that never yields hears here that its thread was asked to end.
    if (parentPort && Atomics.load(workerData as Int32Array, 0)) throw new Error('Stopped.');
    send({ id, progress });
  };
  try {
    const work = ((await TASK_GROUPS[group]()) as Record<string, Task>)[task];
    if (!work) throw new Error(`There is no background task ${group}.${task}.`);
    send({ id, result: await work(args, report) });
  } catch (error) {
    send({ id, problem: toProblem(error) });
  }
}

if (parentPort) {
  parentPort.on('message', (request: TaskRequest | null) =>
    request ? void perform(request) : parentPort?.close(),
  );
} else {
  process.on('message', (request: TaskRequest) => void perform(request));
  process.on('disconnect', () => process.exit());
  try {
    // An audit can keep a core busy for a minute, and a working agent must not queue behind it.
    setPriority(constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // The process was started at a lower priority still.
  }
}
