// What the owner is told of, by a desktop notification or by an alert.
import type { JournalEvent } from '../../src-shared/events/index.ts';
import { oneLine } from '../../src-shared/format.ts';
import type { NotificationKind } from '../../src-shared/ipc/app.ts';
import type { AgentRoute } from '../../src-shared/ipc/route.ts';
import { FAILED_DEAL_PREFIX, type NewNotice } from '../../src-shared/notice.ts';
import type { Journal } from '../runtime/journal.ts';

/** Something worth a notification, and the place that it is about. */
export interface News {
  kind: NotificationKind;
  /** Follows the agent's name. It holds nobody's words but ours. */
  headline: string;
  /** May hold a customer's words. */
  body: string;
  place: Pick<AgentRoute, 'tab' | 'want' | 'round'>;
  notice?: NewNotice;
}

const KINDS = ['deal.selected', 'deal.ended', 'notice.raised'] as const;
const LONGEST_BODY = 140;

export function noticeNews(notice: NewNotice): News[] {
  const { key, kind, needsOwner, deadline, want, round } = notice;
  const body = oneLine(notice.title, LONGEST_BODY);
  const news = (sort: NotificationKind, headline: string, place: News['place']): News[] => [
    { kind: sort, headline, body, place, notice },
  ];
  const inbox = { tab: 'inbox' } as const;
  if (key.startsWith(FAILED_DEAL_PREFIX))
    return news('needs-you', 'failed a deal', { tab: 'deals', want, round });
  if (kind === 'parked') return news('parked', 'parked some work', { tab: 'loop-guard' });
  if (kind === 'limit') return news('cap', needsOwner ? 'reached a cap' : 'is near a limit', inbox);
  if (kind === 'deadline' && deadline) return news('needs-you', 'has a deadline at risk', inbox);
  return needsOwner ? news('needs-you', 'needs you', inbox) : [];
}

function newsOf(event: JournalEvent<(typeof KINDS)[number]>, journal: Journal): News[] {
  if (event.marks.includes('imported')) return [];
  if (event.kind === 'notice.raised') return noticeNews(event.payload);
  if (event.kind === 'deal.ended' && event.payload.resolution !== 'delivered') return [];
  const want = event.want ?? undefined;
  const [read] = journal.read({ want, kinds: ['deal.want_read'], limit: 1 });
  const label = event.marks.includes('practice') ? 'Practice: ' : '';
  const about = {
    body: oneLine(label + (read?.payload.want ?? 'Open the deal to see more.'), LONGEST_BODY),
    place: { tab: 'deals' as const, want, round: event.round },
  };
  return event.kind === 'deal.selected'
    ? [{ kind: 'selected', headline: 'was selected', ...about }]
    : [{ kind: 'delivered', headline: 'delivered', ...about }];
}

/** The news among the events after `after`, up to and including `through`. */
export function newsBetween(journal: Journal, after: number, through: number): News[] {
  const events = journal.read({ kinds: KINDS, after, before: through + 1 });
  return events.flatMap((event) => newsOf(event, journal));
}
