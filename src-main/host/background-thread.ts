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

async function perform({ id, group, task, args }: TaskRequest): Promise<void> {
  try {
    const work = ((await TASK_GROUPS[group]()) as Record<string, Task>)[task];
    if (!work) throw new Error(`There is no background task ${group}.${task}.`);
    send({ id, result: await work(args, (progress) => send({ id, progress })) });
  } catch (error) {
    send({ id, problem: toProblem(error) });
  }
}

parentPort?.on('message', (request: TaskRequest) => void perform(request));
