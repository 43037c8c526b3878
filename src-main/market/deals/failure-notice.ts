import { asSentence, oneLine } from '../../../src-shared/format.ts';
import { FAILED_DEAL_PREFIX } from '../../../src-shared/notice.ts';
import type { DealStanding } from '../../../src-shared/market.ts';
import type { Storage } from '../../runtime/storage.ts';

/** Ends that the owner wanted or chose. */
const NO_NEWS = new Set(['delivered', 'withdrawn']);

const RESOLUTIONS = new Map([
  ['failed', 'The bench has recorded it as failed.'],
  ['lapsed', 'It lapsed, as a deal does when the person stops answering.'],
  ['walked', 'The bench has recorded that the agent left it.'],
]);

/** Tells the owner of a deal that ended undelivered. The bench gives one word, so we add what we saw. */
export function tellOfFailure(
  { inbox, journal }: Storage,
  { want, round, title, deadline }: DealStanding,
  resolution: string,
): void {
  const newest = { want, round, newestFirst: true, limit: 1 };
  const hasWithdrawn = journal.read({ ...newest, kinds: ['deal.withdrawn'] }).length > 0;
  if (NO_NEWS.has(resolution) || hasWithdrawn) return;
  const [ended] = journal.read({ ...newest, kinds: ['deal.ended'] });
  const [last] = journal.read({ ...newest, kinds: ['dispatch.settled', 'work.parked'] });
  const lastTrouble =
    last?.kind === 'work.parked'
      ? last.payload.reason
      : last?.payload.outcome !== 'done' && last?.payload.summary;
  const ranOut = Date.parse(deadline ?? '') <= Date.parse(ended?.time ?? '');
  const sentences = [
    RESOLUTIONS.get(resolution) ?? `The bench has recorded it as "${oneLine(resolution, 40)}".`,
    ranOut && 'Its deadline had passed.',
    lastTrouble && `The agent's last try: ${asSentence(lastTrouble)}`,
  ];
  inbox.raise({
    key: `${FAILED_DEAL_PREFIX}${want}:${round}`,
    kind: 'deadline',
    title: `"${oneLine(title, 60)}" ended without a delivery`,
    body: sentences.filter(Boolean).join(' '),
    needsOwner: true,
    want,
    round,
  });
}
