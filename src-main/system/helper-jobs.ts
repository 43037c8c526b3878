// The helper process's end of a `HelperPool`.
import { Worker } from 'node:worker_threads';
import { type Problem, toProblem } from '../../src-shared/failure.ts';

export type Jobs = Record<string, (args: never) => unknown>;

export interface JobRequest {
  job: string;
  args: unknown;
}

/** With `retire`, the process is not given another job. */
export type JobReply = ({ result: unknown } | { problem: Problem }) & { retire: boolean };

export const OUT_OF_MEMORY = 'helper memory limit:';

const MEGABYTE = 1024 * 1024;

// It runs on a thread of its own, because a job may never yield. It reads the whole process's
// memory, because V8's limits cover neither buffers nor WebAssembly.
const WATCHDOG = `
  const { writeSync } = require('node:fs');
  const { limit, parent, lastWords } = require('node:worker_threads').workerData;
  const die = () => process.kill(process.pid, 'SIGKILL');
  setInterval(() => {
    try {
      process.kill(parent, 0);
      if (process.memoryUsage.rss() <= limit) return;
      writeSync(2, lastWords);
    } catch {}
    die();
  }, 25);
`;

/** Does the pool's jobs until it hangs up. The process ends at once if it passes `memoryMb`. */
export function serveJobs(jobs: Jobs, { memoryMb }: { memoryMb: number }): void {
  const limit = memoryMb * MEGABYTE;
  const workerData = { limit, parent: process.ppid, lastWords: `${OUT_OF_MEMORY} ${memoryMb}\n` };
  new Worker(WATCHDOG, { eval: true, workerData }).unref();

  async function answer({ job, args }: JobRequest): Promise<void> {
    let outcome: { result: unknown } | { problem: Problem };
    try {
      outcome = { result: await jobs[job]?.(args as never) };
    } catch (error) {
      outcome = { problem: toProblem(error) };
    }
    // What one large job leaves behind must not be counted against the next.
    const retire = process.memoryUsage.rss() > limit / 2;
    process.send?.({ ...outcome, retire } satisfies JobReply);
  }

  process.on('message', (request: JobRequest) => void answer(request));
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
  // Ctrl+C reaches the whole process group, and the parent decides what becomes of a job.
  process.on('SIGINT', () => undefined);
}
