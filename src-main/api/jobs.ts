import { InputError } from '../../src-shared/failure.ts';
import type { Progress, Push } from '../../src-shared/ipc/bridge.ts';
import type { JobOptions } from '../audit/audit.ts';

export interface JobContext {
  signal: AbortSignal;
  report(progress: Progress): void;
}

/** Long commands, which the window can follow and cancel by an id that it chose. */
export interface Jobs {
  run<Result>(jobId: string, work: (job: JobContext) => Promise<Result>): Promise<Result>;
  /** For work that counts its progress, and has one label from start to end. */
  runAs<Result>(
    jobId: string,
    label: string,
    work: (job: JobOptions) => Promise<Result>,
  ): Promise<Result>;
  cancel(jobId: string): void;
}

export function createJobs(push: (push: Push) => void): Jobs {
  const running = new Map<string, AbortController>();
  const jobs: Jobs = {
    async run(jobId, work) {
      const controller = new AbortController();
      const { signal } = controller;
      running.set(jobId, controller);
      try {
        return await work({
          signal,
          report: (progress) => push({ type: 'progress', jobId, progress }),
        });
      } catch (error) {
        throw signal.aborted ? new InputError('cancelled', 'Cancelled.') : error;
      } finally {
        running.delete(jobId);
      }
    },
    runAs: (jobId, label, work) =>
      jobs.run(jobId, ({ signal, report }) => {
        report({ label });
        return work({ signal, onProgress: (progress) => report({ label, ...progress }) });
      }),
    cancel: (jobId) => running.get(jobId)?.abort(),
  };
  return jobs;
}
