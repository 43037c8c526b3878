import type { WorkerStatus } from '../../src-shared/agent.ts';
import type { DispatchRow } from './dispatch-rows.ts';
import type { Trouble } from './trouble.ts';

export interface Situation {
  paused: boolean;
  running: readonly DispatchRow[];
  open: readonly DispatchRow[];
  hold: string | undefined;
  trouble: Trouble | undefined;
  parked: number;
  awaitsPayout: boolean;
  openDeals: number;
  openProposals: number;
  notBidding: string | undefined;
}

export function countOf(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

function idleSentence(situation: Situation): string {
  const { open, parked, awaitsPayout, openDeals, openProposals, notBidding } = situation;
  const waiting = open.find(({ stop }) => stop?.kind === 'waiting');
  let doing = notBidding ? 'Nothing is owed.' : 'Watching for wants.';
  if (awaitsPayout) doing = 'A paid plan is waiting for your payout account.';
  else if (parked > 0) doing = `Parked work needs a look: ${countOf(parked, 'piece')}.`;
  else if (waiting) doing = `Waiting by its own choice: ${waiting.work.summary}.`;
  else if (openDeals > 0) doing = `Waiting for others on ${countOf(openDeals, 'deal')}.`;
  else if (openProposals > 0)
    doing = `Waiting to hear about ${countOf(openProposals, 'proposal')}.`;
  return notBidding ? `${doing} ${notBidding}` : doing;
}

/** The one thing that the owner most needs to know about the worker now. */
export function describeSituation(situation: Situation): Omit<WorkerStatus, 'nextLookAt'> {
  const { paused, running, open, hold, trouble } = situation;
  if (paused) return { phase: 'idle', sentence: 'Paused. No work starts until you resume it.' };
  if (hold) return { phase: 'held', sentence: hold };
  if (trouble?.notice) return { phase: 'held', sentence: trouble.message };
  const [first] = running;
  if (first) {
    const more = running.length > 1 ? `, and ${running.length - 1} more` : '';
    return { phase: 'working', sentence: `Working: ${first.work.summary}${more}` };
  }
  if (trouble) return { phase: 'offline', sentence: trouble.message };
  for (const { stop } of open) {
    if (stop?.kind === 'needs-owner') return { phase: 'held', sentence: stop.message };
    if (stop?.kind === 'outage')
      return { phase: stop.scope === 'agent' ? 'offline' : 'idle', sentence: stop.message };
  }
  return { phase: 'idle', sentence: idleSentence(situation) };
}
