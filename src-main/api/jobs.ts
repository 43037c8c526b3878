import { InputError } from '../../src-shared/failure.ts';
import type { Progress, Push } from '../../src-shared/ipc/bridge.ts';
import type { JobOptions } from '../audit/audit.ts';

interface Job {
  signal: AbortSignal;
  report(progress: Progress): void;
}

/** One client's long commands, which it can follow and cancel by an id that it chose. */
export class Jobs {
  readonly #push: (push: Push) => void;
  readonly #running = new Map<string, AbortController>();
  readonly #closed = new AbortController();

  constructor(push: (push: Push) => void) {
    this.#push = push;
  }

  async run<Result>(jobId: string, work: (job: Job) => Promise<Result>): Promise<Result> {
    const controller = new AbortController();
    const signal = AbortSignal.any([controller.signal, this.#closed.signal]);
    this.#running.set(jobId, controller);
    try {
      signal.throwIfAborted();
      return await work({
        signal,
        report: (progress) => this.#push({ type: 'progress', jobId, progress }),
      });
    } catch (error) {
      throw signal.aborted ? new InputError('cancelled', 'Cancelled.') : error;
    } finally {
      this.#running.delete(jobId);
    }
  }

  /** For work that counts its progress, and has one label from start to end. */
  runAs<Result>(
    jobId: string,
    label: string,
    work: (job: JobOptions) => Promise<Result>,
  ): Promise<Result> {
    return this.run(jobId, ({ signal, report }) => {
      report({ label });
      return work({ signal, onProgress: (progress) => report({ label, ...progress }) });
    });
  }

  cancel(jobId: string): void {
    this.#running.get(jobId)?.abort();
  }

  get closed(): boolean {
    return this.#closed.signal.aborted;
  }

  /** Cancels every job, also one that has yet to begin. */
  close(): void {
    this.#closed.abort();
  }
}
