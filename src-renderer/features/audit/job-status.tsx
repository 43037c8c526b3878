import type { ReactNode } from 'react';
import { JobProgress } from '../../components/job-progress.tsx';
import { ProblemNote } from '../../components/note.tsx';
import type { Job } from '../../lib/use-action.ts';

/** A job's progress while it runs, and its problem afterwards with a way to try again. */
export function JobStatus({ job }: { job: Job<[]> }): ReactNode {
  return (
    <>
      <JobProgress job={job} />
      <ProblemNote problem={job.problem} action={{ label: 'Try again', run: job.run }} />
    </>
  );
}
