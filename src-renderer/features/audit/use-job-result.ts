import { useEffect, useEffectEvent, useState } from 'react';
import { type Job, useInlineJob } from '../../lib/use-action.ts';

/**
 * A long read that starts as its component appears and is cancelled as it goes. Give the component
 * a `key` to read something else.
 */
export function useJobResult<Result>(
  read: (jobId: string) => Promise<Result>,
): Job<[]> & { result: Result | undefined } {
  const [result, setResult] = useState<Result>();
  const job = useInlineJob(async (jobId) => setResult(await read(jobId)));
  const start = useEffectEvent(() => job.run());
  const cancel = useEffectEvent(() => job.cancel());
  useEffect(() => {
    start();
    return () => cancel();
  }, []);
  return { ...job, result };
}
