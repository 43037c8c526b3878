// When a rehearsed want is given up, though neither the bench nor the worker has ended it.
import { type DispatchRow, DispatchRows, LoopGuard } from '../market/index.ts';
import type { AgentCore } from '../core/agent-core.ts';

const TICK_MS = 250;
const LONGEST_TRIAL_MS = 30 * 60_000;
/** The scripted person moves at once and a failed try rests under a second, so nobody will move. */
const LONGEST_STILL_MS = 5000;
const MOST_DISPATCHES = 50;

function isUnderWay({ running, stop }: DispatchRow, deadline: number): boolean {
  return running || (stop?.kind === 'outage' && (stop.namedWait?.until ?? 0) < deadline);
}

/**
 * Calls `giveUp` once the stand-in stands still, goes in circles or runs out of time. It counts
 * ticks, so that a machine that slept has used up nothing. Returns the way to stop.
 */
export function limitTrial(
  { store, clock }: AgentCore,
  isWithPerson: () => Promise<boolean>,
  giveUp: () => void,
): () => void {
  const dispatches = new DispatchRows(store, new LoopGuard(store.database, clock));
  let seen = store.journal.head().seq;
  let [usedMs, stillMs, started] = [0, 0, 0];
  const timer = setInterval(() => {
    // The person takes a while over a hand-in whose files must be opened and checked.
    if (stillMs > 0) isWithPerson().then((isChecking) => isChecking && (stillMs = 0), giveUp);
    const news = store.journal.read({ after: seen });
    seen = news.at(-1)?.seq ?? seen;
    started += news.filter(({ kind }) => kind === 'dispatch.started').length;
    usedMs += TICK_MS;
    const deadline = clock.now() + LONGEST_TRIAL_MS - usedMs;
    const isMoving = news.length > 0 || dispatches.all().some((row) => isUnderWay(row, deadline));
    stillMs = isMoving ? 0 : stillMs + TICK_MS;
    if (usedMs >= LONGEST_TRIAL_MS || stillMs >= LONGEST_STILL_MS || started > MOST_DISPATCHES)
      giveUp();
  }, TICK_MS);
  return () => clearInterval(timer);
}
