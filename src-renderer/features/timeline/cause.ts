import type { JournalEvent } from '../../../src-shared/events/index.ts';
import type { EventDetail } from '../../../src-shared/timeline.ts';
import type { TimelineSource } from './source.ts';

function isAgentsMove(event: JournalEvent): boolean {
  if (event.kind === 'deal.message') return event.payload.who === 'agent';
  return /^deal\.(proposed|passed|plan_filed|checked_in|waiting|handed_in)$/.test(event.kind);
}

/** A deal's milestone belongs to no run, so it is shown with the deal's last model turn before it. */
export async function detailWithCause(
  source: TimelineSource,
  seq: number,
  brief: boolean,
): Promise<EventDetail> {
  const detail = await source.detail(seq, brief);
  const { want, round, run } = detail.event;
  if (run !== null || want === null || !isAgentsMove(detail.event)) return detail;
  const query = {
    want,
    round: round ?? undefined,
    kinds: ['model.response'],
    before: seq,
    limit: 1,
  };
  const [reply] = (await source.page(query)).events;
  return reply ? { ...(await source.detail(reply.seq, brief)), event: detail.event } : detail;
}
