import { useRef, useState } from 'react';
import { type Problem, toProblem } from '../../src-shared/failure.ts';
import type { Progress } from '../../src-shared/ipc/bridge.ts';
import { toastProblem } from '../stores/toasts.ts';
import { call, onProgress } from './ipc.ts';

type Work<Args extends unknown[]> = (...args: Args) => Promise<unknown>;
type JobWork<Args extends unknown[]> = (jobId: string, ...args: Args) => Promise<unknown>;

export interface Action<Args extends unknown[]> {
  /** Safe as an event handler: it never throws, and a second click while busy does nothing. */
  run(...args: Args): void;
  busy: boolean;
  problem: Problem | undefined;
}

/** Something that the owner does with a click. A problem shows as a toast. */
export function useAction<Args extends unknown[]>(work: Work<Args>): Action<Args> {
  return useInlineAction(work, toastProblem);
}

/** An action whose caller shows `problem` beside its field. */
export function useInlineAction<Args extends unknown[]>(
  work: Work<Args>,
  onProblem?: (problem: Problem) => void,
): Action<Args> {
  const running = useRef(false);
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<Problem>();

  async function perform(args: Args): Promise<void> {
    running.current = true;
    setBusy(true);
    setProblem(undefined);
    try {
      await work(...args);
    } catch (error) {
      const failed = toProblem(error);
      if (failed.code === 'cancelled') return;
      setProblem(failed);
      onProblem?.(failed);
    } finally {
      running.current = false;
      setBusy(false);
    }
  }

  return { run: (...args) => void (running.current || perform(args)), busy, problem };
}

export interface Job<Args extends unknown[]> extends Action<Args> {
  progress: Progress | undefined;
  cancel(): void;
}

/** A long action. Pass `jobId` to a command whose handler runs it through `desktop.jobs`. */
export function useJob<Args extends unknown[]>(work: JobWork<Args>): Job<Args> {
  return useInlineJob(work, toastProblem);
}

/** A job whose caller shows `problem` beside its field. */
export function useInlineJob<Args extends unknown[]>(
  work: JobWork<Args>,
  onProblem?: (problem: Problem) => void,
): Job<Args> {
  const [jobId] = useState(() => crypto.randomUUID());
  const [progress, setProgress] = useState<Progress>();
  const action = useInlineAction(async (...args: Args) => {
    const stop = onProgress(jobId, setProgress);
    try {
      await work(jobId, ...args);
    } finally {
      stop();
      setProgress(undefined);
    }
  }, onProblem);
  return { ...action, progress, cancel: () => cancelJob(jobId) };
}

export function cancelJob(jobId: string): void {
  attempt(call('app.cancelJob', { jobId }));
}

/** For a call that needs no busy state: a failure becomes a toast. */
export function attempt(work: Promise<unknown>): void {
  work.catch((error: unknown) => toastProblem(toProblem(error)));
}
