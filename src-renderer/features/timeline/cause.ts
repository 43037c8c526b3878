import type { JournalEvent } from '../../../src-shared/events/index.ts';
import type { EventDetail } from '../../../src-shared/timeline.ts';
import type { TimelineSource } from './source.ts';

const MOVES_AND_ANSWERS =
  /^(deal\.(proposed|bid_answered|passed|plan_filed|checked_in|waiting|handed_in|sent_back)|bench\.refusal|work\.parked)$/;

function followsFromATurn(event: JournalEvent): boolean {
  if (event.kind === 'deal.message') return event.payload.who === 'agent';
  return MOVES_AND_ANSWERS.test(event.kind);
}

/** A move, or the answer to one, may belong to no run. It is shown with the turn that made the move. */
export async function detailWithCause(
  source: TimelineSource,
  seq: number,
  brief: boolean,
): Promise<EventDetail> {
  const detail = await source.detail(seq, brief);
  const { want, round, run, kind } = detail.event;
  if (run !== null || want === null || !followsFromATurn(detail.event)) return detail;
  const lastBefore = async (kind: string, before: number): Promise<number | undefined> => {
    const query = { want, round: round ?? undefined, kinds: [kind], before, limit: 1 };
    return (await source.page(query)).events[0]?.seq;
  };
  // Other turns may come between a hand-in and the day that it is sent back.
  const move = kind === 'deal.sent_back' ? await lastBefore('deal.handed_in', seq) : seq;
  const reply = await lastBefore('model.response', move ?? seq);
  return reply ? { ...(await source.detail(reply, brief)), event: detail.event } : detail;
}
