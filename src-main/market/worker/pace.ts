/** How often the worker polls and retries. All are milliseconds. */
export interface Pace {
  /** The shortest pause between two polls that the bench does not hold. */
  intervalMs: number;
  /** That pause grows to this while nothing runs and the list stays the same. */
  longestPauseMs: number;
  longestBackOffMs: number;
  /** Before the next try at a state whose last try failed. */
  afterFailureMs: number;
  /** Before retrying work that needs the owner, who may have fixed it outside the harness. */
  ownerRetryMs: number;
  scanIntervalMs: number;
  /** The longest pause between two checks of the agent's open proposals and deals. */
  longestTrackingPauseMs: number;
}

const LIVE: Pace = {
  intervalMs: 2000,
  longestPauseMs: 60_000,
  longestBackOffMs: 60_000,
  afterFailureMs: 30_000,
  ownerRetryMs: 300_000,
  scanIntervalMs: 300_000,
  longestTrackingPauseMs: 300_000,
};

// Requests to this machine cost nobody anything, and the owner is watching.
const PRACTICE: Pace = {
  ...LIVE,
  intervalMs: 200,
  longestPauseMs: 1500,
  afterFailureMs: 3000,
  longestTrackingPauseMs: 1500,
};

const SHORTEST_INTERVAL_MS = 10;

/** An interval that the owner sets scales the other short waits with it. */
export function paceFor(
  isPractice: boolean,
  {
    intervalSeconds,
    scanIntervalSeconds,
  }: { intervalSeconds?: number; scanIntervalSeconds?: number },
): Pace {
  const pace = { ...(isPractice ? PRACTICE : LIVE) };
  if (scanIntervalSeconds !== undefined) pace.scanIntervalMs = scanIntervalSeconds * 1000;
  if (intervalSeconds === undefined) return pace;
  const intervalMs = Math.max(intervalSeconds * 1000, SHORTEST_INTERVAL_MS);
  const scale = Math.min(1, intervalMs / pace.intervalMs);
  return {
    ...pace,
    intervalMs,
    longestPauseMs: pace.longestPauseMs * scale,
    afterFailureMs: pace.afterFailureMs * scale,
    longestTrackingPauseMs: pace.longestTrackingPauseMs * scale,
  };
}

/** A pause that is short just after something happened, and grows while nothing does. */
export function quietPauseMs(quietMs: number, shortestMs: number, longestMs: number): number {
  return Math.max(shortestMs, Math.min(quietMs / 10, longestMs));
}
