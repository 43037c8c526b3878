import { Failure } from '../../../src-shared/failure.ts';
import { object } from '../../../src-shared/json.ts';
import type { SourceContext, Work, WorkSource } from '../work.ts';
import { Scanner } from './bid/scanner.ts';
import type { Job } from './kind.ts';
import { JOBS } from './kinds.ts';
import { LONGEST_WAIT_SECONDS, pollAttention } from './poll.ts';

function jobOf({ data }: Work): Job<unknown> {
  const job = JOBS.find(({ name }) => name === object(data).job);
  if (job) return job;
  throw new Failure('attempt', 'unknown_job', 'This work was begun by another version or line.');
}

/** The line on which the agent lists what it owes, scans wants and has an endpoint for each move. */
export function createAttentionSource(context: SourceContext): WorkSource {
  const scanner = new Scanner(context);
  return {
    line: 'attention',
    longestWaitSeconds: LONGEST_WAIT_SECONDS,
    poll: (request) => pollAttention(context, request),
    scan: (request) => scanner.scan(request),
    perform: async (dispatch) => jobOf(dispatch.work).perform(context, dispatch),
    settled(work, settlement) {
      JOBS.find(({ name }) => name === object(work.data).job)?.settled?.(context, work, settlement);
    },
    parked: async (work, reason, write) => jobOf(work).parked?.(context, work, reason, write),
  };
}
