import type { Progress } from '../../../src-shared/timeline.ts';

export type ReportProgress = (progress: Progress) => void;

/**
 * The modules whose functions may run in the background. Each takes one argument and a
 * `ReportProgress`; its argument and its result must survive structured cloning.
 */
export const TASK_GROUPS = {
  timeline: (): Promise<typeof import('./timeline-tasks.ts')> => import('./timeline-tasks.ts'),
  audit: (): Promise<typeof import('./audit-tasks.ts')> => import('./audit-tasks.ts'),
};

export interface TaskRequest {
  id: number;
  group: keyof typeof TASK_GROUPS;
  task: string;
  args: unknown;
}

export type TaskMessage = { id: number } & (
  { progress: Progress } | { result: unknown } | { problem: { code: string; message: string } }
);
