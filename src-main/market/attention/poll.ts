import { codeOf, messageOf, suspends } from '../../../src-shared/failure.ts';
import { type Poll, type PollRequest, type SourceContext, wantLane } from '../work.ts';
import type { Entry, Finding } from './kind.ts';
import { kindOf } from './kinds.ts';
import { readAttention } from './list.ts';
import { noticeAbout } from './notices.ts';
import { isFaultOfOnePath } from './reading.ts';

export const LONGEST_WAIT_SECONDS = 20;

/** In the bench's rank, with one entry for all that a deal's step is owed. */
function inWorkingOrder(entries: Entry[]): Entry[] {
  const deals = new Set<string>();
  return entries
    .toSorted((a, b) => kindOf(a.kind).rank - kindOf(b.kind).rank)
    .filter(({ kind, deal }) => {
      if (!deal || !kindOf(kind).oncePerDeal) return true;
      return !deals.has(deal) && deals.add(deal);
    });
}

function unreadable(context: SourceContext, entry: Entry, error: unknown): Finding {
  const body = `${messageOf(error)} Nothing is done on it until it can be read; other work goes on.`;
  const title = 'Some work on the bench cannot be read';
  return { notice: noticeAbout(context, entry, { title, body, needsOwner: false }) };
}

export async function pollAttention(context: SourceContext, request: PollRequest): Promise<Poll> {
  const { signal, busyLanes } = request;
  const wait = Math.min(Math.floor(request.waitSeconds), LONGEST_WAIT_SECONDS);
  const entries = await readAttention(context, wait, signal);
  const poll: Required<Omit<Poll, 'atOnce'>> = {
    work: [],
    listed: entries.length,
    notices: [],
    stalls: [],
    invited: [],
    awaitsPayout: false,
  };

  for (const entry of inWorkingOrder(entries)) {
    const { rank, look, givesWork } = kindOf(entry.kind);
    if (givesWork && entry.want && busyLanes.has(wantLane(entry.want))) continue;
    let finding: Finding = {};
    try {
      finding = await look(context, entry, signal);
    } catch (error) {
      signal.throwIfAborted();
      if (!suspends(error)) finding = unreadable(context, entry, error);
      else if (!isFaultOfOnePath(error)) throw error;
      const want = entry.want ?? context.deals.find(entry.deal ?? entry.proposal ?? '')?.want;
      poll.stalls.push({ want, code: codeOf(error) ?? 'unexpected', message: messageOf(error) });
    }
    if (finding.work) poll.work.push({ ...finding.work, rank });
    if (finding.notice) poll.notices.push(finding.notice);
    if (finding.invitedTo) poll.invited.push(finding.invitedTo);
    poll.awaitsPayout ||= finding.awaitsPayout === true;
  }
  return poll;
}
