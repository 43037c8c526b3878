import type { Progress } from '../../../src-shared/timeline.ts';

/**
 * The modules whose functions may run in the background. Each takes one argument and a
 * `ReportProgress`; its argument and its result must survive structured cloning.
 */
export const TASK_GROUPS = {
  timeline: (): Promise<typeof import('./timeline-tasks.ts')> => import('./timeline-tasks.ts'),
  audit: (): Promise<typeof import('./audit-tasks.ts')> => import('./audit-tasks.ts'),
};

export type Group = keyof typeof TASK_GROUPS;

/** What the thread or process offers. It rejects with a `Problem`, since a cloned error loses its code. */
export interface Runner {
  run(id: number, group: Group, task: string, args: unknown): Promise<unknown>;
}

/** What it can call in return. */
export interface Caller {
  progress(id: number, progress: Progress): void;
}
