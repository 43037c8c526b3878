import { constants, setPriority } from 'node:os';
import { parentPort } from 'node:worker_threads';
import { toProblem } from '../../src-shared/failure.ts';
import {
  type ReportProgress,
  TASK_GROUPS,
  type TaskMessage,
  type TaskRequest,
} from './background-tasks.ts';

type Task = (args: unknown, report: ReportProgress) => unknown;

const send = (message: TaskMessage): void => parentPort?.postMessage(message);

/** Only Linux gives each thread a priority. Elsewhere this would slow the whole process. */
function giveWay(): void {
  try {
    if (process.platform === 'linux') setPriority(constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // The process was started at a lower priority still.
  }
}

async function perform({ id, group, task, args }: TaskRequest): Promise<void> {
  // An audit can keep a core busy for a minute, and a working agent must not queue behind it.
  if (group === 'audit') giveWay();
  try {
    const work = ((await TASK_GROUPS[group]()) as Record<string, Task>)[task];
    if (!work) throw new Error(`There is no background task ${group}.${task}.`);
    send({ id, result: await work(args, (progress) => send({ id, progress })) });
  } catch (error) {
    send({ id, problem: toProblem(error) });
  }
}

parentPort?.on('message', (request: TaskRequest) => void perform(request));
