import type { JournalEvent } from '../../src-shared/events/index.ts';
import { oneLine } from '../../src-shared/format.ts';
import type { NotificationKind } from '../../src-shared/ipc/app.ts';
import type { AgentRoute } from '../../src-shared/ipc/route.ts';
import type { NewNotice, Notice } from '../../src-shared/notice.ts';
import type { Journal } from '../runtime/journal.ts';
import type { Api } from './api.ts';

/** Something worth a notification, and the place that it is about. */
export interface News {
  kind: NotificationKind;
  /** Follows the agent's name. */
  headline: string;
  body: string;
  place: Pick<AgentRoute, 'tab' | 'want' | 'round'>;
}

const KINDS = ['deal.selected', 'deal.ended', 'notice.raised'] as const;
const LONGEST_BODY = 140;

function noticeNews(notice: NewNotice): News[] {
  const body = oneLine(notice.title, LONGEST_BODY);
  if (notice.kind === 'parked') {
    return [{ kind: 'parked', headline: 'parked some work', body, place: { tab: 'loop-guard' } }];
  }
  if (notice.kind === 'limit') {
    const headline = notice.needsOwner ? 'reached a cap' : 'is near a limit';
    return [{ kind: 'cap', headline, body, place: { tab: 'inbox' } }];
  }
  if (!notice.needsOwner) return [];
  return [{ kind: 'needs-you', headline: 'needs you', body, place: { tab: 'inbox' } }];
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

/** Returns the way to read an agent's news since the last call. Its past is no news. */
export function followNews({ harness, fullDisks }: Api): (agentId: string) => Promise<News[]> {
  const toldThrough = new Map<string, number>();
  const toldOfFullDisk = new WeakSet<Notice>();
  return async (agentId) => {
    const { journal } = (await harness.agent(agentId)).store;
    const head = journal.head().seq;
    const after = toldThrough.get(agentId) ?? head;
    toldThrough.set(agentId, head);
    const news = after < head ? newsBetween(journal, after, head) : [];
    const fullDisk = fullDisks.noticeFor(agentId);
    if (!fullDisk || toldOfFullDisk.has(fullDisk)) return news;
    toldOfFullDisk.add(fullDisk);
    return [...news, ...noticeNews(fullDisk)];
  };
}
