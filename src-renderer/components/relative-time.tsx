import { type ReactNode, useEffect, useReducer } from 'react';
import { formatDateTime, formatRelative } from '../../src-shared/format.ts';

const TICK_MS = 15_000;

/** "5 min ago" or "in 3 days", kept current, with the exact time on hover. */
export function RelativeTime({ time }: { time: number | string }): ReactNode {
  const [, tick] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    const timer = setInterval(tick, TICK_MS);
    return () => clearInterval(timer);
  }, []);
  return <span title={formatDateTime(time)}>{formatRelative(time, Date.now())}</span>;
}
