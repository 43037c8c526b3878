import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf } from '../../src-shared/failure.ts';
import type { LearningNotice, Rule } from '../../src-shared/learning.ts';
import { Wakeup } from '../system/wakeup.ts';
import { systemClock } from '../system/clock.ts';
import type { Ledger } from './ledger.ts';
import { reviewBreaker } from './notices.ts';
import { observe } from './observer.ts';
import { recoverRepairs, repair, type RepairDeps } from './repair.ts';
import { validate } from './trial.ts';
import { logFault } from '../system/log.ts';

const LOOK_AGAIN_MS = 30_000;
const REST_AFTER_FAULT_MS = 60_000;

/** Scores all finished work and gives the verdicts that are due. It calls no model. */
export async function catchUp(ledger: Ledger, signal?: AbortSignal): Promise<Rule[]> {
  const judged: Rule[] = [];
  for (let more = true; more && !signal?.aborted; await nextTurn()) {
    const stretch = observe(ledger);
    if (stretch.took) judged.push(...validate(ledger));
    more = stretch.more;
  }
  reviewBreaker(ledger);
  return judged;
}

function dueNotices(ledger: Ledger): LearningNotice[] {
  return ledger.pendingNotices().filter(({ retry_at = 0 }) => retry_at <= ledger.clock.now());
}

/** Gives each notice that is due one repair, for as long as the agent stays free. */
export async function repairDue(deps: RepairDeps, signal: AbortSignal): Promise<void> {
  for (const { id } of dueNotices(deps.ledger)) {
    if (signal.aborted || !deps.mayRepair()) return;
    // Read afresh, since a `learn()` beside the worker may have settled it meanwhile.
    const notice = deps.ledger.notice(id);
    if (notice?.status === 'pending') await repair(deps, notice, signal);
  }
}

export function recordFault(ledger: Ledger, error: unknown): void {
  logFault('Learning', error);
  try {
    const summary = `Learning met a fault and will try again: ${messageOf(error)}`;
    if (ledger.entries(1)[0]?.summary !== summary) ledger.record('health', summary);
  } catch {
    // The fault may be the database itself, which the agent's own work reports.
  }
}

/**
 * Learns beside the agent's work while `isOn`, and never throws. A repair starts once the agent has
 * been free for `quietMs`, so that the bench has had time to list whatever is owed next.
 */
export async function keepLearning(
  deps: RepairDeps,
  { isOn, quietMs }: { isOn(): boolean; quietMs: number },
  signal: AbortSignal,
): Promise<void> {
  const { ledger } = deps;
  const wakeup = new Wakeup();
  const unsubscribe = ledger.store.onChange(wakeup.wake);
  let freeSince: number | undefined;
  let isRecovered = false;
  while (!signal.aborted && isOn()) {
    try {
      if (!isRecovered) recoverRepairs(deps);
      isRecovered = true;
      await catchUp(ledger, signal);
      const isDue = dueNotices(ledger).length > 0;
      freeSince = isDue && deps.mayRepair() ? (freeSince ?? performance.now()) : undefined;
      if (freeSince !== undefined && performance.now() - freeSince >= quietMs) {
        freeSince = undefined;
        await repairDue(deps, signal);
      }
      await wakeup.wait(isDue ? quietMs : LOOK_AGAIN_MS, signal);
    } catch (error) {
      recordFault(ledger, error);
      await systemClock.sleep(REST_AFTER_FAULT_MS, signal).catch(() => undefined);
    }
  }
  unsubscribe();
}
