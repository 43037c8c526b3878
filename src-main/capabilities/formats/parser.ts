import { forkHelper, HelperPool } from '../../system/helper-pool.ts';
import type { ParserJobs } from './parser-process.ts';

const TIME_LIMIT_SECONDS = 60;

// All agents share it. A file that takes its whole minute leaves the other processes free.
export const parserPool = new HelperPool<ParserJobs>({
  start: () => forkHelper('parser-process', import.meta.url),
  size: 4,
});

/** Does one job on a stranger's bytes, in another process and under limits of time and memory. */
export function parse<Name extends keyof ParserJobs>(
  job: Name,
  args: Parameters<ParserJobs[Name]>[0],
  signal: AbortSignal,
): Promise<Awaited<ReturnType<ParserJobs[Name]>>> {
  return parserPool.run(job, args, { signal, seconds: TIME_LIMIT_SECONDS });
}
